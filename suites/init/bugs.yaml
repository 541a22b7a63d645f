down-sidecar-breaks-order:
  impact: workload-down
  heals: true
  trigger: A pod with three sidecars is deleted while a middle one is down
  has: {kubelet: '>=1.31'}
  shape: [[second-sidecar]]

failed-stop-stalls-sidecar:
  impact: slow
  heals: true
  trigger: The runtime fails a StopContainer in a pod with a sidecar
  has: {kubelet: '>=1.29'}
  shape: [[sidecar]]
  clues:
    - says: Container termination failed with gracePeriod
      weight: 1
  also: Any failed StopContainer, as in failed-stop-kills-container.
  check:
    run: crictl ps --pod SANDBOX_ID
    means: Only the sidecar of the Terminating pod still runs.

init-held-to-app-limit:
  impact: workload-down
  heals: false
  trigger: An init container has no memory limit, and every app container has one
  has: {kubelet: '*'}
  shape: [[init], [memory-limit]]
  clues:
    - says:
        - 'initContainerStatuses … exitCode: 137 finishedAt # reason: OOMKilled'
        - Init:OOMKilled
        - 'Init Containers … Reason: OOMKilled Exit Code: 137 … Containers:'
      weight: 1
  also: An init container that needs more than its own limit.
  check:
    run: kubectl get pod POD -o jsonpath='{.spec.initContainers[*].resources.limits.memory}'
    means: It is empty.
  show:
    pod:
      restartPolicy: Never
      initContainers:
        - {name: init, command: [dd, if=/dev/zero, of=/dev/null, bs=100M, count=1]}
      containers:
        - {name: app, command: ['true'], resources: {limits: {memory: 32Mi}}}
    then: The pod shows Init:OOMKilled.

init-oom-ignored:
  impact: wrong-status
  heals: false
  trigger: The kernel kills a child of an init container's script for its memory
  has: {kubelet: '*'}
  shape: [[init]]
  clues:
    - says: 'initContainerStatuses … state: terminated: containerID: containerd:// ## exitCode: 0 finishedAt # reason: OOMKilled …
        phase: Running'
      weight: 3
    - says:
        - 'exitCode: 0 finishedAt # reason: OOMKilled'
        - 'Reason: OOMKilled Exit Code: 0'
      weight: 1
  also: An app container whose child was killed, and oom-init-stays-pending.
  check:
    run: kubectl get pod POD -o jsonpath='{.status.phase} {.status.initContainerStatuses[*].state.terminated.reason}'
    means: It says Running OOMKilled.
  show:
    pod:
      initContainers:
        - {name: init, command: [sh, -c, dd if=/dev/zero of=/dev/null bs=100M count=1; sleep 1], resources: {limits: {memory: 32Mi}}}
      containers:
        - {name: app, command: [sleep, '600']}
    then: On cgroup v1, the pod runs although its init container shows OOMKilled.

init-reruns-after-prune:
  impact: data-lost
  heals: false
  trigger: A prune job removes a running pod's exited init container
  has: {kubelet: '*'}
  shape: [[init]]

init-stuck-created:
  impact: pod-stuck
  heals: false
  trigger: The runtime fails the start of an init container
  has: {kubelet: '>=1.28'}
  shape: [[init]]
  clues:
    - says:
        - init container … start failed … RunContainerError
        - Init:RunContainerError
      weight: 1
      kind: trigger
  also: An init container that cannot start at all, and is tried again.
  check:
    run: crictl ps -a --state created
    means: It lists the init container.

oom-init-stays-pending:
  impact: pod-stuck
  heals: false
  trigger: The kernel kills a child of an init container's script, in a pod with restartPolicy Never
  has: {kubelet: '>=1.23'}
  shape: [[init], [never]]
  clues:
    - says:
        - 'initContainerStatuses … exitCode: 0 finishedAt # reason: OOMKilled … phase: Pending'
        - 'Status: Pending … Init Containers … Reason: OOMKilled Exit Code: 0'
      weight: 3
    - says:
        - 'exitCode: 0 finishedAt # reason: OOMKilled'
        - 'Reason: OOMKilled Exit Code: 0'
      weight: 1
  also: An app container whose child was killed, and an init container that is about to run again.
  check:
    run: kubectl get pod POD -o jsonpath='{.spec.restartPolicy} {.status.phase}
      {.status.initContainerStatuses[*].state.terminated.reason}'
    means: It says Never Pending OOMKilled.
  show:
    pod:
      restartPolicy: Never
      initContainers:
        - {name: init, command: [sh, -c, dd if=/dev/zero of=/dev/null bs=100M count=1; sleep 1], resources: {limits: {memory: 32Mi}}}
      containers:
        - {name: app, command: ['true']}
    then: On cgroup v1, the pod stays Pending.

pruned-init-waits-again:
  impact: wrong-status
  heals: false
  trigger: A prune job removes a completed init container, before the kubelet has collected an earlier try that never started
  has: {kubelet: '>=1.22.10 <1.23.0 || >=1.23.6'}
  shape: [[init]]
  clues:
    - says: terminated init container … attempted illegal transition to non-terminated state
      weight: 2
  also: An init container that runs again in a new sandbox.
  check:
    run: crictl ps -a --state created
    means: It lists the init container, while the pod's app containers run.

reinit-reports-running:
  impact: wrong-status
  heals: true
  trigger: A node reboots under a pod with an init container
  has: {kubelet: '>=1.28'}
  shape: [[init]]

reinit-with-sidecar:
  impact: wrong-status
  heals: true
  trigger: A node reboots under a pod whose sidecar has a startup probe
  has: {kubelet: '>=1.29'}
  shape: [[sidecar]]

reinit-runs-early:
  impact: wrong-status
  heals: true
  trigger: A node reboots under a pod with an init container and then a sidecar
  has: {kubelet: '>=1.29'}
  shape: [[init], [sidecar]]

second-init-skipped:
  impact: workload-down
  heals: false
  trigger: A node reboots under a pod with two init containers, and an old container cannot be removed
  has: {kubelet: '*'}
  shape: [[second-init]]
  clues:
    - says: failed to remove pod init container
      weight: 1
  also: A container that is already gone gives the same line, and does no harm.
  check:
    run: kubectl get pod POD -o jsonpath='{.status.initContainerStatuses[*].state.terminated.finishedAt}'
    means: A later init container last ended before the reboot, and the first after it.

sidecar-ignores-new-image:
  impact: wrong-status
  heals: false
  trigger: A running pod's sidecar is given another image
  has: {kubelet: '>=1.29'}
  shape: [[sidecar]]
  show:
    pod:
      initContainers:
        - {name: sidecar, restartPolicy: Always, command: [sleep, '900']}
      containers:
        - {name: app, command: [sleep, '900']}
    then: Run kubectl set image pod/bug sidecar=alpine. The sidecar is not restarted.

sidecar-misses-sigterm:
  impact: slow
  heals: true
  trigger: A pod is deleted before its second sidecar has started
  has: {kubelet: '>=1.29'}
  shape: [[sidecar]]

sidecar-retry-blocks-app:
  impact: pod-stuck
  heals: false
  trigger: A sidecar with a startup probe crashes, in a pod with restartPolicy Never
  has: {kubelet: '>=1.29'}
  shape: [[probed-sidecar]]

restart-skips-sidecar-probe:
  impact: workload-down
  heals: false
  trigger: The kubelet restarts while a sidecar has yet to pass its startup probe
  has: {kubelet: '>=1.35.4'}
  shape: [[probed-sidecar]]
