# yaml-language-server: $schema=../profile.schema.json
# unpinned-pause.yaml with its remedy: a containerd that pins the image named in sandbox_image. It passes pause-image-gc.
kubelet:
  version: 1.29.4
  config: files/managed-kubelet.yaml
runtime:
  version: 1.7.24
  config: files/managed-containerd.toml
sandboxImage:
  load: ctr-pull
