# power-off.sh SHIM_PIDS CONTAINER_ROOTS FOLDER...: run after end-pods.sh, on a node whose kubelet and runtime have been killed. It leaves what a
# loss of power would: the disk, and no process, cgroup or mount of a pod. The folders are those of /run that are then empty.
for pid in $1; do kill -KILL "$pid" 2> /dev/null; done
roots=$2
shift 2
end_pods || exit
set -e

mounts_under() { cut -d ' ' -f 2 /proc/self/mounts | grep "^$1/" | sort -r; }

for folder in /var/lib/kubelet/pods /var/lib/kubelet/plugins $roots "$@"; do
  for path in $(mounts_under "$folder"); do umount --lazy "$path"; done
  [ -z "$(mounts_under "$folder")" ] || { echo "Something is still mounted in $folder." >&2 && exit 1; }
done
for folder; do
  if [ -d "$folder" ]; then find "$folder" -xdev -mindepth 1 -delete; fi
done
