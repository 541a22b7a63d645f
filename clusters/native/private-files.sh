# Sourced in new mount, network and PID namespaces: gives them a / of their own. The host's files can be read in it, and whatever
# is written stays in memory. The paths in $VISIBLE are there even if a mount would hide them, and the folders in $SHARED are the
# host's own. Both have a path to a line. $EMPTY holds words of the form FOLDER:SIZE.

# No file of the host's lies under /sys, so the new / is put together there. $old and $top are where the two are to be found.
mount -t tmpfs -o mode=755,size=1g tmpfs /sys
old=''
top=/sys/top
layers=0

attach() {
  if [ -d "$old$2" ]; then mkdir -p "$top$2"; elif [ ! -e "$top$2" ]; then mkdir -p "$top${2%/*}/" && : > "$top$2"; fi
  mount --no-mtab --bind -o "$1" "$old$2" "$top$2"
}
# A file, or a filesystem that cannot be a layer, such as the FAT of /boot/efi, is read-only.
layer() {
  [ -d "$old$1" ] || { attach ro "$1"; return; }
  layers=$((layers + 1))
  at=$old/sys/$layers
  mkdir -p "$at/upper" "$at/work" "$top$1"
  chmod --reference="$old$1" "$at/upper"
  # By a link, since the options cannot hold a comma or a colon.
  ln -s "$old$1" "$at/lower"
  mount --no-mtab -t overlay -o "lowerdir=$at/lower,upperdir=$at/upper,workdir=$at/work" overlay "$top$1" 2> /dev/null || attach ro "$1"
}
reveal() { [ -e "$top$1" ] || layer "$1"; }
share() { attach rw "$1"; }
each() {
  while IFS= read -r path; do
    if [ -n "$path" ] && [ -e "$old$path" ]; then "$1" "$path"; fi
  done <<END
$2
END
}

layer /
# The host's other mounts: not those of containers, those that could hang, or the files that a node has of its own.
each layer "$(findmnt --list --noheadings --output=TARGET --types=noautofs,nfs,nfs4,cifs,nsfs,overlay,squashfs |
  grep -Ev '^/($|(dev|proc|run|sys)(/|$)|var/lib/[^/]+/|etc/(resolv.conf|hosts|hostname|machine-id)$)' | LC_ALL=C sort -u)"

mount --no-mtab -t proc proc "$top/proc"
mount --no-mtab -t sysfs sysfs "$top/sys"
mount --no-mtab -t tmpfs -o mode=755,size=1g tmpfs "$top/run"
# The host's disks, terminals and shared memory are not among these.
mount --no-mtab -t tmpfs -o mode=755,size=64m tmpfs "$top/dev"
mkdir "$top/dev/pts" "$top/dev/shm" "$top/run/podproof"
chmod 1777 "$top/dev/shm"
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/kmsg /dev/fuse /dev/fd /dev/stdin /dev/stdout /dev/stderr \
  "$top/dev" 2> /dev/null || [ -c "$top/dev/null" ]
mount --no-mtab -t devpts -o newinstance,ptmxmode=666 devpts "$top/dev/pts"
ln -s pts/ptmx "$top/dev/ptmx"

# From here on, a link leads to the new /, and no longer to the host's.
mkdir "$top/.host"
pivot_root "$top" "$top/.host"
cd /
old=/.host
top=''

# These start empty, even on a host that is a node itself.
for entry in $EMPTY; do
  mkdir -p "${entry%:*}"
  mount --no-mtab -t tmpfs -o "mode=755,size=${entry#*:}" tmpfs "${entry%:*}"
done
each reveal "$VISIBLE"
each share "$SHARED"
umount --lazy --no-mtab /.host
rmdir /.host

# Of the kernel's devices, only the network's are this namespace's own.
mount --bind /sys/devices/virtual/net /sys/devices/virtual/net
mount -o remount,bind,ro /sys
. "$clusters/private-sysctls.sh"

rm -f /etc/resolv.conf /etc/hosts
echo 'nameserver 127.0.0.1' > /etc/resolv.conf
echo '127.0.0.1 localhost' > /etc/hosts
