# Sourced in a new cgroup namespace: mounts a /sys/fs/cgroup that shows only this namespace's groups.
if [ "$CGROUP_VERSION" = 2 ]; then
  mount -t cgroup2 cgroup2 /sys/fs/cgroup
  # By this name, systemd knows that the group above is its root.
  mkdir /sys/fs/cgroup/init.scope
  echo 1 > /sys/fs/cgroup/init.scope/cgroup.procs
  for controller in $(cat /sys/fs/cgroup/cgroup.controllers); do
    echo "+$controller" > /sys/fs/cgroup/cgroup.subtree_control
  done
else
  mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
  for hierarchy in $CGROUP_HIERARCHIES; do
    folder=/sys/fs/cgroup/${hierarchy#name=}
    mkdir "$folder"
    case $hierarchy in
      name=*) mount -t cgroup -o "none,$hierarchy" cgroup "$folder" ;;
      *) mount -t cgroup -o "$hierarchy" cgroup "$folder" ;;
    esac
    case $hierarchy in
      *,*) for controller in $(echo "$hierarchy" | tr , ' '); do ln -s "$hierarchy" "/sys/fs/cgroup/$controller"; done ;;
    esac
  done
fi
