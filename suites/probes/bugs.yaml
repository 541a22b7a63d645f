crash-keeps-probe-count:
  impact: workload-down
  heals: true
  trigger: A container crashes while its startup or liveness probe is failing
  has: {kubelet: '*'}
  shape: [[liveness-probe, startup-probe]]

exec-probe-ends-at-deletion:
  impact: wrong-status
  heals: true
  trigger: A pod with an exec readiness probe is deleted
  has: {kubelet: 1.35.x || >=1.36.3 <1.37.0}
  shape: [[readiness-probe], [exec-probe]]
  clues:
    - says: 'probe errored and resulted in unknown state: rpc error: code = Canceled desc = context canceled'
      weight: 3
    - says: ExecSync cmd from runtime service failed … code = Canceled desc = context canceled
      weight: 1
  also: One such line may come as the kubelet or a pod stops. The bug prints one in each period.
  check:
    run: kubectl get pod POD
    means: The pod is Terminating, and READY 1/1 although its probe would fail.
  show:
    pod:
      terminationGracePeriodSeconds: 120
      containers:
        - {
            name: app,
            command: [sh, -c, touch /up; trap 'rm /up' TERM; while :; do sleep 1; done],
            readinessProbe: {exec: {command: [test, -e, /up]}, periodSeconds: 1}
          }
    then: Delete the pod. It stays READY 1/1 for two minutes.

exec-probe-timeout:
  impact: workload-down
  heals: false
  trigger: An exec probe hangs
  has: {kubelet: '*'}
  shape: [[exec-probe]]
  clues:
    - says: 'probe errored: rpc error: code = DeadlineExceeded desc = failed to exec in container: timeout # exceeded'
      weight: 3
    - says: 'probe errored: rpc error: code = DeadlineExceeded'
      weight: 2
  also: From 1.20, the same with the feature gate ExecProbeTimeout turned off.
  check:
    run: kubectl get pod POD
    means: The pod is Ready and has no restarts, although each probe times out.
  show:
    pod:
      containers:
        - {name: app, command: [sleep, '900'], livenessProbe: {exec: {command: [sleep, '9']}, timeoutSeconds: 2}}
    then: The container is never restarted.

hook-drops-headers:
  impact: workload-down
  heals: false
  trigger: An httpGet hook needs its headers or HTTPS
  has: {kubelet: '*'}
  shape: [[http-hook]]

poststart-never-runs:
  impact: workload-down
  heals: false
  trigger: A container's start times out, or the kubelet restarts during it
  has: {kubelet: '*'}
  shape: [[post-start]]
  clues:
    - says: StartContainer from runtime service failed … DeadlineExceeded
      weight: 1
  also: Any start that times out. It does this harm only if the container runs all the same.
  check:
    run: kubectl get pod POD -o jsonpath='{.status.containerStatuses[*].restartCount} {.spec.containers[*].lifecycle.postStart}'
    means: The container has a hook and no restart, and the hook's work is not done.

poststart-sleep-pending:
  impact: pod-stuck
  heals: false
  trigger: A pod has a postStart sleep
  has: {control plane: '>=1.32'}
  shape: [[post-start-sleep]]
  clues:
    - says: Failed to update status for pod … INTERNAL_ERROR; received from peer
      weight: 3
      kind: verbose
  also: A proxy that resets the kubelet's requests, which would hit every pod.
  check:
    run: kubectl get pod POD -o jsonpath='{.spec.containers[*].lifecycle}'
    means: It has a postStart sleep.
  show:
    pod:
      containers:
        - {name: app, command: [sleep, '900'], lifecycle: {postStart: {sleep: {seconds: 1}}}}
    then: The pod stays Pending.

probe-child-hangs-probe:
  impact: slow
  heals: true
  trigger: An exec probe's script hangs in a child process
  has: {containerd: '*'}
  shape: [[exec-probe]]
  show:
    pod:
      containers:
        - {
            name: app,
            command: [sleep, '900'],
            livenessProbe: {exec: {command: [sh, -c, /bin/sleep 600; true]}, periodSeconds: 1, failureThreshold: 1}
          }
    then: The first Unhealthy Event comes after two minutes, and not after a second.

readiness-while-terminating:
  impact: wrong-status
  heals: true
  trigger: A pod fails its readiness probe after it is deleted
  has: {kubelet: '>=1.22'}
  shape: [[readiness-probe]]
  show:
    pod:
      terminationGracePeriodSeconds: 120
      containers:
        - {
            name: app,
            command: [sh, -c, touch /up; trap 'rm /up' TERM; while :; do sleep 1; done],
            readinessProbe: {exec: {command: [test, -e, /up]}, periodSeconds: 1}
          }
    then: Delete the pod. It stays READY 1/1 for two minutes.

ready-before-started:
  impact: wrong-status
  heals: true
  trigger: A container has a startup probe and no readiness probe
  has: {kubelet: '>=1.18'}
  shape: [[startup-probe]]
  clues:
    - says: 'ready: true restartCount # started: false state: running'
      weight: 3
  also: Nothing else makes a running container ready and not started.
  check:
    run: kubectl get pod POD -o jsonpath='{.status.containerStatuses[*].ready} {.status.containerStatuses[*].started}'
    means: It says true false.
  show:
    pod:
      containers:
        - {name: app, command: [sleep, '900'], startupProbe: {exec: {command: ['false']}, failureThreshold: 99}}
    then: The pod shows READY 1/1.

restart-inherits-started:
  impact: workload-down
  heals: false
  trigger: A container with a startup and a liveness probe restarts
  has: {kubelet: '>=1.35.0 <1.38.0'}
  shape: [[startup-probe]]

restart-readies-unprobed:
  impact: wrong-status
  heals: true
  trigger: The kubelet restarts while a pod's probe fails
  has: {kubelet: '>=1.21'}
  shape: [[readiness-probe]]

run-once-ignores-probe-grace:
  impact: slow
  heals: true
  trigger: A probe with a grace period of its own fails, in a pod with restartPolicy Never
  has: {kubelet: '>=1.25'}
  shape: [[never], [probe-grace]]
  show:
    pod:
      restartPolicy: Never
      terminationGracePeriodSeconds: 300
      containers:
        - {
            name: app,
            command: [sleep, '900'],
            livenessProbe: {exec: {command: ['false']}, periodSeconds: 1, terminationGracePeriodSeconds: 1}
          }
    then: The container runs for five minutes, and not for a few seconds.

slow-exec-blocks-pod:
  impact: slow
  heals: true
  trigger: runc is slow to start an exec probe
  has: {containerd: '*'}
  shape: [[exec-probe], [second-app, sidecar]]
  clues:
    - says: get state for … context deadline exceeded
      weight: 1
    - says: failed to handle container TaskExit event … context deadline exceeded
      weight: 1
  also: Any shim that hangs, as on a stalled disk.
  check:
    run: ps -eo etimes,args | grep '[r]unc.* exec'
    means: It shows a runc exec that is many seconds old.

startup-probe-after-restart:
  impact: workload-down
  heals: false
  trigger: A container with a startup and a liveness probe restarts
  has: {kubelet: '>=1.18.18 <1.18.19 || >=1.19.10 <1.19.11 || >=1.20.6 <1.20.7 || >=1.21'}
  shape: [[startup-probe]]

deadline-readies-unready:
  impact: wrong-status
  heals: true
  trigger: A pod that is not ready outlasts its activeDeadlineSeconds
  has: {kubelet: '>=1.22'}
  shape: [[readiness-probe]]

late-probe-readies-dead:
  impact: wrong-status
  heals: true
  trigger: A container exits while its readiness probe waits for an answer, and the probe then passes
  has: {kubelet: '*'}
  shape: [[readiness-probe]]
