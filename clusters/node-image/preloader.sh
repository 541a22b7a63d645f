# What the container in which an image is finished runs: a containerd that only stores images.
# The time limit ends the container of a build that was killed.
set -eu
printf 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n' > /run/preloader.toml
exec timeout 600 containerd --config /run/preloader.toml
