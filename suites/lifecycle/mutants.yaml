# Bugs to plant in the reference's kubelet or containerd, one at a time. lib/agent/mutants/plant.ts says how a change is written.
# Its lines are those of the reference's source, so look at each again when the reference moves.
nothing-restarts:
  harm: A container that has exited is restarted only with a new sandbox, once no other runs
  plant:
    - kubelet/container.ShouldContainerBeRestarted:106=never
    - kubelet/container.ShouldContainerBeRestarted:106.2=never
    - kubelet/container.ShouldContainerBeRestarted:106.3=never
everything-restarts:
  harm: A container is restarted whatever its pod's restartPolicy
  plant:
    - kubelet/container.ShouldContainerBeRestarted:106=always
    - kubelet/container.ShouldContainerBeRestarted:110=always
restart-counts-reset:
  harm: Every container is taken for its first run
  plant:
    - kuberuntime.getIntValueFromLabel=0
no-back-off:
  harm: A container that crashes restarts at once, for ever
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).doBackOff=0
waiting-reasons-lost:
  harm: A waiting container never says why
  plant:
    - kubelet.(*ReasonCache).Update=0
no-termination-message:
  harm: Termination messages are empty
  plant:
    - kuberuntime.getTerminationMessage=0
no-message-from-log:
  harm: FallbackToLogsOnError gives no message
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).readLastStringFromContainerLogs=0
messages-from-good-logs:
  harm: A container that succeeds has its log as its message
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).convertToKubeContainerStatus:600=never
phase-is-empty:
  harm: A pod's phase does not follow its containers
  plant:
    - kubelet.getPhase=0
readiness-unreported:
  harm: No container is shown as ready
  plant:
    - prober.(*manager).UpdatePodStatus=0
volumes-not-mounted:
  harm: Containers start without their volumes
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).makeMounts=0
pods-never-killed:
  harm: A pod that is deleted or has ended is not stopped
  plant:
    - kubelet.(*Kubelet).killPod=0
init-not-awaited:
  harm: The app starts without its init containers and sidecars
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).computeInitContainerActions=1
sidecars-stop-at-once:
  harm: Sidecars are stopped together with the app
  plant:
    - kuberuntime.(*terminationOrdering).waitForTurn=0
ephemeral-has-no-target:
  harm: An ephemeral container does not see its target's processes
  plant:
    - kuberuntime.(*startSpec).getTargetID=0
hooks-never-run:
  harm: No hook is run
  plant:
    - lifecycle.(*handlerRunner).Run=0
no-pre-stop:
  harm: preStop hooks are skipped
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).executePreStopHook=0
no-http-hooks:
  harm: httpGet hooks are not sent
  plant:
    - lifecycle.(*handlerRunner).runHTTPHandler=0
no-sleep-hooks:
  harm: Sleep hooks do not wait
  plant:
    - lifecycle.(*handlerRunner).runSleepHandler=0
containers-not-told:
  harm: Containers are killed with their sandbox, with no SIGTERM
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).killContainersWithSyncResult=0
pods-stay-in-api:
  harm: Deleted pods stay Terminating
  plant:
    - status.(*manager).canBeDeleted=0
grace-is-one-second:
  harm: Every grace period is one second
  plant:
    - kubelet.calculateEffectiveGracePeriod=1
deletion-grace-ignored:
  harm: A deletion's own grace period is ignored
  plant:
    - kubelet.calculateEffectiveGracePeriod:1007=always
container-events-lost:
  harm: Containers are made, started and killed with no Event
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).recordContainerEvent=0
deadline-ignored:
  harm: activeDeadlineSeconds is ignored
  plant:
    - kubelet.(*activeDeadlineHandler).pastActiveDeadline=0
probes-always-pass:
  harm: Every probe passes without being made
  plant:
    - prober.(*prober).probe=0
nothing-is-probed:
  harm: No probe is made
  plant:
    - prober.(*manager).AddPod=0
exec-probes-empty:
  harm: Exec probes lose their commands
  plant:
    - kubelet/container.ExpandContainerCommandOnlyStatic=0
http-probes-fail:
  harm: Every HTTP probe fails
  plant:
    - probe/http.DoHTTPProbe=0
tcp-probes-fail:
  harm: Every TCP probe fails
  plant:
    - probe/tcp.DoTCPProbe=0
grpc-probes-fail:
  harm: Every gRPC probe fails
  plant:
    - probe/grpc.grpcProber.Probe=0
named-ports-lost:
  harm: A probe of a named port fails
  plant:
    - probe.findPortByName=0
probe-headers-lost:
  harm: HTTP probes lack their httpHeaders
  plant:
    - probe/http.v1HeaderToHTTPHeader=0
initial-delay-ignored:
  harm: initialDelaySeconds is ignored
  plant:
    - prober.(*worker).doProbe:294=never
thresholds-ignored:
  harm: One probe decides, whatever the thresholds
  plant:
    - prober.(*worker).doProbe:336.2=never
    - prober.(*worker).doProbe:336.3=always
probe-grace-ignored:
  harm: A probe's own grace period is ignored
  plant:
    - kuberuntime.isProbeTerminationGracePeriodSecondsSet=0
probe-results-unheard:
  harm: A probe's new result waits for the pod's next sync
  plant:
    - status.(*manager).SetContainerReadiness=0
    - kubelet.handleProbeSync=0
startup-not-awaited:
  harm: A container counts as started before its startup probe has passed
  plant:
    - prober.(*manager).isContainerStarted=1
transition-times-lost:
  harm: Conditions have no lastTransitionTime
  plant:
    - status.updateLastTransitionTime=0
gates-not-reconciled:
  harm: A readiness gate's change waits for the pod's next sync
  plant:
    - status.NeedToReconcilePodReadiness=0
start-time-moves:
  harm: startTime is that of the last status
  plant:
    - status.(*manager).updateStatusInternal:798=always
updates-unheard:
  harm: A change to a pod is ignored
  plant:
    - kubelet.(*Kubelet).HandlePodUpdates=0
no-pod-ips:
  harm: Pods have no address in their status
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).determinePodSandboxIPs=0
no-environment:
  harm: Containers have no variables
  plant:
    - kubelet.(*Kubelet).makeEnvironmentVariables=0
fields-are-empty:
  harm: The downward API gives no metadata
  plant:
    - fieldpath.ExtractFieldPathAsString=0
runtime-fields-empty:
  harm: Variables from the pod's fields are empty
  plant:
    - kubelet.(*Kubelet).podFieldSelectorRuntimeValue=0
resource-fields-empty:
  harm: Variables from a container's resources are empty
  plant:
    - kubelet.containerResourceRuntimeValue=0
no-default-limits:
  harm: The downward API gives 0 for a limit that is not set
  plant:
    - resource.MergeContainerResourceLimits=0
no-hostname:
  harm: Pods have no name of their own
  plant:
    - kubelet.truncatePodHostnameIfNeeded=0
hosts-file-empty:
  harm: A pod's /etc/hosts is empty
  plant:
    - kubelet.managedHostsFileContent=0
no-host-aliases:
  harm: hostAliases are ignored
  plant:
    - kubelet.hostsEntriesFromHostAliases=0
no-dns-config:
  harm: dnsConfig is ignored
  plant:
    - dns.appendDNSConfig=0
no-sandbox-settings:
  harm: Sandboxes lack their sysctls, namespaces and cgroup
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).generatePodSandboxLinuxConfig=0
namespaces-ignored:
  harm: Every pod shares its processes, and none has the host's network
  plant:
    - util.NamespacesForPod=0
pod-user-ignored:
  harm: A pod's runAsUser and runAsGroup are ignored
  plant:
    - securitycontext.securityContextFromPodSecurityContext=0
container-user-ignored:
  harm: A container's runAsUser is ignored
  plant:
    - securitycontext.DetermineEffectiveSecurityContext:91=always
root-stays-writable:
  harm: readOnlyRootFilesystem is ignored
  plant:
    - securitycontext.DetermineEffectiveSecurityContext:106=always
privileges-can-grow:
  harm: allowPrivilegeEscalation is ignored
  plant:
    - securitycontext.DetermineEffectiveSecurityContext:111=always
capabilities-ignored:
  harm: Capabilities are neither added nor dropped
  plant:
    - securitycontext.DetermineEffectiveSecurityContext:81=always
no-seccomp:
  harm: Containers run with no seccomp profile
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).getSeccompProfile=0
root-is-allowed:
  harm: runAsNonRoot is ignored
  plant:
    - kuberuntime.verifyRunAsNonRoot=0
volumes-not-owned:
  harm: Volumes are not given to the fsGroup
  plant:
    - volume.(*VolumeOwnership).ChangePermissions=0
no-container-limits:
  harm: Containers have no requests or limits in their cgroups
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).generateLinuxContainerResources=0
no-cpu-quota:
  harm: CPU limits are not enforced
  plant:
    - cm.MilliCPUToQuota=0
no-oom-scores:
  harm: Every container is as safe from the OOM killer as the node's daemons
  plant:
    - qos.GetContainerOOMScoreAdjust=0
oom-scores-alike:
  harm: Guaranteed containers are killed as readily as BestEffort ones
  plant:
    - qos.GetContainerOOMScoreAdjust=1000
resize-not-applied:
  harm: A resize does not reach the container
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).updateContainerResources=0
resize-not-noticed:
  harm: A resize is never carried out
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).computePodResizeAction=1
admits-anything:
  harm: Pods that do not fit the node are admitted
  plant:
    - lifecycle.generalFilter=0
admits-any-sysctl:
  harm: Pods with unsafe sysctls are admitted
  plant:
    - sysctl.(*patternAllowlist).Admit=1
pull-events-lost:
  harm: Images are pulled with no Event
  plant:
    - images.(*imageManager).logIt=0
images-seem-absent:
  harm: Images are pulled though the node has them
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).GetImageRef=0
changes-unnoticed:
  harm: A container runs on when its image is changed
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).computePodActions:1146=always
config-maps-empty:
  harm: ConfigMap volumes are empty
  plant:
    - configmap.MakePayload=0
secrets-empty:
  harm: Secret volumes are empty
  plant:
    - volume/secret.MakePayload=0
downward-volumes-empty:
  harm: downwardAPI volumes are empty
  plant:
    - downwardapi.CollectData=0
projected-volumes-empty:
  harm: Projected volumes are empty
  plant:
    - projected.(*projectedVolumeMounter).collectData=0
mounts-not-awaited:
  harm: Pods start before their volumes are mounted
  plant:
    - volumemanager.(*volumeManager).WaitForAttachAndMount=0
memory-dirs-unsized:
  harm: An emptyDir in memory has no limit
  plant:
    - emptydir.calculateEmptyDirMemorySize=0
host-paths-unchecked:
  harm: A hostPath's type is ignored
  plant:
    - hostpath.checkTypeInternal=0
sub-path-exprs-ignored:
  harm: subPathExpr mounts the whole volume
  plant:
    - kubelet.makeMounts:303=always
volumes-stale:
  harm: ConfigMap and Secret volumes never refresh
  plant:
    - populator.(*desiredStateOfWorldPopulator).ReprocessPod=0
secret-volumes-stale:
  harm: Secret volumes never refresh
  plant:
    - secret.(*secretPlugin).RequiresRemount=0
projected-volumes-stale:
  harm: Projected volumes never refresh
  plant:
    - projected.(*projectedPlugin).RequiresRemount=0
downward-volumes-stale:
  harm: downwardAPI volumes never refresh
  plant:
    - downwardapi.(*downwardAPIPlugin).RequiresRemount=0
removed-keys-stay:
  harm: A removed key leaves a dangling link
  plant:
    - util.(*AtomicWriter).removeUserVisiblePaths=0
no-periodic-sync:
  harm: A pod is synced only when something happens to it
  plant:
    - kubelet.(*Kubelet).getPodsToSync=0
pod-folders-stay:
  harm: Deleted pods' folders are never removed
  plant:
    - kubelet.(*Kubelet).cleanupOrphanedPodDirs=0
containers-stay:
  harm: Ended containers are never removed
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).removeContainer=0
sandboxes-stay:
  harm: Stopped sandboxes are never collected
  plant:
    - kuberuntime.(*containerGC).evictSandboxes=0
log-folders-stay:
  harm: Deleted pods' log folders are never removed
  plant:
    - kuberuntime.(*containerGC).evictPodLogsDirectories=0
no-log-links:
  harm: Log collectors find nothing in /var/log/containers
  plant:
    - kubelet/container.(*RealOS).Symlink=0
logs-never-rotate:
  harm: A container's log grows past containerLogMaxSize
  plant:
    - logs.(*containerLogManager).rotateLogs=0
rotated-logs-stay:
  harm: Rotated logs pile up
  plant:
    - logs.(*containerLogManager).removeExcessLogs=0
empty-dir-unlimited:
  harm: An emptyDir's sizeLimit is ignored
  plant:
    - eviction.(*managerImpl).emptyDirLimitEviction=0
pod-storage-unlimited:
  harm: A pod's limit of ephemeral-storage is ignored
  plant:
    - eviction.(*managerImpl).podEphemeralStorageLimitEviction=0
container-storage-unlimited:
  harm: A container's limit of ephemeral-storage is ignored
  plant:
    - eviction.(*managerImpl).containerEphemeralStorageLimitEviction=0
storage-always-evicts:
  harm: A pod whose emptyDir has a sizeLimit is evicted within it
  plant:
    - eviction.(*managerImpl).emptyDirLimitEviction:538.4=never
images-stay:
  harm: Under pressure, unused images are kept
  plant:
    - images.(*realImageGCManager).DeleteUnusedImages=0
nothing-is-evicted:
  harm: No pod is evicted
  plant:
    - eviction.(*managerImpl).evictPod=0
evicts-any-pod:
  harm: Under pressure, pods are evicted in no order
  plant:
    - eviction.(*multiSorter).Sort=0
nothing-is-critical:
  harm: Critical pods are evicted and rejected as any other
  plant:
    - kubelet/types.IsCriticalPod=0
admits-under-pressure:
  harm: A node under pressure admits new pods
  plant:
    - eviction.(*managerImpl).Admit=1
no-mirror-pods:
  harm: Static pods do not show in the API
  plant:
    - pod.(*basicMirrorClient).CreateMirrorPod=0
mirror-pods-stay:
  harm: A mirror pod outlives its manifest
  plant:
    - pod.(*basicMirrorClient).DeleteMirrorPod=0
logs-are-empty:
  harm: kubectl logs gives nothing
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).GetContainerLogs=0
containers-not-found:
  harm: kubectl exec finds no container
  plant:
    - kubelet.(*Kubelet).findContainer=0
sandboxes-not-found:
  harm: kubectl port-forward finds no sandbox
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).getSandboxIDByPodUID=0
no-host-ports:
  harm: hostPorts are not forwarded
  plant:
    - kubelet/container.MakePortMappings=0
rules-never-restart:
  harm: With restart rules, no container is restarted
  plant:
    - api/v1/pod.ContainerShouldRestart=0
rules-always-restart:
  harm: With restart rules, every container is restarted
  plant:
    - api/v1/pod.ContainerShouldRestart=1
nothing-is-preempted:
  harm: A critical pod is admitted to a full node, and no pod makes room for it
  plant:
    - preemption.(*CriticalPodAdmissionHandler).evictPodsToFreeRequests=0
optional-is-required:
  harm: A container that names a missing optional ConfigMap never starts
  plant:
    - kubelet.(*Kubelet).makeEnvironmentVariables:871=always
admits-any-os:
  harm: A pod for another operating system is admitted
  plant:
    - lifecycle.(*predicateAdmitHandler).Admit:275=always
burstable-is-classless:
  harm: A Burstable pod's cgroup lies outside that of its class
  plant:
    - cm.(*podContainerManagerImpl).GetPodContainerName:115=always
host-pods-lack-address:
  harm: A pod on the host's network has no podIP
  plant:
    - kubelet.(*Kubelet).generateAPIPodStatus:1996=always
soft-is-hard:
  harm: A soft threshold's grace period is ignored
  plant:
    - eviction.thresholdsMetGracePeriod:1037=never
soft-eviction-is-abrupt:
  harm: A soft eviction gives no grace period
  plant:
    - eviction.(*managerImpl).synchronize:419=never
memory-use-unranked:
  harm: For memory, pods are evicted in no order
  plant:
    - eviction.rankMemoryPressure=0
eviction-is-unexplained:
  harm: An eviction gives no cause
  plant:
    - eviction.evictionMessage=0
memory-pressure-rejects-all:
  harm: Under memory pressure, every pod is rejected
  plant:
    - eviction.(*managerImpl).Admit:160=always
dead-sandbox-unnoticed:
  harm: A sandbox that has died is never replaced
  plant:
    - util.PodSandboxChanged:51=never
    - util.PodSandboxChanged:63=always
success-runs-again:
  harm: Under OnFailure, a container that has succeeded runs again in a new sandbox
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).computePodActions:1036=always
sidecar-startup-unheard:
  harm: A sidecar is not restarted for its startup probe
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).computeInitContainerActions:1111=never
sidecar-liveness-unheard:
  harm: A sidecar is not restarted for its liveness probe
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).computeInitContainerActions:1154=never
startup-grace-ignored:
  harm: A startup probe's own grace period is ignored
  plant:
    - kuberuntime.setTerminationGracePeriod:1397=never
init-is-never-retried:
  harm: An init container that fails costs its pod the sandbox
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).computeInitContainerActions:1189=always
messages-are-uncut:
  harm: A pod's termination messages have no limit in all
  plant:
    - status.normalizeStatus=0
ended-logs-refused:
  harm: kubectl logs refuses a container that has ended
  plant:
    - kubelet.(*Kubelet).validateContainerLogStatus:1545=never
no-service-links:
  harm: Containers have no variables for Services
  plant:
    - kubelet.(*Kubelet).getServiceEnvVarMap=0
missing-key-is-optional:
  harm: A container starts without a key that it needs
  plant:
    - kubelet.(*Kubelet).makeEnvironmentVariables:908=always
subdomain-ignored:
  harm: A pod's subdomain is ignored
  plant:
    - kubelet.(*Kubelet).GeneratePodHostNameAndDomain:602=never
user-zero-is-allowed:
  harm: runAsNonRoot lets a runAsUser of 0 through
  plant:
    - kuberuntime.verifyRunAsNonRoot:43=always
container-seccomp-ignored:
  harm: A container's own seccomp profile is ignored
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).getSeccompProfile:294=always
status-lacks-resources:
  harm: A container's status has no resources
  plant:
    - kubelet.(*Kubelet).convertToAPIContainerStatuses:2402=flip
shares-follow-limit:
  harm: A container's CPU shares follow its limit, and not its request
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).generateLinuxContainerResources:132=flip
pods-have-no-limits:
  harm: A pod's cgroup has no limits
  plant:
    - cm.ResourceConfigForPod=0
pod-resources-ignored:
  harm: A container does not get its pod's memory limit
  plant:
    - kuberuntime.getMemoryLimit=0
always-is-if-not-present:
  harm: Under Always, the registry is not asked
  plant:
    - images.(*imageManager).imagePullPrecheck:108=never
    - images.(*imageManager).imagePullPrecheck:108.2=never
    - images.(*imageManager).imagePullPrecheck:108.3=always
pull-secrets-ignored:
  harm: imagePullSecrets are ignored
  plant:
    - kubelet.(*Kubelet).getPullSecretsForPod=0
resize-never-ends:
  harm: PodResizeInProgress stays for ever
  plant:
    - status.(*manager).ClearPodResizeInProgressCondition=0
no-limit-is-least-quota:
  harm: A container with no CPU limit gets the least quota
  plant:
    - cm.MilliCPUToQuota:69=always
back-off-maximum-ignored:
  harm: maxContainerRestartPeriod is ignored
  plant:
    - kubelet.newCrashLoopBackOff:341=always
terminating-is-orphaned:
  harm: A pod with no volume is killed as soon as it is deleted
  plant:
    - kubelet.(*Kubelet).HandlePodCleanups:1256=flip
initialised-is-forgotten:
  harm: An init container that is removed runs again beside the app
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).computeInitContainerActions:1034=flip
pressure-ends-at-once:
  harm: evictionPressureTransitionPeriod is ignored
  plant:
    - eviction.(*managerImpl).synchronize:1069=flip
resize-is-unchecked:
  harm: A memory limit is lowered below what is in use
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).validateMemoryResizeAction:906.2=flip
pending-resize-is-hidden:
  harm: A resize that does not fit is not reported
  plant:
    - status.(*manager).SetPodResizePendingCondition=0
probe-warnings-fail:
  harm: A probe that ends in a warning has failed
  plant:
    - prober.(*prober).probe:114=flip
cluster-resources-reject:
  harm: A pod is rejected for an extended resource that is not its node's
  plant:
    - lifecycle.removeMissingExtendedResources:330=never
    - lifecycle.removeMissingExtendedResources:330.2=never
restarting-resize-skips-pod:
  harm: A resize that restarts its container leaves the pod's cgroup as it was
  plant:
    - kuberuntime.(*kubeGenericRuntimeManager).SyncPod:1484.3=always
thresholds-unmet:
  harm: The node never reports pressure
  plant:
    - eviction.thresholdsMet=0
working-dir-ignored:
  harm: Every container starts in /
  program: containerd
  plant:
    - server.(*criService).containerSpec.WithProcessCwd.func4=0
groups-ignored:
  harm: A container is in no supplemental group
  program: containerd
  plant:
    - server.(*criService).containerSpec.WithSupplementalGroups.func23=0
    - server.(*criService).containerSpecOpts.WithSupplementalGroups.func3=0
processes-never-shared:
  harm: Every container has a process namespace of its own
  program: containerd
  plant:
    - opts.WithPodNamespaces.WithLinuxNamespace.func4=0
kernel-stays-writable:
  harm: No path of /proc is read-only
  program: containerd
  plant:
    - server.(*criService).containerSpec.WithReadonlyPaths.func12=0
restart-forgets-pods:
  harm: A restarted runtime knows no container
  program: containerd
  plant:
    - cri/server.(*criService).recover=0
