last-log-lines-lost:
  impact: data-lost
  heals: false
  trigger: A container writes much just before it exits
  has: {containerd: '*'}
  clues:
    - says:
        - Failed to pipe stdout of container … file already closed
        - Failed to pipe stderr of container … file already closed
      weight: 2
  also: A container that failed to start.
  check:
    run: kubectl logs POD --previous | tail -n 3
    means: The log ends before the program's last words.
  show:
    pod:
      restartPolicy: Never
      containers:
        - {name: app, command: [seq, '200000']}
    then: In some runs, the pod's log ends before 200000.

restart-loses-last-run:
  impact: data-lost
  heals: false
  trigger: The kubelet collects garbage, as it does each minute, while it restarts a container
  has: {kubelet: '*'}

rotated-logs-readable:
  impact: leak
  heals: false
  trigger: The kubelet rotates a container's log twice
  has: {kubelet: '*'}

runtime-down-blocks-output:
  impact: workload-down
  heals: true
  trigger: containerd is down while a container writes to its log
  has: {containerd: '*'}
