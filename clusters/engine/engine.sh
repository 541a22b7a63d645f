# Turns new namespaces into a Docker host with no route out, and stays as their init. When dockerd ends, the kernel ends
# every container. dockerd is killed when standard input closes, unless the line "keep" came first.
set -eu
exec > "$STATE/engine.log" 2>&1
here=${0%/*}
clusters=$here/..
. "$clusters/native/private-files.sh"
. "$clusters/native/cgroups.sh"
mount --make-rshared /

"$BUSYBOX" ip link set lo up
install "$here/../edit-bundle.sh" /run/podproof/edit-bundle.sh
install "$here/runc-without-sysctls.sh" /run/podproof/runc-without-sysctls

dockerd --config-file "$here/docker.json" --data-root "$STATE/data" --host "unix://$SOCKET" &
dockerd=$!
# A background job's own standard input is /dev/null.
exec 3<&0
{ read -r word <&3 && [ "$word" = keep ] || kill -KILL "$dockerd"; } &
wait "$dockerd"
