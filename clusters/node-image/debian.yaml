# The node's root filesystem: these packages and what they depend on, unpacked without their scripts.
suite: bookworm
packages:
  - base-files
  - bash
  - coreutils
  - dash
  - findutils
  - grep
  - gzip
  - hostname
  - iproute2
  - iptables
  - libc-bin
  - libseccomp2
  # For the Node.js that podproof copies into a worker. A stock image has it for apt.
  - libstdc++6
  - mount
  - procps
  - sed
  - systemd
  - tar
  # Without it apt chooses usrmerge, and Perl with it.
  - usr-is-merged
  - util-linux
# Regular expressions for the paths to leave out. The packages' licences stay.
omit:
  - ^usr/share/(man|info|locale|lintian|bash-completion|zsh)/
  - ^usr/share/doc/[^/]+/(?!copyright$).
  - ^usr/lib/[^/]+/gconv/
  - ^var/(run|lock)$
  # Debian's own boot would change the host's kernel: sysctls, modules, binary formats. A node starts only what links.yaml names.
  - ^usr/lib/systemd/system/[^/]+\.wants/
  - ^usr/lib/systemd/system-generators/
