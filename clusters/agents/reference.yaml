# The agent that others are compared with, and whose parts fill in whatever a profile or the flags leave out.
kubelet:
  version: 1.34.3
runtime:
  name: containerd
  version: 1.7.24
