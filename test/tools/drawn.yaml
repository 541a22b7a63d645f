drawn-1:
  leftOut: "Only for a containerfs threshold, which the kubelet does not support"
  at: eviction/helpers.go:235
  plant:
    - kubelet/eviction.UpdateContainerFsThresholds:235.3=flip
drawn-2:
  harm: "A pod under Always ends when its containers have all exited"
  first: [always-restarts-success]
  at: kubelet_pods.go:1829
  plant:
    - kubelet.getPhase:1829.2=flip
drawn-3:
  leftOut: "Behind a feature gate that is off"
  at: images/image_gc_manager.go:565
  plant:
    - kubelet/images.(*realImageGCManager).imagesInEvictionOrder:565.1=flip
drawn-4:
  harm: "Sandboxes are not listed"
  first: [ended-pod-loses-sandbox, dead-sandbox-is-replaced]
  at: kuberuntime/kuberuntime_manager.go:443
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).GetPods:443.1=flip
drawn-5:
  leftOut: "A check of the compiler's"
  at: status/generate.go:141
  plant:
    - kubelet/status.GeneratePodReadyCondition:141.1=flip
drawn-6:
  leftOut: "Garbage collection removes that container too"
  at: kuberuntime/kuberuntime_container.go:941
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).pruneInitContainersBeforeStart:941.3=flip
drawn-7:
  harm: "No resize is made"
  first: [resize-sets-memory]
  at: kuberuntime/kuberuntime_manager.go:1484
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).SyncPod:1484.2=flip
drawn-8:
  leftOut: "Housekeeping stops those probes too"
  at: prober/prober_manager.go:174
  plant:
    - kubelet/prober.(*manager).RemovePod:174.1=flip
drawn-9:
  harm: "Disk eviction ignores usage"
  first: [eviction-follows-priority]
  at: eviction/helpers.go:788
  plant:
    - kubelet/eviction.disk.func1:788.1=flip
drawn-10:
  harm: "Garbage collection keeps a container's old runs"
  first: [old-runs-are-removed]
  at: kuberuntime/kuberuntime_gc.go:119
  plant:
    - kubelet/kuberuntime.(*containerGC).enforceMaxContainersPerEvictUnit:119.1=flip
drawn-11:
  harm: "The kubelet does not start"
  first: [deletion-ends-early]
  at: logs/container_log_manager.go:117
  plant:
    - kubelet/logs.NewContainerLogManager:117.1=flip
drawn-12:
  leftOut: "A check of the compiler's"
  at: images/image_gc_manager.go:388
  plant:
    - kubelet/images.(*realImageGCManager).GarbageCollect:388.1=flip
drawn-13:
  harm: "A running container's log link may be removed during a rotation"
  at: kuberuntime/legacy.go:61
  plant:
    - kubelet/kuberuntime.getContainerIDFromLegacyLogSymlink:61.1=flip
drawn-14:
  leftOut: "Only a log, a metric or the words of an error"
  at: kubelet_pods.go:1979
  plant:
    - kubelet.(*Kubelet).generateAPIPodStatus:1979.1=flip
drawn-15:
  harm: "No status is sent"
  first: [deletion-ends-early]
  at: status/status_manager.go:960
  plant:
    - kubelet/status.(*manager).syncBatch.func1:960.1=flip
drawn-16:
  harm: "A threshold of 100% is not taken as off"
  at: eviction/helpers.go:388
  plant:
    - kubelet/eviction.parseThresholdStatement:388.1=flip
drawn-17:
  harm: "A deleted pod's readiness probe stops"
  first: [deletion-ends-liveness]
  at: prober/worker.go:280
  plant:
    - kubelet/prober.(*worker).doProbe:280.3=flip
drawn-18:
  leftOut: "Only a log, a metric or the words of an error"
  at: prober/prober_manager.go:164
  plant:
    - kubelet/prober.newWorker:164.2=flip
drawn-19:
  harm: "No container is resized"
  first: [resize-sets-memory]
  at: kuberuntime/kuberuntime_manager.go:949
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).updatePodContainerResources:949.1=flip
drawn-20:
  leftOut: "The log has just been made, so it needs no rotation"
  at: logs/container_log_manager.go:252
  plant:
    - kubelet/logs.(*containerLogManager).processContainer:252.1=flip
drawn-21:
  harm: "Pod addresses have the wrong order on an IPv6 node"
  first: [status-has-pod-ip]
  at: kubelet_pods.go:2024
  plant:
    - kubelet.(*Kubelet).sortPodIPs:2024.1=flip
drawn-22:
  harm: "Disk may be reclaimed before allocatable memory"
  at: eviction/helpers.go:844
  plant:
    - kubelet/eviction.byEvictionPriority.Less:844.5=flip
drawn-23:
  harm: "Probe results are miscounted"
  first: [ready-takes-success-threshold, liveness-takes-failure-threshold]
  at: prober/worker.go:329
  plant:
    - kubelet/prober.(*worker).doProbe:329.1=flip
drawn-24:
  leftOut: "Only a log, a metric or the words of an error"
  at: kuberuntime/kuberuntime_manager.go:1446
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).SyncPod.func2:1446.2=flip
drawn-25:
  harm: "PodResizePending stays"
  first: [deferred-resize-is-made]
  at: status/status_manager.go:322
  plant:
    - kubelet/status.(*manager).ClearPodResizePendingCondition:322.1=flip
drawn-26:
  leftOut: "Only a log, a metric or the words of an error"
  at: logs/container_log_manager.go:207
  plant:
    - kubelet/logs.(*containerLogManager).rotateLogs:207.1=flip
drawn-27:
  leftOut: "The pod's next sync ends it too"
  at: pod_workers.go:878
  plant:
    - kubelet.(*podWorkers).UpdatePod:878.2=flip
drawn-28:
  harm: "A probe warning is a failure"
  first: [http-probe-stays-home]
  at: prober/prober.go:114
  plant:
    - kubelet/prober.(*prober).probe:114.3=flip
drawn-29:
  harm: "An image's user is unknown"
  first: [root-is-refused]
  at: kuberuntime/helpers.go:139
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).getImageUser:139.1=flip
drawn-30:
  leftOut: "Garbage collection removes those containers too"
  at: kuberuntime/kuberuntime_container.go:938
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).pruneInitContainersBeforeStart:938.1=flip
drawn-31:
  leftOut: "Behind a feature gate that is off"
  at: kubelet_pods.go:321
  plant:
    - kubelet.makeMounts:321.1=flip
drawn-32:
  harm: "Unused images are kept"
  first: [pressure-collects-images]
  at: images/image_gc_manager.go:478
  plant:
    - kubelet/images.(*realImageGCManager).freeSpace:478.2=flip
drawn-33:
  harm: "evictionMinimumReclaim is ignored"
  at: eviction/helpers.go:483
  plant:
    - kubelet/eviction.parseMinimumReclaims:483.1=flip
drawn-34:
  leftOut: "A check of the compiler's"
  at: eviction/threshold_notifier_linux.go:184
  plant:
    - kubelet/eviction.(*linuxCgroupNotifier).Stop.deferwrap1:184.3=flip
drawn-35:
  harm: "A status loses its memory request"
  first: [status-has-resources, resize-sets-memory]
  at: kubelet_pods.go:2179
  plant:
    - kubelet.(*Kubelet).convertToAPIContainerStatuses.func2:2179.1=flip
drawn-36:
  harm: "No readiness probe is made"
  first: [exec-probe-fails]
  at: prober/prober_manager.go:203
  plant:
    - kubelet/prober.(*manager).AddPod:203.1=flip
drawn-37:
  harm: "Preemption fails"
  first: [critical-pod-preempts]
  at: pod_workers.go:1677
  plant:
    - kubelet.NewMainKubelet.killPodNow.func24:1677.1=flip
drawn-38:
  harm: "MemoryPressure is not reported"
  first: [memory-pressure-rejects]
  at: eviction/helpers.go:1101
  plant:
    - kubelet/eviction.(*managerImpl).IsUnderMemoryPressure:1101.1=flip
drawn-39:
  leftOut: "A check of the compiler's"
  at: kuberuntime/instrumented_services.go:183
  plant:
    - kubelet/kuberuntime.instrumentedRuntimeService.RunPodSandbox.deferwrap1:183.3=flip
drawn-40:
  leftOut: "Only a log, a metric or the words of an error"
  at: pod_workers.go:1497
  plant:
    - kubelet.(*podWorkers).completeTerminated:1497.1=flip
drawn-41:
  harm: "An infeasible resize is mistaken"
  first: [infeasible-resize-waits, deferred-resize-is-made]
  at: status/status_manager.go:397
  plant:
    - kubelet/status.(*manager).IsPodResizeInfeasible:397.1=flip
drawn-42:
  harm: "CPU shares follow the limit"
  first: [cpu-request-gives-shares]
  at: kuberuntime/kuberuntime_container_linux.go:132
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).generateLinuxContainerResources:132.1=flip
drawn-43:
  leftOut: "Only the kubelet's undocumented /run"
  at: kubelet_pods.go:2501
  plant:
    - kubelet.(*Kubelet).RunInContainer:2501.1=flip
drawn-44:
  harm: "Probes give no Event"
  first: [exec-probe-fails]
  at: prober/prober.go:74
  plant:
    - kubelet/prober.(*prober).recordContainerEvent:74.1=flip
drawn-45:
  harm: "On cgroup v2, swap is not limited"
  first: [memory-limit-is-set]
  at: kuberuntime/kuberuntime_container_linux.go:501
  plant:
    - kubelet/kuberuntime.swapConfigurationHelper.configureSwap:501.1=flip
drawn-46:
  harm: "No termination message"
  first: [message-comes-from-file]
  at: kubelet_pods.go:659
  plant:
    - kubelet.(*Kubelet).GenerateRunContainerOptions:659.1=flip
drawn-47:
  leftOut: "The next test has the same result"
  at: images/image_manager.go:181
  plant:
    - kubelet/images.(*imageManager).EnsureImageExists:181.2=flip
drawn-48:
  harm: "Evicting a pod that has ended waits for a timeout"
  at: pod_workers.go:907
  plant:
    - kubelet.(*podWorkers).UpdatePod:907.1=flip
drawn-49:
  harm: "No container starts"
  first: [deletion-ends-early]
  at: kuberuntime/kuberuntime_manager.go:1398
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).SyncPod:1398.1=flip
drawn-50:
  harm: "Swap is not limited"
  first: [memory-limit-is-set]
  at: kuberuntime/kuberuntime_container_linux.go:206
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).configureContainerSwapResources:206.1=flip
drawn-51:
  harm: "A pod's CPU limit is mistaken"
  first: [pod-limit-holds-containers]
  at: kuberuntime/kuberuntime_container_linux.go:102
  plant:
    - kubelet/kuberuntime.getCPULimit:102.2=flip
drawn-52:
  leftOut: "It can only crash a kubelet with kernelMemcgNotification"
  at: eviction/memory_threshold_notifier_others.go:93
  plant:
    - kubelet/eviction.(*linuxMemoryThresholdNotifier).UpdateThreshold:93.1=flip
drawn-53:
  harm: "A probe warning is a failure"
  first: [http-probe-stays-home]
  at: prober/prober.go:114
  plant:
    - kubelet/prober.(*prober).probe:114.1=flip
drawn-54:
  harm: "Pulls give no Event"
  first: [missing-image-is-pulled]
  at: images/image_manager.go:127
  plant:
    - kubelet/images.(*imageManager).logIt:127.1=flip
drawn-55:
  leftOut: "A check of the compiler's"
  at: kuberuntime/kuberuntime_container.go:295
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).startContainer:295.1=flip
drawn-56:
  harm: "kubectl attach fails"
  first: [attach-reaches-process]
  at: kuberuntime/kuberuntime_container.go:1317
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).GetAttach:1317.1=flip
drawn-57:
  harm: "Pressure on nodefs reclaims the wrong things"
  first: [pressure-collects-images]
  at: eviction/helpers.go:1207
  plant:
    - kubelet/eviction.buildSignalToNodeReclaimFuncs:1207.1=flip
drawn-58:
  leftOut: "It can only crash a kubelet with kernelMemcgNotification"
  at: eviction/memory_threshold_notifier_others.go:51
  plant:
    - kubelet/eviction.NewMemoryThresholdNotifier:51.1=flip
drawn-59:
  harm: "Ready is turned round"
  first: [running-pod-has-conditions]
  at: status/generate.go:125
  plant:
    - kubelet/status.GeneratePodReadyCondition:125.1=flip
drawn-60:
  leftOut: "The next test has the same result"
  at: pod_workers.go:740
  plant:
    - kubelet.(*podWorkers).UpdatePod:740.1=flip
drawn-61:
  harm: "Ephemeral containers have no status"
  first: [ephemeral-sees-target]
  at: kubelet_pods.go:2087
  plant:
    - kubelet.(*Kubelet).convertStatusToAPIStatus:2087.1=flip
drawn-62:
  leftOut: "Only a log, a metric or the words of an error"
  at: status/status_manager.go:832
  plant:
    - kubelet/status.(*manager).updateStatusInternal:832.1=flip
drawn-63:
  leftOut: "No container runs at that point"
  at: kuberuntime/kuberuntime_container.go:997
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).computePodActions:997.11=flip
drawn-64:
  harm: "No pod is synced"
  first: [deletion-ends-early]
  at: pod_workers.go:762
  plant:
    - kubelet.(*podWorkers).UpdatePod:762.1=flip
drawn-65:
  harm: "A resize sets the wrong resource"
  first: [resize-sets-memory, resize-sets-cpu]
  at: kuberuntime/kuberuntime_manager.go:954
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).updatePodContainerResources:954.1=flip
drawn-66:
  harm: "The node's status lists no image"
  at: images/image_gc_manager.go:229
  plant:
    - kubelet/images.(*realImageGCManager).Start.func2:229.1=flip
drawn-67:
  leftOut: "Only a log, a metric or the words of an error"
  at: status/status_manager.go:1054
  plant:
    - kubelet/status.(*manager).syncPod:1054.1=flip
drawn-68:
  leftOut: "Behind a feature gate that is off"
  at: kuberuntime/kuberuntime_container.go:686
  plant:
    - kubelet/kuberuntime.toKubeContainerStatus:686.1=flip
drawn-69:
  harm: "Every failed pull blames the registry"
  first: [failed-pull-is-retried]
  at: images/image_manager.go:329
  plant:
    - kubelet/images.evalCRIPullErr:329.1=flip
drawn-70:
  harm: "CPU limits are not enforced"
  first: [cpu-limit-is-set]
  at: kuberuntime/kuberuntime_container_linux.go:307
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).calculateLinuxResources:307.1=flip
drawn-71:
  harm: "The kubelet does not start"
  first: [deletion-ends-early]
  at: kuberuntime/kuberuntime_manager.go:283
  plant:
    - kubelet/kuberuntime.NewKubeGenericRuntimeManager:283.3=flip
drawn-72:
  harm: "Containers' labels are not read"
  first: [message-path-is-used]
  at: kuberuntime/labels.go:229
  plant:
    - kubelet/kuberuntime.getStringValueFromLabel:229.1=flip
drawn-73:
  harm: "On a split image filesystem, eviction counts the wrong usage"
  at: eviction/helpers.go:1174
  plant:
    - kubelet/eviction.buildSignalToRankFunc:1174.2=flip
drawn-74:
  harm: "Others' conditions are dropped"
  first: [readiness-gate-is-heeded]
  at: status/status_manager.go:1217
  plant:
    - kubelet/status.mergePodStatus:1217.1=flip
drawn-75:
  leftOut: "A pod that never started does not hold the name"
  at: pod_workers.go:1110
  plant:
    - kubelet.(*podWorkers).cleanupUnstartedPod:1110.1=flip
drawn-76:
  leftOut: "A check of the compiler's"
  at: kuberuntime/instrumented_services.go:223
  plant:
    - kubelet/kuberuntime.instrumentedRuntimeService.ListPodSandbox.deferwrap1:223.3=flip
drawn-77:
  leftOut: "It decides only a line of the log"
  at: kuberuntime/helpers.go:172
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).computeInitContainerActions:172.3=flip
drawn-78:
  harm: "Every probe is an error"
  first: [exec-probe-passes]
  at: prober/prober.go:102
  plant:
    - kubelet/prober.(*prober).probe:102.1=flip
drawn-79:
  leftOut: "Only a log, a metric or the words of an error"
  at: kuberuntime/kuberuntime_sandbox.go:63
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).createPodSandbox:63.1=flip
drawn-80:
  leftOut: "A pod that is known only to the runtime does not hold the name"
  at: pod_workers.go:1471
  plant:
    - kubelet.(*podWorkers).completeTerminatingRuntimePod:1471.1=flip
drawn-81:
  harm: "Old images are kept, and young ones removed"
  first: [pressure-collects-images]
  at: images/image_gc_manager.go:486
  plant:
    - kubelet/images.(*realImageGCManager).freeSpace:486.1=flip
drawn-82:
  leftOut: "No container runs at that point"
  at: kuberuntime/kuberuntime_container.go:997
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).computePodActions:997.5=flip
drawn-83:
  harm: "A pod that housekeeping finds gone has a grace of 1 s"
  first: [forced-deletion-stops-pod, removed-manifest-stops]
  at: pod_workers.go:1639
  plant:
    - kubelet.(*podWorkers).removeTerminatedWorker:1639.1=flip
drawn-84:
  harm: "A Succeeded pod may lack the reason PodCompleted"
  first: [ended-pod-is-unready, deleted-pod-succeeds]
  at: status/generate.go:281
  plant:
    - kubelet/status.generateContainersReadyConditionForTerminalPhase:281.1=flip
drawn-85:
  harm: "No container is shown as running"
  first: [deletion-ends-early]
  at: kubelet_pods.go:2123
  plant:
    - kubelet.(*Kubelet).convertToAPIContainerStatuses:2123.1=flip
drawn-86:
  leftOut: "Behind a feature gate that is off"
  at: kubelet_pods.go:918
  plant:
    - kubelet.(*Kubelet).makeEnvironmentVariables:918.1=flip
drawn-87:
  harm: "imagefs.available is not watched"
  first: [pressure-rejects-pods]
  at: eviction/helpers.go:888
  plant:
    - kubelet/eviction.makeSignalObservations:888.1=flip
drawn-88:
  harm: "Containers are not stopped"
  first: [deletion-sends-sigterm]
  at: kuberuntime/kuberuntime_container.go:900
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).killContainersWithSyncResult:900.1=flip
drawn-89:
  leftOut: "An eviction always gives its own grace period"
  at: pod_workers.go:1679
  plant:
    - kubelet.NewMainKubelet.killPodNow.func21:1679.1=flip
drawn-90:
  harm: "Pods have no address"
  first: [status-has-pod-ip]
  at: kuberuntime/kuberuntime_manager.go:1753
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).GetPodStatus:1753.1=flip
drawn-91:
  leftOut: "Both keys are the same"
  at: images/image_gc_manager.go:521
  plant:
    - kubelet/images.(*realImageGCManager).freeImage:521.1=flip
drawn-92:
  harm: "imagefs.available is not watched"
  first: [pressure-rejects-pods]
  at: eviction/helpers.go:887
  plant:
    - kubelet/eviction.makeSignalObservations:887.1=flip
drawn-93:
  harm: "A status is built on a stale one"
  first: [kubelet-restart-keeps-status, deadline-fails-pod]
  at: kubelet_pods.go:1870
  plant:
    - kubelet.(*Kubelet).generateAPIPodStatus:1870.1=flip
drawn-94:
  leftOut: "Only a log, a metric or the words of an error"
  at: images/image_gc_manager.go:505
  plant:
    - kubelet/images.(*realImageGCManager).freeSpace:505.1=flip
drawn-95:
  harm: "The wrong container is marked ready"
  first: [ready-needs-every-container, exec-probe-passes]
  at: status/status_manager.go:531
  plant:
    - kubelet/status.(*manager).SetContainerReadiness:531.2=flip
drawn-96:
  leftOut: "Only a log, a metric or the words of an error"
  at: images/image_gc_manager.go:504
  plant:
    - kubelet/images.(*realImageGCManager).freeSpace:504.1=flip
drawn-97:
  leftOut: "Only a log, a metric or the words of an error"
  at: kuberuntime/kuberuntime_container.go:838
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).killContainer:838.1=flip
drawn-98:
  harm: "Ephemeral containers do not start"
  first: [ephemeral-sees-target]
  at: kuberuntime/kuberuntime_manager.go:1461
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).SyncPod:1461.1=flip
drawn-99:
  harm: "A resize of memory fails"
  first: [resize-sets-memory]
  at: kuberuntime/kuberuntime_manager.go:839
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).doPodResizeAction:839.1=flip
drawn-100:
  harm: "The kubelet does not start"
  first: [deletion-ends-early]
  at: kuberuntime/kuberuntime_manager.go:296
  plant:
    - kubelet/kuberuntime.NewKubeGenericRuntimeManager:296.2=flip
drawn-101:
  leftOut: "Behind a feature gate that is off"
  at: kuberuntime/kuberuntime_container_linux.go:188
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).generateLinuxContainerResources:188.1=flip
drawn-102:
  harm: "Preemption waits only 10 s for its victim"
  at: pod_workers.go:1679
  plant:
    - kubelet.NewMainKubelet.killPodNow.func24:1679.1=flip
drawn-103:
  harm: "Containers have no status"
  first: [deletion-ends-early]
  at: kuberuntime/kuberuntime_manager.go:1785
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).GetPodStatus:1785.1=flip
drawn-104:
  leftOut: "A check of the compiler's"
  at: kuberuntime/kuberuntime_manager.go:1320
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).SyncPod:1320.1=flip
drawn-105:
  harm: "kubectl port-forward fails"
  first: [port-is-forwarded]
  at: kuberuntime/kuberuntime_sandbox.go:375
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).GetPortForward:375.1=flip
drawn-106:
  harm: "Startup probes are not made"
  first: [startup-holds-other-probes]
  at: prober/worker.go:121
  plant:
    - kubelet/prober.newWorker:121.1=flip
drawn-107:
  leftOut: "Housekeeping stops those probes too"
  at: prober/worker.go:228
  plant:
    - kubelet/prober.(*worker).doProbe:228.5=flip
drawn-108:
  harm: "A start fails"
  first: [deletion-ends-early]
  at: kuberuntime/kuberuntime_container.go:254
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).startContainer:254.1=flip
drawn-109:
  harm: "No image is found"
  first: [deletion-ends-early]
  at: images/image_manager.go:177
  plant:
    - kubelet/images.(*imageManager).EnsureImageExists:177.1=flip
drawn-110:
  leftOut: "Only a log, a metric or the words of an error"
  at: logs/container_log_manager.go:374
  plant:
    - kubelet/logs.(*containerLogManager).compressLog:374.1=flip
drawn-111:
  harm: "An init container that has exited is mistaken"
  first: [init-runs-in-order]
  at: kuberuntime/kuberuntime_container.go:1180
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).computeInitContainerActions:1180.2=flip
drawn-112:
  harm: "Logs are not rotated"
  first: [log-is-rotated]
  at: logs/container_log_manager.go:229
  plant:
    - kubelet/logs.(*containerLogManager).processContainer:229.1=flip
drawn-113:
  harm: "gRPC probes are not made"
  first: [grpc-probe-passes]
  at: prober/prober.go:187
  plant:
    - kubelet/prober.(*prober).runProbe:187.1=flip
drawn-114:
  leftOut: "Only a log, a metric or the words of an error"
  at: kuberuntime/kuberuntime_manager.go:1446
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).SyncPod.func2:1446.1=flip
drawn-115:
  leftOut: "Behind a feature gate that is off"
  at: kubelet_pods.go:931
  plant:
    - kubelet.(*Kubelet).makeEnvironmentVariables:931.1=flip
drawn-116:
  harm: "Two static pods of one name may overlap"
  at: pod_workers.go:1110
  plant:
    - kubelet.(*podWorkers).cleanupUnstartedPod:1110.2=flip
drawn-117:
  harm: "Pull secrets are ignored"
  first: [pull-secret-is-used]
  at: kubelet_pods.go:1074
  plant:
    - kubelet.(*Kubelet).getPullSecretsForPod:1074.1=flip
drawn-118:
  harm: "Nothing is evicted for allocatable memory"
  at: eviction/helpers.go:173
  plant:
    - kubelet/eviction.ParseThresholdConfig:173.1=flip
drawn-119:
  leftOut: "Only a log, a metric or the words of an error"
  at: status/status_manager.go:283
  plant:
    - kubelet/status.(*manager).SetPodResizePendingCondition:283.1=flip
drawn-120:
  harm: "Nothing is evicted"
  first: [soft-eviction-waits]
  at: eviction/eviction_manager.go:291
  plant:
    - kubelet/eviction.(*managerImpl).synchronize:291.1=flip
drawn-121:
  harm: "FailedPreStopHook is turned round"
  first: [failed-pre-stop-goes-on]
  at: kuberuntime/kuberuntime_container.go:747
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).executePreStopHook.func1:747.1=flip
drawn-122:
  harm: "preStop hooks are skipped"
  first: [pre-stop-comes-first]
  at: kuberuntime/kuberuntime_container.go:850
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).killContainer:850.3=flip
drawn-123:
  harm: "Memory pressure rejects every pod"
  first: [memory-pressure-admits]
  at: eviction/eviction_manager.go:159
  plant:
    - kubelet/eviction.(*managerImpl).Admit:159.1=flip
drawn-124:
  harm: "/etc/hosts has the wrong names"
  first: [hosts-has-subdomain]
  at: kubelet_pods.go:517
  plant:
    - kubelet.managedHostsFileContent:517.1=flip
drawn-125:
  harm: "A rotation is undone"
  first: [log-is-rotated, rotated-logs-are-few]
  at: logs/container_log_manager.go:419
  plant:
    - kubelet/logs.(*containerLogManager).rotateLatestLog:419.1=flip
drawn-126:
  harm: "postStart hooks are skipped"
  first: [post-start-asks-by-http]
  at: kuberuntime/kuberuntime_container.go:319
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).startContainer:319.1=flip
drawn-127:
  harm: "Only critical pods are evicted"
  first: [evicted-pod-has-failed]
  at: eviction/eviction_manager.go:609
  plant:
    - kubelet/eviction.(*managerImpl).evictPod:609.1=flip
drawn-128:
  harm: "privileged is ignored"
  first: [deletion-ends-early]
  at: kuberuntime/security_context.go:113
  plant:
    - kubelet/kuberuntime.convertToRuntimeSecurityContext:113.1=flip
drawn-129:
  harm: "The wrong logs are removed"
  first: [rotated-logs-are-few]
  at: logs/container_log_manager.go:361
  plant:
    - kubelet/logs.(*containerLogManager).removeExcessLogs:361.1=flip
drawn-130:
  leftOut: "Only a log, a metric or the words of an error"
  at: eviction/helpers.go:973
  plant:
    - kubelet/eviction.debugLogObservations:973.1=flip
