binary-secret-env:
  impact: workload-down
  heals: false
  trigger: A Secret whose value is not UTF-8 is used as an environment variable
  has: {kubelet: <1.23 || >=1.34}
  shape: [[secret-env]]
  clues:
    - says:
        - 'grpc: error while marshaling: string field contains invalid UTF-8'
        - 'grpc: error unmarshalling request: string field contains invalid UTF-8'
      weight: 2
  also: Any variable that is not UTF-8, as in env-dollar-non-ascii.
  check:
    run: kubectl get secret NAME -o jsonpath='{.data.KEY}' | base64 -d | iconv -f utf8 -t utf8 >/dev/null
    means: It fails for a value that is not UTF-8.
  show:
    first: printf '\377\376' | kubectl create secret generic raw --from-file=key=/dev/stdin
    pod:
      containers:
        - {name: app, command: [sleep, '600'], env: [{name: KEY, valueFrom: {secretKeyRef: {name: raw, key: key}}}]}
    then: The pod shows CreateContainerError.

empty-dns-gets-nodes:
  impact: workload-down
  heals: false
  trigger: The kubelet's resolvConf is an empty file
  has: {containerd: '*'}

env-dollar-non-ascii:
  impact: workload-down
  heals: false
  trigger: A variable's value has a dollar sign before a letter that is not ASCII
  has: {kubelet: '*'}
  clues:
    - says: 'grpc: error while marshaling: string field contains invalid UTF-8'
      weight: 2
  also: A Secret that is not UTF-8, as in binary-secret-env.
  check:
    run: kubectl get pod POD -o yaml | grep -P '\$[^\x00-\x7F]'
    means: It prints the value that has the trigger.
  show:
    pod:
      restartPolicy: Never
      containers:
        - {name: app, command: [printenv, WORD], env: [{name: WORD, value: a$£b}]}
    then: The pod's log has another value than a$£b. From 1.34 the pod shows CreateContainerError.

ephemeral-new-secret:
  impact: pod-stuck
  heals: false
  trigger: An ephemeral container names a Secret that its pod did not
  has: {control plane: '>=1.23'}
  clues:
    - says: 'ephemeral container … CreateContainerConfigError: failed to sync secret cache'
      weight: 3
    - says:
        - 'CreateContainerConfigError … failed to sync secret cache: timed out waiting for the condition'
        - 'Error: failed to sync secret cache: timed out waiting for the condition'
      weight: 1
  also: A slow API server times out for any container.
  check:
    run: kubectl get pod POD -o jsonpath='{.spec.ephemeralContainers[*].env[*].valueFrom}{.spec.ephemeralContainers[*].envFrom}'
    means: It names a Secret that no other part of the pod does.

immutable-secret-stale:
  impact: wrong-status
  heals: false
  trigger: An immutable Secret or ConfigMap is deleted and made again while a pod of the node uses it
  has: {kubelet: '>=1.19'}

stale-labels-reject-pod:
  impact: workload-down
  heals: true
  trigger: A pod is scheduled for a label that its node has just got
  has: {kubelet: '*'}
  shape: [[node-selector]]
  clues:
    - says: Predicate NodeAffinity failed
      weight: 1
  also: A pod that names a node which really lacks the label, and restart-rejects-running-pod.
  check:
    run: kubectl get pod POD -o jsonpath='{.status.containerStatuses}'
    means: It is empty, since the pod never ran, and the node has the label.
