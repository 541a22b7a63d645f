restart-forgets-shutdown:
  impact: workload-down
  heals: false
  trigger: The kubelet restarts during a graceful shutdown of its node
  has: {kubelet: '>=1.21'}

shutdown-admits-pods:
  impact: workload-down
  heals: false
  trigger: A pod is scheduled to a node during its graceful shutdown
  has: {kubelet: '>=1.20'}

shutdown-leaves-running:
  impact: workload-down
  heals: false
  trigger: A node shuts down gracefully
  has: {kubelet: '>=1.22'}
  clues:
    - says:
        - 'imminent node shutdown. phase: Running'
        - 'Status: Running Reason: Terminated Message: Pod was terminated in response to imminent node shutdown'
      weight: 3
  also: Nothing else leaves that message on a Running pod.
  check:
    run: kubectl get pods -A --field-selector spec.nodeName=NODE,status.phase=Running
    means: It lists pods of a node that is off.

shutdown-skips-unmount:
  impact: slow
  heals: true
  trigger: A node with CSI volumes shuts down gracefully
  has: {kubelet: '>=1.23'}
