# systemd.sh COMMAND...: the first process of a PID namespace within a node's. It starts COMMAND, and becomes systemd.
# It holds the pipe /run/podproof/running open for as long as COMMAND runs.
set -eu
exec 4> /run/podproof/running
here=${0%/*}
mount -t proc proc /proc
. "$here/../private-sysctls.sh"

# systemd gets none of the machine's units, generators or settings, such as a watchdog.
for folder in /etc/systemd /usr/lib/systemd/system.conf.d /usr/local/lib/systemd/system.conf.d; do
  if [ -d "$folder" ]; then mount -t tmpfs -o size=1m tmpfs "$folder"; fi
done
# On v1 it would mount cgroup v2 as well, where this namespace has no group of its own and would share the machine's.
if [ "$CGROUP_VERSION" = 1 ]; then mount -o remount,bind,ro /sys/fs/cgroup; fi
rm -f /etc/hostname /etc/machine-id
tr -d - < /proc/sys/kernel/random/uuid > /etc/machine-id
mkdir -p /run/podproof/units /run/podproof/no-generators
cp "$here"/units/* /run/podproof/units

exec 3<&0
("$@" <&3 3<&- 4>&-; exit) &
exec env -i container=podproof PATH="$PATH" SYSTEMD_PROC_CMDLINE=systemd.legacy_systemd_cgroup_controller=1 \
  SYSTEMD_UNIT_PATH=/run/systemd/system.control:/run/systemd/transient:/run/podproof/units \
  SYSTEMD_GENERATOR_PATH=/run/podproof/no-generators SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/run/podproof/no-generators \
  "$SYSTEMD" --system --unit=default.target --log-target=null --show-status=no < /dev/null > /dev/null 2>&1 3<&- 4>&-
