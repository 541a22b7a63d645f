deleted-pod-terminal-phase:
  impact: wrong-status
  heals: false
  trigger: A pod with a finalizer is deleted
  has: {kubelet: '*'}

extra-sandbox-after-success:
  impact: leak
  heals: true
  trigger: A pod with restartPolicy OnFailure succeeds
  has: {kubelet: '*'}
  shape: [[never, on-failure]]
  clues:
    - says: Pod sandbox changed, it will be killed and re-created
      weight: 1
      kind: reported
    - says: cannot start a container that has stopped
      weight: 1
      kind: context
  also: Every pod whose sandbox has died, as after a reboot.
  check:
    run: kubectl get pod POD -o jsonpath='{.spec.restartPolicy} {.status.phase}'
    means: It says OnFailure Succeeded.
  show:
    pod:
      restartPolicy: OnFailure
      containers:
        - {name: app, command: ['true']}
    then: In some runs, the finished pod gets the Event SandboxChanged.

failed-pod-stays-ready:
  impact: wrong-status
  heals: false
  trigger: A Ready pod is evicted or passes its deadline
  has: {kubelet: '>=1.22'}
  clues:
    - says:
        - 'status: "True" type: Ready … phase: Failed'
        - 'Status: Failed … Conditions: Type Status # Initialized True Ready True'
      weight: 3
  also: A pod that a controller marked as Failed, on a node that is gone.
  check:
    run: kubectl get pod POD -o jsonpath='{.status.phase} {.status.conditions[?(@.type=="Ready")].status}'
    means: It says Failed True.

failed-stop-kills-container:
  impact: data-lost
  heals: false
  trigger: The runtime fails a StopContainer, as when it restarts
  has: {kubelet: '*'}
  clues:
    - says: Container termination failed with gracePeriod
      weight: 1
    - says: 'error killing pod: failed to "KillContainer" for … KillContainerError'
      weight: 1
  also: Any failed StopContainer, also of a container that cannot be killed at all.
  check:
    run: kubectl get pod POD -o jsonpath='{.metadata.deletionTimestamp} {.status.containerStatuses[*].state.terminated}'
    means: The container has exit code 137, well before the first time.

force-deleted-pod-survives:
  impact: leak
  heals: false
  trigger: The runtime fails to stop a pod that was deleted by force
  has: {kubelet: '>=1.22'}
  clues:
    - says: Container termination failed with gracePeriod
      weight: 1
    - says: Error syncing pod, skipping … KillContainerError … KillPodSandboxError
      weight: 1
      kind: trigger
  also: Any pod that the runtime fails to stop. The kubelet then tries again.
  check:
    run: crictl ps
    means: It lists a container whose pod the API no longer has, and the error does not repeat.

pod-ip-flickers:
  impact: wrong-status
  heals: true
  trigger: A pod finishes
  has: {kubelet: '>=1.26'}
  show:
    pod:
      restartPolicy: Never
      containers:
        - {name: app, command: [sleep, '10']}
    then: Watch it with kubectl get pod bug -o wide -w. One line has no IP.

poststart-blocks-deletion:
  impact: pod-stuck
  heals: false
  trigger: A pod is deleted while its postStart hook hangs
  has: {kubelet: '>=1.22'}
  shape: [[post-start]]
  show:
    pod:
      terminationGracePeriodSeconds: 1
      containers:
        - {name: app, command: [sleep, '900'], lifecycle: {postStart: {exec: {command: [sleep, '300']}}}}
    then: Delete the pod after ten seconds. It stays Terminating for five minutes.

prestop-doubles-grace:
  impact: slow
  heals: true
  trigger: A preStop hook hangs, and the process ignores SIGTERM
  has: {kubelet: '>=1.22'}
  shape: [[pre-stop, pre-stop-sleep]]
  show:
    pod:
      terminationGracePeriodSeconds: 30
      containers:
        - {name: app, command: [sleep, '900'], lifecycle: {preStop: {exec: {command: [sleep, '900']}}}}
    then: Delete the pod. It takes 60 s, and not 32.

prestop-sleep-outlives-container:
  impact: slow
  heals: true
  trigger: A container exits during its preStop sleep
  has: {kubelet: '>=1.30'}
  shape: [[pre-stop-sleep]]
  show:
    pod:
      restartPolicy: Never
      terminationGracePeriodSeconds: 300
      containers:
        - {name: app, command: [sleep, '30'], lifecycle: {preStop: {sleep: {seconds: 290}}}}
    then: Delete the pod as soon as it runs. It stays Terminating for five minutes, though it ends after 30 s.

prune-during-termination:
  impact: pod-stuck
  heals: false
  trigger: A prune job removes the image of an exited container
  has: {kubelet: '*', docker: '*'}
  shape: [[init]]
  clues:
    - says: unable to inspect docker image … while inspecting docker container
      weight: 3
  also: A Docker daemon that does not answer.
  check:
    run: docker image inspect IMAGE_ID
    means: The image in the message is gone.

shortened-grace-ignored:
  impact: slow
  heals: true
  trigger: A Terminating pod is deleted again with a shorter grace period
  has: {kubelet: '*'}
  show:
    pod:
      terminationGracePeriodSeconds: 300
      containers:
        - {name: app, command: [sleep, '900']}
    then: Delete the pod with --wait=false, and after five seconds again with --grace-period=1. It stays for five minutes.

slow-deletion:
  impact: slow
  heals: true
  trigger: Several pods are deleted at once
  has: {kubelet: '>=1.19'}

terminal-pod-holds-resources:
  impact: workload-down
  heals: true
  trigger: A pod is scheduled to a full node just as another finishes
  has: {kubelet: '>=1.22'}
  shape: [[never, on-failure]]
  clues:
    - says:
        - "Node didn't have enough resource: cpu, requested"
        - "Node didn't have enough resource: memory, requested"
      weight: 2
  also: A pod that names its node, a static pod that the scheduler does not know yet, or a second scheduler.
  check:
    run: kubectl get pods -A --field-selector spec.nodeName=NODE,status.phase=Succeeded -o wide
    means: A pod of that node finished in the seconds before the rejection.

unstarted-pod-succeeds:
  impact: data-lost
  heals: false
  trigger: The start of a run-once pod's container is cut short
  has: {kubelet: '>=1.22'}
  clues:
    - says:
        - 'exitCode: 0 finishedAt: null startedAt: null'
        - 'Exit Code: 0 Started: Mon, 01 Jan 0001'
      weight: 3
  also: Nothing else gives exit code 0 with no start time.
  check:
    run: kubectl logs POD
    means: It is empty, since the command never ran.

removal-rewrites-phase:
  impact: wrong-status
  heals: false
  trigger: A pod whose container has been made more than once is deleted on a busy node
  has: {kubelet: '>=1.27'}
