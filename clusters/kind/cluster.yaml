kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
# podproof adds the nodes: a control plane, and a worker for each spec that is to run at once.
networking:
  # kindnet and kube-proxy would be pods on the worker, where faults would hit them and their images would have to stay.
  # No spec needs a Service or a second node, so the worker gets clusters/pod-network.json instead.
  disableDefaultCNI: true
  kubeProxyMode: none
