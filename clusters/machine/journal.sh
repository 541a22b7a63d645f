# Functions for the root shell of a machine. Each change is noted in a journal before it is made, and undone from the last to the
# first. An undo also works if its change was never made. Defining these changes nothing.
own=/var/lib/podproof-machine
journal=$own/journal
# A reboot takes this folder away, along with every mount and process of podproof's.
booted=/run/podproof-machine

# The lock is on a folder that exists, so that taking it writes nothing. It ends with the last process that holds it.
lock() { exec 9< /var/lib && flock -w 5 9; }

begin_journal() { mkdir "$booted" && mkdir -m 700 "$own" && : > "$journal"; }

note() { printf '%s\n' "$*" >> "$journal" && sync "$journal"; }

undo_one() {
  case $1 in
    folder) rmdir "$2" 2> /dev/null || : ;;
    # It was only ever a mount point. With anything in it, it has since become the machine's.
    file) [ -s "$2" ] || rm -f "$2" ;;
    *) [ ! -d "$booted" ] || "undo_$1" "$2" ;;
  esac
}

undo_mount() {
  case $(findmnt --noheadings --output SOURCE --mountpoint "$1" | tail -n 1) in
    podproof | 'podproof['*) umount --lazy "$1" ;;
  esac
}

undo_setting() { [ "$(cat "/proc/sys/${1% *}")" = "${1##* }" ] || echo "${1##* }" > "/proc/sys/${1% *}"; }
undo_units() { systemctl daemon-reload; }
undo_active() { systemctl start "$1"; }
# It was failing before, as the kubelet does on a machine that has not joined a cluster.
undo_activating() { systemctl start "$1" || :; }
undo_round() { :; }

undo_started() {
  systemctl kill --signal=KILL "$1" 2> /dev/null
  stop_alone "$1" 2> /dev/null
  systemctl reset-failed "$1" 2> /dev/null
  ! systemctl is-active --quiet "$1"
}

undo_outpost() {
  for process in /proc/[0-9]*; do
    if [ "$process/exe" -ef "$own/node" ]; then kill -KILL "${process#/proc/}"; fi
  done
  return 0
}

stop_alone() { systemctl stop --job-mode=ignore-dependencies "$@"; }

# The machine had no pod when this was noted, so every pod is podproof's.
undo_pods() {
  end_pods || return
  # In a container on cgroup v1, systemd does not hear that these have ended.
  systemctl stop 'crio-conmon-*.scope'
}

# undo_until LINE: stops at the first change that it cannot undo, since those before it may count on that.
undo_until() (
  set +e
  while line=$(tail -n 1 "$journal") && [ -n "$line" ]; do
    undo_one "${line%% *}" "${line#* }" || { echo "Could not undo: $line" >&2 && exit 1; }
    sed -i '$d' "$journal" || exit
    [ "$line" != "$1" ] || exit 0
  done
)

undo_all() {
  if [ -f "$journal" ]; then undo_until '' || return; fi
  rm -rf "$own" "$booted"
}

# watch_connection SECONDS: undoes everything once this shell has ended, or the harness has been silent for so long.
watch_connection() {
  (
    trap '' HUP INT
    silent=0
    while [ -e "/proc/$$/fd/0" ]; do
      if [ -e "$booted/beat" ]; then rm "$booted/beat" && silent=0; fi
      [ $((silent += 1)) -le "$1" ] || kill -KILL $$
      sleep 1 9<&-
    done
    # A step that the shell had begun may still be running.
    sleep 1
    undo_all
  ) < /dev/null > /dev/null 2>&1 &
  watcher=$!
}
