# run-setup.sh COMMAND...: runs a profile's set-up script, in a mount namespace whose other mounts are shared with the node's.
# A boot script may format a disk, load a module or set the clock. Each of those would be the host's.
set -eu
mount --make-rprivate /dev
find /dev -type b | while IFS= read -r disk; do mount --bind /dev/null "$disk"; done
exec setpriv --bounding-set=-sys_module,-sys_time,-sys_rawio,-sys_boot,-mknod "$@"
