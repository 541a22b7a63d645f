apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 0.0.0.0
authentication:
  anonymous: { enabled: false }
  webhook: { enabled: true, cacheTTL: 2m }
  x509: { clientCAFile: /etc/kubernetes/pki/ca.crt }
serverTLSBootstrap: true
cgroupDriver: cgroupfs
cgroupRoot: /
protectKernelDefaults: true
serializeImagePulls: false
hairpinMode: hairpin-veth
maxPods: 58
kubeReserved: { cpu: 70m, memory: 893Mi, ephemeral-storage: 1Gi }
evictionHard: { memory.available: 100Mi, nodefs.available: 10%, nodefs.inodesFree: 5% }
