# Sourced in a node's mount namespace. Of the kernel's settings only the network's are the node's own, so the rest are read-only.
mount --bind /proc/sys/net /proc/sys/net
for path in /proc/sys /proc/sysrq-trigger /proc/irq; do
  if [ -e "$path" ]; then mount --rbind "$path" "$path" && mount -o remount,bind,ro "$path"; fi
done

# The kubelet, Docker and systemd write these, so they get stand-ins.
mkdir -p /run/podproof/sysctl
for setting in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_maxkeys kernel/keys/root_maxbytes \
  fs/file-max fs/nr_open kernel/core_pattern; do
  [ -e "/proc/sys/$setting" ] || continue
  stand_in=/run/podproof/sysctl/${setting##*/}
  [ -e "$stand_in" ] || cat "/proc/sys/$setting" > "$stand_in"
  mount --bind "$stand_in" "/proc/sys/$setting"
done
