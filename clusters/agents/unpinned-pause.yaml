# yaml-language-server: $schema=../profile.schema.json
# A node like that of awslabs/amazon-eks-ami#1740: the first kubelet that leaves the pause image to the runtime's care, a
# containerd that does not pin it, and a private registry from which a boot script pulled it. It fails pause-image-gc.
kubelet:
  version: 1.29.4
  config: files/managed-kubelet.yaml
runtime:
  version: 1.6.20
  config: files/managed-containerd.toml
sandboxImage:
  load: ctr-pull
