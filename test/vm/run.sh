#!/bin/bash
# run.sh [--session] COMMAND...: runs a command of this checkout on Debian's kernel with cgroup v2, emulated by qemu, with no network.
# The guest reads this machine's files, and what it writes ends with it, except under reports/vm. It exits as the command does.
# With --session the command starts in a cgroup that holds another process, as a login shell's does.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
checkout=$(realpath "$here/../..")
session=false
if [ "${1:-}" = --session ]; then session=true && shift; fi

for program in qemu-system-x86_64 cpio modprobe apt-get; do
  command -v "$program" > /dev/null || { echo "This needs $program: apt-get install qemu-system-x86 cpio kmod" >&2 && exit 2; }
done

guest=${PODPROOF_CACHE:-$HOME/.cache/podproof}/vm
if [ ! -d "$guest" ]; then
  mkdir -p "$guest.draft"
  kernel=$(apt-cache depends linux-image-amd64 | grep -om1 'linux-image-[0-9][^ ]*')
  (cd "$guest.draft" && apt-get -qq download "$kernel" busybox-static && for deb in *.deb; do dpkg-deb -x "$deb" . && rm "$deb"; done)
  depmod -b "$guest.draft" "${kernel#linux-image-}"
  mv "$guest.draft" "$guest"
fi
release=$(ls "$guest/lib/modules")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root
mkdir -p "$root/modules" "$checkout/reports/vm"
rm -f "$checkout/reports/vm/exit-code"
cp "$(find "$guest" -path "*/bin/busybox")" "$here/init" "$here/guest.sh" "$root"

# Numbered, so that each loads after those that it needs.
number=100
for module in $(modprobe --dirname "$guest" --set-version "$release" --show-depends --all $(cat "$here/modules") | awk '$1 == "insmod" { print $2 }'); do
  compgen -G "$root/modules/*-${module##*/}" > /dev/null || cp "$module" "$root/modules/$((number++))-${module##*/}"
done
command=("$@")
search_path=$PATH home=$HOME cache=${guest%/vm} mirror=${PODPROOF_MIRROR:-}
declare -p checkout session command search_path home cache mirror > "$root/job"
(cd "$root" && find . | cpio --quiet --create --format newc) > "$scratch/initrd"

qemu-system-x86_64 -accel tcg,thread=multi -cpu max -smp "$(nproc)" -m 6G -nic none -nographic -no-reboot \
  -kernel "$guest/boot/vmlinuz-$release" -initrd "$scratch/initrd" -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off' \
  -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
  -virtfs "local,path=$checkout/reports/vm,mount_tag=reports,security_model=none" < /dev/null
exit "$(cat "$checkout/reports/vm/exit-code" 2> /dev/null || echo 3)"
