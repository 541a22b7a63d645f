failed-update-kills-volume:
  impact: workload-down
  heals: false
  trigger: The node's disk is full as the kubelet updates a configMap, secret or downwardAPI volume
  has: {kubelet: '*'}
  shape: [[config-volume, secret-volume]]
  clues:
    - says: error writing payload to ts data directory … no space left on device
      weight: 3
    - says: MountVolume.SetUp failed for volume … /volumes/kubernetes.io … no space left on device
      weight: 2
  also: A new pod on a full disk, which starts once there is room.
  check:
    run: kubectl exec POD -- ls -la MOUNT_PATH
    means: The folder is empty, or its ..data is older than the last change.

file-subpath-leaks-folder:
  impact: leak
  heals: false
  trigger: A pod with a subPath that names a file is deleted while its node is down
  has: {kubelet: '>=1.21'}
  shape: [[sub-path]]
  clues:
    - says: failed to rmdir() subpath at path … not a directory
      weight: 3
  also: Nothing else is known to.
  check:
    run: find /var/lib/kubelet/pods/POD_UID/volume-subpaths -type f -empty
    means: It finds the file in the message.

lost-secret-blocks-deletion:
  impact: pod-stuck
  heals: false
  trigger: A pod's Secret is deleted, and the kubelet restarts before the pod is deleted
  has: {kubelet: <1.22}
  shape: [[secret-volume]]
  clues:
    - says: Pod found, but volumes are still mounted on disk … kubernetes.io~secret
      weight: 2
      kind: verbose
    - says: 'MountVolume.SetUp failed for volume … secret # not found'
      weight: 1
      kind: context
  also: Any pod prints it for a moment, until its volumes are unmounted.
  check:
    run: mount | grep POD_UID
    means: The Secret's volume is still mounted, though no container of the pod runs.

missing-volume-blocks-deletion:
  impact: slow
  heals: true
  trigger: A pod is deleted while it waits for a volume
  has: {kubelet: '>=1.22'}
  shape: [[config-volume, secret-volume]]
  show:
    pod:
      containers:
        - {name: app, command: [sleep, '900'], volumeMounts: [{name: conf, mountPath: /conf}]}
      volumes:
        - {name: conf, configMap: {name: absent}}
    then: Delete the pod after five seconds. It stays Terminating for two minutes.

subpath-after-update:
  impact: workload-down
  heals: false
  trigger: A container with a subPath of a ConfigMap restarts after the ConfigMap has changed
  has: {kubelet: '*'}
  shape: [[sub-path]]
  clues:
    - says: OCI runtime create failed … volume-subpaths … no such file or directory
      weight: 3
  also: A subPath whose file or folder was deleted in another kind of volume.
  check:
    run: grep volume-subpaths /proc/self/mountinfo | grep deleted
    means: It shows the dead mount.

volume-links-lost:
  impact: workload-down
  heals: false
  trigger: The kubelet dies while it fills a configMap, secret or downwardAPI volume
  has: {kubelet: '*'}
  shape: [[config-volume, secret-volume]]
