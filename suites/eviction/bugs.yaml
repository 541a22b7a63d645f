evicted-status-unknown:
  impact: wrong-status
  heals: false
  trigger: A pod is evicted, and its sandbox is slow to stop
  has: {kubelet: '>=1.22'}
  clues:
    - says:
        - 'reason: ContainerStatusUnknown … reason: Evicted'
        - 'Reason: Evicted … Reason: ContainerStatusUnknown'
      weight: 2
  also: A container that something else removed before the eviction.
  check:
    run: "kubectl get pod POD -o jsonpath='{.status.reason}: {.status.message}'"
    means: It says Evicted, and why. The container did not restart.

hard-eviction-waits:
  impact: slow
  heals: true
  trigger: A pod that ignores SIGTERM is evicted
  has: {kubelet: '>=1.22'}
  clues:
    - says:
        - ExceededGracePeriod Container runtime did not kill the pod
        - 'ExceededGracePeriod # kubelet # Container runtime did not kill'
        - timeout waiting to kill pod
      weight: 2
      kind: reported
  also: A runtime or a preStop hook that hangs.
  check:
    run: kubectl get pod POD -o jsonpath='{.spec.terminationGracePeriodSeconds}
      {.status.containerStatuses[*].state.terminated.finishedAt}'
    means: The container ended one whole grace period after the Evicted Event.
  show:
    pod:
      terminationGracePeriodSeconds: 300
      containers:
        - {
            name: app,
            command: [sh, -c, head -c 9000000 /dev/zero >/fill; exec sleep 900],
            resources: {limits: {ephemeral-storage: 1Mi}}
          }
    then: After its Evicted Event, the pod runs for five more minutes.

negative-eviction-grace:
  impact: data-lost
  heals: false
  trigger: A soft eviction, with a negative evictionMaxPodGracePeriod
  has: {kubelet: '*'}

sidecar-ignores-storage-limit:
  impact: leak
  heals: false
  trigger: A sidecar writes more than its ephemeral-storage limit
  has: {kubelet: '>=1.29'}
  shape: [[sidecar], [storage-limit]]
  show:
    pod:
      initContainers:
        - {
            name: sidecar,
            restartPolicy: Always,
            command: [sh, -c, head -c 9000000 /dev/zero >/fill; exec sleep 900],
            resources: {limits: {ephemeral-storage: 1Mi}}
          }
      containers:
        - {name: app, command: [sleep, '900'], resources: {limits: {ephemeral-storage: 100Mi}}}
    then: The pod is never evicted.

soft-eviction-lengthens-grace:
  impact: slow
  heals: true
  trigger: A soft eviction of a pod whose grace period is under evictionMaxPodGracePeriod
  has: {kubelet: '*'}

evicted-pod-changes-phase:
  impact: wrong-status
  heals: false
  trigger: A pod whose containers exit with 0 is evicted while the API server is slow
  has: {kubelet: '>=1.27'}
