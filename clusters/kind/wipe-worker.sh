# wipe-worker.sh SIZE: run in a worker that has just been restarted, and so has no process, mount or cgroup of a pod.
set -eu
for unit in kubelet containerd; do
  if systemctl is-active --quiet "$unit"; then
    echo "$unit started by itself" >&2
    exit 1
  fi
done

rm -rf /var/lib/kubelet/pods /var/lib/kubelet/*_state /var/lib/kubelet/image_manager /var/lib/cni \
  /var/lib/kubelet/plugins /var/lib/kubelet/plugins_registry /var/lib/kubelet/device-plugins /var/lib/kubelet/podproof-volumes \
  /var/log/pods /var/log/containers /var/log/podproof /etc/cni/net.d /etc/kubernetes/manifests
mkdir -p /var/log/podproof /etc/cni/net.d /etc/kubernetes/manifests /run/podproof /var/lib/containerd

# A small, empty image store. It also hides the images that the node image preloaded and pinned.
mount -t tmpfs -o "mode=711,size=$1" tmpfs /var/lib/containerd
