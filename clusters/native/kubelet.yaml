# The native provider's KubeletConfiguration. All else is the kubelet's own default.
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  anonymous: { enabled: false }
  webhook: { enabled: true }
  x509: { clientCAFile: /run/podproof/pki/server.crt }
authorization: { mode: Webhook }
tlsCertFile: /run/podproof/pki/server.crt
tlsPrivateKeyFile: /run/podproof/pki/server.key
staticPodPath: /etc/kubernetes/manifests
cgroupDriver: cgroupfs
# The host's swap and free memory are not the node's to judge.
failSwapOn: false
evictionHard: { nodefs.available: 10%, imagefs.available: 15% }
# At the default of 10 s, old kubelets report Ready that much later.
nodeStatusUpdateFrequency: 1s
# Its usual value. With the line above alone, the kubelet would write an unchanged status every second.
nodeStatusReportFrequency: 5m
