# All that `podproof run --provider existing` does. The rules for pods hold in every namespace, since RBAC cannot name one
# that does not exist yet, so bind this role only for as long as a run takes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podproof
rules:
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [create, get, delete]
  - apiGroups: ['']
    resources: [pods]
    verbs: [create, list, watch, patch, delete]
  - apiGroups: ['']
    resources: [events]
    verbs: [list, watch]
  # Add resourceNames to narrow it to the node under test.
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get, list, watch]
