# Functions that end every pod of a node at once.
pod_cgroups() { find /sys/fs/cgroup -type d -name '*kubepods*' -prune 2> /dev/null; }

end_pods() {
  tries=0
  while trees=$(pod_cgroups); [ -n "$trees" ]; do
    [ $((tries += 1)) -le 100 ] || { echo "These cgroups cannot be removed: $trees" >&2 && return 1; }
    for pid in $(find $trees -name cgroup.procs -exec cat {} + 2> /dev/null | sort -u); do
      [ "$pid" = 0 ] || kill -KILL "$pid" 2> /dev/null
    done
    # On cgroup v1 runc freezes a group for a moment. If it was killed just then, the group's processes cannot die.
    for state in $(find $trees -name freezer.state 2> /dev/null); do echo THAWED > "$state"; done 2> /dev/null
    [ ! -d /run/systemd/system ] || systemctl stop '*kubepods*.slice'
    find $trees -depth -type d -exec rmdir {} + 2> /dev/null || sleep 0.1
  done
}
