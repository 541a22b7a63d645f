orphaned-sandbox-restart:
  impact: workload-down
  heals: false
  trigger: The kubelet starts while the runtime has a container with no sandbox
  has: {kubelet: '>=1.18'}
  clues:
    - says: no PodsandBox found with Id
      weight: 3
  also: Nothing else is known to.
  check:
    run: crictl ps -a | grep SANDBOX_ID
    means: It lists the orphaned container. Give the first 13 digits of the id in the message.

restart-flips-node-ready:
  impact: wrong-status
  heals: true
  trigger: The kubelet restarts, and the runtime is slow to answer
  has: {kubelet: '*'}
  clues:
    - says:
        - 'KubeletNotReady # container runtime status check may not have completed yet'
        - 'container runtime status check may not have completed yet # reason: KubeletNotReady'
      weight: 2
      kind: reported
  also: A node that has just booted, or whose runtime is down.
  check:
    run: kubectl get events --field-selector involvedObject.name=NODE
    means: NodeNotReady comes right after Starting, with no Rebooted, and NodeReady seconds later.

restart-flips-ready:
  impact: workload-down
  heals: true
  trigger: The kubelet restarts under a pod with a readiness probe
  has: {kubelet: <1.35.0}
  shape: [[readiness-probe]]
  show:
    pod:
      containers:
        - {name: app, command: [sleep, '900'], readinessProbe: {exec: {command: ['true']}}}
    then: Watch the pod with kubectl get -w, and restart its kubelet. It goes to READY 0/1 and back.

restart-rejects-running-pod:
  impact: workload-down
  heals: false
  trigger: The kubelet restarts after its node has lost a label that a running pod asked for
  has: {kubelet: '*'}
  shape: [[node-selector]]
  clues:
    - says: Predicate NodeAffinity failed
      weight: 1
    - says:
        - Starting kubelet.
        - Started kubelet
      weight: 1
      kind: context
  also: A new pod that names a node which lacks the label, and stale-labels-reject-pod.
  check:
    run: kubectl get node NODE --show-labels
    means: The node lacks a label that the pod asks for, and the pod had run.
  show:
    first: kubectl label node NODE colour=red
    pod:
      nodeSelector: {colour: red}
      containers:
        - {name: app, command: [sleep, '900']}
    then: Run kubectl label node NODE colour-, and restart its kubelet. The pod fails.

restart-rewrites-phase:
  impact: wrong-status
  heals: false
  trigger: The kubelet restarts while a finished pod no longer fits its node
  has: {kubelet: '>=1.22'}
  shape: [[never, on-failure]]
  clues:
    - says: Predicate NodeAffinity failed
      weight: 1
  also: A pod that had not finished, as in restart-rejects-running-pod and stale-labels-reject-pod.
  check:
    run: kubectl get jobs
    means: The pod's Job is Complete, though the pod has Failed.
  show:
    first: kubectl label node NODE colour=red
    pod:
      restartPolicy: Never
      nodeSelector: {colour: red}
      containers:
        - {name: app, command: ['true']}
    then: Run kubectl label node NODE colour-, and restart its kubelet. The pod goes from Completed to NodeAffinity.

restart-silences-status:
  impact: wrong-status
  heals: false
  trigger: The kubelet restarts on a node whose status does not change
  has: {kubelet: '>=1.32'}

new-sandbox-ignores-policy:
  impact: workload-down
  heals: false
  trigger: A pod loses its sandbox, as in a reboot, and one of its containers has a restartPolicy of its own
  has: {kubelet: '>=1.34'}

lost-sandbox-reruns-pod:
  impact: data-lost
  heals: false
  trigger: The runtime loses the sandbox of a pod with restartPolicy Never, and keeps its container
  has: {kubelet: '*'}
  shape: [[never]]

left-cgroups-stall-start:
  impact: slow
  heals: true
  trigger: The kubelet starts on a node where containers that failed to start have left their cgroups
  has: {kubelet: '*', containerd: '*'}
  clues:
    - says: 'Failed to create existing container: … task … not found'
      weight: 2
    - says: container runtime status check may not have completed yet
      weight: 1
      kind: context
  also: A container that was starting or ending as the kubelet started.
  check:
    run: journalctl -u kubelet | grep 'Failed to create existing container'
    means: The lines come 3 s apart, from the kubelet's start on, and each names another container.
