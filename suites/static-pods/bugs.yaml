mirror-pod-comes-late:
  impact: wrong-status
  heals: true
  trigger: A static pod starts before its node is registered
  has: {kubelet: '*'}

mirror-pod-vanishes-early:
  impact: wrong-status
  heals: true
  trigger: The manifest of a static pod that is slow to stop is removed
  has: {kubelet: '*'}

static-pod-api-outage:
  impact: workload-down
  heals: false
  trigger: A manifest is removed or changed after a kubelet restart, while the API server is down
  has: {kubelet: '>=1.22'}
  clues:
    - says: Pod worker has been requested for removal but is still not fully terminated
      weight: 1
      kind: verbose
  also: Any pod prints it for as long as it stops, and static-pod-readd prints it for ever too.
  check:
    run: crictl ps --name CONTAINER
    means: The old container still runs, minutes after its manifest changed.

static-pod-overlap:
  impact: workload-down
  heals: true
  trigger: The manifest of a static pod that is slow to stop is edited
  has: {kubelet: <1.20.3 || >=1.22}

static-pod-readd:
  impact: workload-down
  heals: false
  trigger: The runtime fails a call while a static pod stops, and its manifest is put back
  has: {kubelet: '>=1.22'}
  clues:
    - says: Unable to read pod status prior to final pod termination
      weight: 1
      kind: trigger
    - says: Pod is terminating but has been requested to restart with same UID
      weight: 2
      kind: verbose
  also: Any pod for which the runtime fails at that moment, and a static pod that is still within its grace period.
  check:
    run: crictl pods --name POD
    means: The static pod has no ready sandbox, though its manifest is there.

static-pod-stays-ready:
  impact: wrong-status
  heals: true
  trigger: The manifest of a static pod with a readiness probe is removed or changed
  has: {kubelet: '*'}

static-pod-stuck-init:
  impact: wrong-status
  heals: false
  trigger: The kubelet restarts after a static pod's exited init container was removed
  has: {kubelet: '>=1.21'}
  clues:
    - says:
        - 'kubernetes.io/config.mirror … containerStatuses … state: running … initContainerStatuses … phase: Pending'
        - 'kubernetes.io/config.mirror … Status: Pending … Init Containers … Reason: PodInitializing … Containers: … State:
          Running'
      weight: 2
  also: A static pod of several containers that are just being started.
  check:
    run: crictl ps --name CONTAINER
    means: The app's container runs, while the API shows the pod as Pending.
