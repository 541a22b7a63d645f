# enter.sh COMMAND...: the first process of new mount, network, PID, UTS and IPC namespaces.
# It joins the cgroups in $CGROUPS, one to a line, and makes them the root of a new cgroup namespace. unshare's own process
# has to stay outside: on cgroup v2 a group that holds a process cannot hand controllers down.
set -eu
printf '%s\n' "$CGROUPS" | while IFS= read -r group; do
  echo 1 > "$group/cgroup.procs"
done
exec unshare --cgroup "$@"
