infeasible-resize-applied:
  impact: workload-down
  heals: false
  trigger: A container restarts after its resize was refused, with the gate InPlacePodVerticalScaling on
  has: {kubelet: '>=1.27'}

resize-in-crash-loop:
  impact: workload-down
  heals: false
  trigger: A container's memory limit is raised while it is in back-off
  has: {kubelet: '>=1.33'}

resize-without-limit:
  impact: wrong-status
  heals: false
  trigger: A container with no limits is resized, with the gate InPlacePodVerticalScaling on
  has: {kubelet: '>=1.27'}
