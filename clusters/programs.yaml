# `version` is what podproof fetches when none is named.
# `debian` gives the Debian suites that a package may come from, each with the start of the version that it carries,
# so that a request reads one suite's index and not all. Only suites whose build runs on bookworm's glibc are listed.
kubernetes:
  version: 1.34.3
containerd:
  version: 1.7.24
  # forky is not frozen, so its minor version moves.
  debian: { bullseye: '1.4', bookworm: '1.6', trixie: '1.7', forky: '2' }
docker:
  # The line that dockershim was last released with.
  version: 20.10.24
  debian: { bookworm: '20.10', trixie: '26.1' }
etcd:
  version: 3.4.23
  debian: { bookworm: '3.4', trixie: '3.5' }
runc:
  version: 1.1.5
  debian: { bookworm: '1.1' }
cni-plugins:
  version: 1.1.1
  debian: { bookworm: '1.1' }
busybox:
  version: 1.35.0
  debian: { bookworm: '1.35' }
  # Taken through the container engine where no other source has one. The image's default variant is not static.
  image: { version: 1.37.0, reference: 'docker.io/library/busybox:1.37.0-musl' }
iptables:
  version: 1.8.9
  debian: { bookworm: '1.8' }
kind:
  version: 0.31.0
node:
  version: 20.20.2
actionlint:
  version: 1.7.12
