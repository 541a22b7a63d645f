# The changes that podproof makes to a machine, each through journal.sh. None writes to a file of the machine's: what must
# differ is hidden under a mount.

# Notes the folders that are missing on the way to a path, whoever is about to make them.
expect_folder() {
  [ -e "$1" ] || { expect_folder "$(dirname "$1")" && note folder "$1"; }
}

# scratch FOLDER SIZE: an empty filesystem in memory.
scratch() {
  place=$(realpath -m "$1")
  expect_folder "$place"
  mkdir -p "$place"
  note mount "$place"
  mount -t tmpfs -o "size=$2,mode=$(stat -c %a "$place")" podproof "$place"
}

# shadow FOLDER SIZE: the same, and what it hides can be read, and not written, at $hidden.
shadow() {
  hidden=$(mktemp -d /run/podproof/round/hidden.XXXXXX)
  if [ -d "$1" ]; then
    mount --bind -o ro "$1" "$hidden"
    mount --make-private "$hidden"
  fi
  scratch "$1" "$2"
}

# copy_hidden TEST...: copies what the last shadow hides, but for the paths that these tests of find match.
copy_hidden() (
  cd "$hidden"
  find . -mindepth 1 \( "$@" \) -prune -o -type d -exec sh -c 'cd "$0" && mkdir -p "$@"' "$place" {} +
  find . -mindepth 1 \( "$@" \) -prune -o \( -type f -o -type l \) -exec cp -a --parents -t "$place" {} +
)

# link_hidden PATTERN: links to those paths. A program that deletes one deletes only the link.
link_hidden() (
  cd "$hidden"
  for path in $1; do
    if [ -e "$path" ]; then ln -s "$hidden/$path" "$place/$path"; fi
  done
)

# cover FILE TEXT
cover() {
  draft=$(mktemp /run/podproof/cover.XXXXXX)
  printf %s "$2" > "$draft"
  file=$(realpath -m "$1")
  if [ ! -e "$file" ]; then
    expect_folder "${file%/*}"
    note file "$file"
    mkdir -p "${file%/*}"
    : > "$file"
  fi
  note mount "$file"
  mount --bind "$draft" "$file"
}

# Stops a unit, to be started again at the end if it was running.
take_unit() {
  state=$(systemctl is-active "$1" || :)
  case $state in
    active | reloading) note active "$1" ;;
    activating) note activating "$1" ;;
  esac
  stop_alone "$1"
}

keep_setting() {
  if [ -e "/proc/sys/$1" ]; then note setting "$1" "$(cat "/proc/sys/$1")"; fi
}

end_round() {
  if grep -qx 'round 1' "$journal"; then undo_until 'round 1'; fi
}

begin_round() {
  end_round
  note round 1
  scratch /run/podproof/round 1m
  # The log of a part of the control plane that has died tells why.
  for log in /var/log/podproof/*.log; do
    systemctl is-failed --quiet "podproof@$(basename "$log" .log)" || : > "$log"
  done
}
