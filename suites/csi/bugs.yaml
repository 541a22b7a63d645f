claim-fetch-unmounts:
  impact: data-lost
  heals: false
  trigger: The API server fails a request while the kubelet restarts
  has: {kubelet: '*'}
  shape: [[csi-volume]]
  clues:
    - says: error processing PVC … failed to fetch PVC from API server
      weight: 2
  also: A new pod's claim that is missing, or an API server that is down with no restart of the kubelet. Neither unmounts anything.
  check:
    run: journalctl -u kubelet | grep 'UnmountVolume.TearDown succeeded' | grep POD_UID
    means: It shows an unmount of a pod that still runs.

claim-named-twice:
  impact: pod-stuck
  heals: false
  trigger: Two volumes of one pod name the same claim
  has: {kubelet: '*'}
  shape: [[claim-twice]]
  clues:
    - says: Error syncing pod, skipping … unmounted volumes … unattached volumes=[], failed to process volumes … context
      weight: 1
  also: Any volume that is attached and cannot be mounted.
  check:
    run: kubectl get pod POD -o jsonpath='{.spec.volumes[*].persistentVolumeClaim.claimName}'
    means: It names one claim twice.

deleted-claim-unmounted:
  impact: data-lost
  heals: false
  trigger: The kubelet restarts while a running pod's claim is Terminating
  has: {kubelet: '*'}
  shape: [[csi-volume]]
  clues:
    - says: error processing PVC … PVC is being deleted
      weight: 2
  also: A new pod that asks for a claim which is Terminating. It is rightly refused.
  check:
    run: journalctl -u kubelet | grep 'UnmountVolume.TearDown succeeded' | grep POD_UID
    means: It shows an unmount of a pod that still runs.

driver-registration-not-retried:
  impact: pod-stuck
  heals: false
  trigger: A CSI driver's registration fails once
  has: {kubelet: '>=1.18'}
  clues:
    - says: RegisterPlugin error -- plugin registration failed with err
      weight: 2
    - says: not found in the list of registered CSI drivers
      weight: 1
      kind: context
  also: A registrar that exits at the error is restarted, and registers again.
  check:
    run: kubectl get csinode NODE -o jsonpath='{.spec.drivers[*].name}'
    means: It lacks the driver, though the driver's pod runs.

failed-publish-blocks-deletion:
  impact: pod-stuck
  heals: false
  trigger: A volume fails to mount after a reboot, and its pod is then deleted
  has: {kubelet: '>=1.26 <1.36.2'}
  shape: [[csi-volume]]
  clues:
    - says: 'UnmountVolume.NewUnmounter failed … vol_data.json: no such file or directory'
      weight: 3
    - says: operationExecutor.UnmountVolume failed
      weight: 1
    - says: MountVolume.SetUp failed for volume … rpc error
      weight: 1
      kind: context
  also: A vol_data.json that someone removed by hand.
  check:
    run: ls /var/lib/kubelet/pods/POD_UID/volumes/kubernetes.io~csi/*/vol_data.json
    means: The file is missing, and the pod is Terminating.

failed-unstage-skips-stage:
  impact: data-lost
  heals: false
  trigger: NodeUnstageVolume times out after the driver has unmounted the volume
  has: {kubelet: '>=1.19'}
  shape: [[csi-volume]]
  clues:
    - says: attacher.UnmountDevice failed … DeadlineExceeded
      weight: 1
      kind: trigger
  also: A driver that is slow and has not unmounted anything.
  check:
    run: kubectl exec POD -- df MOUNT_PATH
    means: It shows the node's own disk, and not the volume.

reboot-leaks-csi-folder:
  impact: leak
  heals: false
  trigger: A pod with a CSI volume is deleted while its node is down
  has: {kubelet: <1.21 || >=1.22 <1.27.6}
  shape: [[csi-volume]]
  clues:
    - says:
        - 'orphaned pod … found, but error occurred when trying to remove the volumes dir: not a directory'
        - orphaned pod … found, but error not a directory occurred when trying to remove the volumes dir
      weight: 3
  also: Any file that is left in a gone pod's volumes folder.
  check:
    run: find /var/lib/kubelet/pods/POD_UID/volumes -type f
    means: It finds only vol_data.json.

reboot-skips-stage:
  impact: data-lost
  heals: false
  trigger: A pod with a CSI volume is replaced on the same node across a reboot
  has: {kubelet: '>=1.25'}
  shape: [[csi-volume]]

restart-loses-unstage:
  impact: leak
  heals: false
  trigger: The kubelet restarts between a pod's end and the unstaging of its volume
  has: {kubelet: '*'}
  shape: [[csi-volume]]

single-pod-volume-ignores-group:
  impact: workload-down
  heals: false
  trigger: A pod with fsGroup mounts a ReadWriteOncePod volume
  has: {kubelet: '>=1.27'}
  clues:
    - says: skipping fsGroup, only support ReadWriteOnce access mode
      weight: 1
      kind: verbose
  also: A ReadWriteMany volume, for which that is meant.
  check:
    run: kubectl get pvc CLAIM -o jsonpath='{.spec.accessModes}'
    means: It says ReadWriteOncePod.
