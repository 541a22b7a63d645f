cni-failure-leaks-ip:
  impact: leak
  heals: false
  trigger: A CNI plugin fails to set a sandbox's network up, and then to tear it down
  has: {containerd: <1.5.15 || >=1.6.0 <1.6.9 || >=1.7.0}
  clues:
    - says: msg="Failed to destroy network for sandbox
      weight: 1
      kind: trigger
    - says:
        - failed to setup network for sandbox
        - RunPodSandbox for … failed, error
      weight: 1
      kind: context
    - says: no IP addresses available in range set
      weight: 1
      kind: context
  also: A plugin that fails before any address is handed out, or that keeps its addresses elsewhere.
  check:
    run: ls /var/lib/cni/networks/*/ | wc -l; crictl pods -q --state ready | wc -l
    means: There are far more addresses than pods.

crash-leaks-address:
  impact: leak
  heals: false
  trigger: containerd dies while it sets a sandbox's network up
  has: {containerd: '>=1.7.23'}

cancelled-start-leaks-shim:
  impact: leak
  heals: false
  trigger: The kubelet dies or restarts while runc makes a container
  has: {containerd: '>=2.0.0'}

crash-leaks-shim:
  impact: leak
  heals: false
  trigger: containerd dies while it starts a sandbox
  has: {containerd: '*'}

dead-sandbox-keeps-shm:
  impact: leak
  heals: true
  trigger: The pause process or the shim of a pod that uses /dev/shm dies
  has: {containerd: '>=2.0.0'}

full-disk-forgets-containers:
  impact: workload-down
  heals: false
  trigger: containerd restarts while its disk is full
  has: {containerd: '*'}
  clues:
    - says:
        - Failed to load container … no space left on device
        - failed to checkpoint status to … no space left on device
      weight: 3
    - says:
        - 'failed to recover state: failed to reserve container name'
        - 'failed to recover state: failed to reserve sandbox name'
      weight: 2
      kind: reported
  also: Two containers of one name that were left in another way, as by a power cut.
  check:
    run: journalctl -u containerd | grep 'no space left on device'
    means: It shows a full disk at an earlier start.

joint-exit-leaks-shim:
  impact: leak
  heals: true
  trigger: A pod's sandbox and its container die at the same moment
  has: {containerd: '>=2.0.0'}

one-pod-stalls-relist:
  impact: workload-down
  heals: false
  trigger: The runtime hangs when it is asked about one pod
  has: {kubelet: '*'}
  clues:
    - says: 'PLEG is not healthy: pleg was last seen active'
      weight: 1
      kind: reported
  also: A runtime that is down or overloaded as a whole.
  check:
    run: for id in $(crictl ps -aq); do timeout 5 crictl inspect $id >/dev/null || echo $id; done
    means: It prints the container that hangs. If every call hangs, it is not this bug.

orphan-crashes-runtime:
  impact: workload-down
  heals: true
  trigger: A container that has lost its sandbox exits or is removed
  has: {containerd: '>=2.0.0'}
  clues:
    - says:
        - criPodSandbox).GetIPs
        - (*API).nriPodSandbox
      weight: 3
  also: Nothing else is known to panic there.
  check:
    run: "journalctl -u containerd | grep -A 12 '^.*panic: runtime error'"
    means: The stack begins in containerd's NRI code.

restart-loses-exit-code:
  impact: wrong-status
  heals: false
  trigger: A container finishes while containerd is down
  has: {containerd: '>=1.7.0'}
  shape: [[never, on-failure]]

run-once-loses-sandbox:
  impact: pod-stuck
  heals: false
  trigger: A pod with restartPolicy Never loses its sandbox before its app has started
  has: {kubelet: '*'}
  shape: [[never]]

second-sigterm:
  impact: data-lost
  heals: false
  trigger: The kubelet restarts while a pod is Terminating
  has: {containerd: '*'}
  show:
    pod:
      terminationGracePeriodSeconds: 300
      containers:
        - {name: app, command: [sh, -c, trap 'echo TERM' TERM; while :; do sleep 1; done]}
    then: Delete the pod, and restart its kubelet. The pod's log has TERM twice.
