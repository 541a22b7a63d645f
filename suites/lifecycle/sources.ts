// Where Kubernetes makes its promises.
export const DOCS = 'https://kubernetes.io/docs';
export const LIFECYCLE = `${DOCS}/concepts/workloads/pods/pod-lifecycle/`;
export const POD_API = `${DOCS}/reference/kubernetes-api/workload-resources/pod-v1/`;
export const HOOKS = `${DOCS}/concepts/containers/container-lifecycle-hooks/`;
export const PROBES = `${DOCS}/tasks/configure-pod-container/configure-liveness-readiness-startup-probes/`;
export const VOLUMES = `${DOCS}/concepts/storage/volumes/`;
export const RESOURCES = `${DOCS}/concepts/configuration/manage-resources-containers/`;
export const EVICTION = `${DOCS}/concepts/scheduling-eviction/node-pressure-eviction/`;
