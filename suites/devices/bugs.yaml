device-pod-starts-unprepared:
  impact: workload-down
  heals: false
  trigger: A node with a device plugin reboots without a drain
  has: {kubelet: <1.25.10 || >=1.26.0 <1.26.5 || >=1.27.0 <1.27.2}
  shape: [[device]]

old-plugin-cuts-off-new:
  impact: workload-down
  heals: false
  trigger: A new device plugin registers before the old one exits
  has: {kubelet: '>=1.25'}
  shape: [[device]]
  clues:
    - says: 'ListAndWatch ended unexpectedly for device plugin … grpc: the client connection is closing'
      weight: 2
    - says: Allocate failed due to no healthy devices present
      weight: 1
  also: A reboot, after which pods come before their device plugin, and devices that are really unhealthy.
  check:
    run: kubectl get node NODE -o jsonpath='{.status.allocatable}'
    means: It has 0 of the device, while the plugin's pod runs.

restart-kills-device-pod:
  impact: workload-down
  heals: false
  trigger: The kubelet restarts under a pod whose init container asked for a device
  has: {kubelet: '>=1.25.10'}
  shape: [[device], [init]]
  clues:
    - says: Allocate failed due to no healthy devices present
      weight: 1
    - says: Container not present in the initial running set
      weight: 2
      kind: verbose
  also: A reboot, after which pods come before their device plugin, and devices that are really unhealthy.
  check:
    run: kubectl get pod POD -o jsonpath='{.spec.initContainers[*].resources.limits}'
    means: It has the device, and the node did not reboot.

restart-kills-restarted-pod:
  impact: workload-down
  heals: false
  trigger: The kubelet restarts under a pod with a device, whose container has restarted before
  has: {kubelet: '>=1.25.10'}
  shape: [[device]]
  clues:
    - says: Allocate failed due to no healthy devices present
      weight: 1
    - says: Container not present in the initial running set
      weight: 2
      kind: verbose
  also: A reboot, and an init container with a device, as in restart-kills-device-pod.
  check:
    run: kubectl get pod POD -o jsonpath='{.status.containerStatuses[*].restartCount}'
    means: It is above 0, and the node did not reboot.

restart-kills-starting-pod:
  impact: workload-down
  heals: false
  trigger: The kubelet restarts while a pod's container with a device does not run, as during its init containers
  has: {kubelet: '>=1.25.10'}
  shape: [[device]]
