pause-image-gc:
  impact: workload-down
  heals: false
  trigger: Disk pressure or image garbage collection, on a node that cannot pull its pause image
  has: {kubelet: '>=1.29', containerd: '*'}
  clues:
    - says:
        - failed to get sandbox image … 401 Unauthorized
        - failed to get sandbox image … authorization failed
        - failed to get sandbox image … pull access denied
        - failed to get sandbox image … 403 Forbidden
      weight: 2
    - says: failed to get sandbox image
      weight: 1
    - says: ImageDelete event &ImageDelete{Name … /pause
      weight: 2
  also: A node that never had the pause image, or a prune job that removed it.
  check:
    run: crictl inspecti PAUSE_IMAGE | grep pinned
    means: The image is missing here, and on a node that still works it is not pinned.

pinned-image-collected:
  impact: workload-down
  heals: false
  trigger: Disk pressure or image garbage collection, on a node with a pinned image
  has: [{kubelet: '>=1.23'}, {containerd: '*'}]

pull-blocks-deletion:
  impact: pod-stuck
  heals: true
  trigger: A pod is deleted while its image is pulled
  has: {kubelet: '>=1.22'}

signed-url-in-events:
  impact: leak
  heals: false
  trigger: A request to a registry's object store fails
  has: {containerd: '*'}
  clues:
    - says:
        - 'failed to do request: Get … ?signature='
        - 'failed to do request: Get … X-Amz-Signature='
        - 'failed to do request: Get … X-Goog-Signature='
        - 'failed to do request: Get … &Signature='
      weight: 2
      unless: REDACTED
  also: Nothing else puts a signed address there. The bug leaks it, and is not why the pull failed.
  check:
    run: kubectl get events -A | grep -ci 'signature='
    means: It counts the Events that hold a signed address.

silent-registry-hangs-pull:
  impact: pod-stuck
  heals: false
  trigger: A registry stops sending in the middle of a pull
  has: {containerd: <1.7.0 || >=2.1.0}
