drawn-1:
  leftOut: "Only for a containerfs threshold, which the kubelet does not support"
  at: eviction/helpers.go:306
  plant:
    - kubelet/eviction.UpdateContainerFsThresholds:306.2=flip
drawn-2:
  leftOut: "Nothing reads the value afterwards"
  at: kuberuntime/kuberuntime_manager.go:988
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).updatePodContainerResources:988.3=flip
drawn-3:
  harm: "A new sandbox is taken to have failed, and its containers wait for the next sync"
  at: kuberuntime/kuberuntime_manager.go:1329
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).SyncPod:1329.1=flip
drawn-4:
  harm: "No pull secret is used"
  at: kubelet_pods.go:1075
  plant:
    - kubelet.(*Kubelet).getPullSecretsForPod:1075.1=flip
drawn-5:
  leftOut: "A threshold of 0% is never reached"
  at: eviction/helpers.go:388
  plant:
    - kubelet/eviction.parseThresholdStatement:388.1=flip
drawn-6:
  harm: "The kubelet crashes at a pod's update"
  at: pod_workers.go:935
  plant:
    - kubelet.(*podWorkers).UpdatePod:935.1=flip
drawn-7:
  leftOut: "The pod's own sync sees the phase too"
  at: pod_workers.go:878
  plant:
    - kubelet.(*podWorkers).UpdatePod:878.6=flip
drawn-8:
  harm: "The kubelet does not start"
  at: kuberuntime/kuberuntime_manager.go:276
  plant:
    - kubelet/kuberuntime.NewKubeGenericRuntimeManager:276.1=flip
drawn-9:
  harm: "No HTTP probe is sent"
  at: prober/prober.go:159
  plant:
    - kubelet/prober.(*prober).runProbe:159.1=flip
drawn-10:
  harm: "A failed pod's Ready condition lacks its reason"
  at: status/generate.go:295
  plant:
    - kubelet/status.generatePodReadyConditionForTerminalPhase:295.3=flip
drawn-11:
  harm: "No container is removed"
  at: kuberuntime/kuberuntime_container.go:1365
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).removeContainerLog:1365.1=flip
drawn-12:
  harm: "A variable from valueFrom is empty"
  at: kubelet_pods.go:842
  plant:
    - kubelet.(*Kubelet).makeEnvironmentVariables:842.1=flip
drawn-13:
  harm: "No log is rotated"
  at: logs/container_log_manager.go:197
  plant:
    - kubelet/logs.(*containerLogManager).rotateLogs:197.1=flip
drawn-14:
  leftOut: "Behind a feature gate that is off"
  at: images/image_gc_manager.go:336
  plant:
    - kubelet/images.(*realImageGCManager).handleImageVolumes:336.2=flip
drawn-15:
  leftOut: "In the mutex's own code"
  at: pod_workers.go:722
  plant:
    - kubelet.(*podWorkers).IsPodForMirrorPodTerminatingByFullName.deferwrap1:722.2=flip
drawn-16:
  harm: "Images in use are collected, and unused ones stay"
  at: images/image_gc_manager.go:616
  plant:
    - kubelet/images.(*realImageGCManager).imagesInEvictionOrder:616.1=flip
drawn-17:
  leftOut: "A threshold is listed twice"
  at: eviction/helpers.go:1122
  plant:
    - kubelet/eviction.hasThreshold:1122.6=flip
drawn-18:
  harm: "The log becomes the termination message of a success, and not of a failure"
  at: kuberuntime/kuberuntime_container.go:600
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).convertToKubeContainerStatus:600.1=flip
drawn-19:
  leftOut: "Only what the runtime is told for its information"
  at: kuberuntime/helpers.go:357
  plant:
    - kubelet/kuberuntime.mergeResourceConfig:357.1=flip
drawn-20:
  harm: "A pod is Ready only while a container is not"
  at: status/generate.go:98
  plant:
    - kubelet/status.GenerateContainersReadyCondition:98.1=flip
drawn-21:
  harm: "No termination message is kept"
  at: kubelet_pods.go:661
  plant:
    - kubelet.(*Kubelet).GenerateRunContainerOptions:661.1=flip
drawn-22:
  leftOut: "Only which stopped sandboxes go under disk pressure"
  at: kuberuntime/kuberuntime_gc.go:315
  plant:
    - kubelet/kuberuntime.(*containerGC).evictSandboxes:315.3=flip
drawn-23:
  leftOut: "The worker notes an eviction elsewhere"
  at: pod_workers.go:468
  plant:
    - kubelet.(*podSyncStatus).mergeLastUpdate:468.1=flip
drawn-24:
  harm: "No container starts"
  at: kuberuntime/kuberuntime_manager.go:1414
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).SyncPod.func2:1414.1=flip
drawn-25:
  leftOut: "It only asks for more statuses"
  at: images/image_gc_manager.go:325
  plant:
    - kubelet/images.(*realImageGCManager).handleImageVolumes:325.1=flip
drawn-26:
  harm: "A succeeded pod's ContainersReady condition lacks its reason"
  at: status/generate.go:84
  plant:
    - kubelet/status.GenerateContainersReadyCondition:84.4=flip
drawn-27:
  leftOut: "Only the size in an Event"
  at: images/puller.go:115
  plant:
    - kubelet/images.(*serialImagePuller).processImagePullRequests:115.2=flip
drawn-28:
  harm: "A container that has vanished is shown as being created"
  at: kubelet_pods.go:2350
  plant:
    - kubelet.(*Kubelet).convertToAPIContainerStatuses:2350.2=flip
drawn-29:
  harm: "No port is forwarded"
  at: kubelet_pods.go:2549
  plant:
    - kubelet.(*Kubelet).GetPortForward:2549.1=flip
drawn-30:
  harm: "A phase loses its reason and message"
  at: kubelet_pods.go:1892
  plant:
    - kubelet.(*Kubelet).generateAPIPodStatus:1892.1=flip
drawn-31:
  harm: "The kubelet crashes as it lists images"
  at: images/image_gc_manager.go:291
  plant:
    - kubelet/images.(*realImageGCManager).detectImages:291.1=flip
drawn-32:
  harm: "A resize restarts the container"
  at: kuberuntime/kuberuntime_manager.go:686
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).computePodResizeAction:686.1=flip
drawn-33:
  harm: "No preStop hook runs"
  at: kuberuntime/kuberuntime_container.go:850
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).killContainer:850.3=flip
drawn-34:
  harm: "No container is listed"
  at: kuberuntime/helpers.go:97
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).toKubeContainer:97.1=flip
drawn-35:
  leftOut: "Only the precision of times in a status"
  at: status/status_manager.go:1191
  plant:
    - kubelet/status.normalizeStatus:1191.3=flip
drawn-36:
  harm: "A pod that has stopped is never cleaned up"
  at: pod_workers.go:1337
  plant:
    - kubelet.(*podWorkers).podWorkerLoop:1337.1=flip
drawn-37:
  harm: "A sidecar's readiness is set on another init container"
  at: status/status_manager.go:537
  plant:
    - kubelet/status.(*manager).SetContainerReadiness:537.4=flip
drawn-38:
  leftOut: "Only for a containerfs threshold, which the kubelet does not support"
  at: eviction/helpers.go:332
  plant:
    - kubelet/eviction.UpdateContainerFsThresholds:332.1=flip
drawn-39:
  leftOut: "Only what the runtime is told for its information"
  at: kuberuntime/kuberuntime_sandbox_linux.go:59
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).calculateSandboxResources:59.1=flip
drawn-40:
  harm: "No pod is synced"
  at: pod_workers.go:1139
  plant:
    - kubelet.(*podWorkers).startPodSync:1139.1=flip
drawn-41:
  leftOut: "The pod is Pending for its waiting containers too"
  at: kubelet_pods.go:1789
  plant:
    - kubelet.getPhase:1789.1=flip
drawn-42:
  harm: "Memory pressure goes unseen"
  at: eviction/helpers.go:855
  plant:
    - kubelet/eviction.makeSignalObservations:855.1=flip
drawn-43:
  harm: "With parallel pulls, the kubelet crashes or ignores their limit"
  at: images/puller.go:49
  plant:
    - kubelet/images.NewImageManager:49.1=flip
drawn-44:
  harm: "No container is made"
  at: kuberuntime/kuberuntime_container.go:391
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).generateContainerConfig:391.1=flip
drawn-45:
  harm: "A recursive read-only mount is refused"
  at: kubelet_pods.go:2615
  plant:
    - kubelet.runtimeHandlerSupportsRecursiveReadOnlyMounts:2615.1=flip
drawn-46:
  leftOut: "Only the words of an eviction's message"
  at: eviction/helpers.go:1252
  plant:
    - kubelet/eviction.evictionMessage:1252.1=flip
drawn-47:
  harm: "A container that has been made is not started"
  at: kuberuntime/kuberuntime_container.go:277
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).startContainer:277.1=flip
drawn-48:
  harm: "The kubelet does not start"
  at: kuberuntime/kuberuntime_manager.go:283
  plant:
    - kubelet/kuberuntime.NewKubeGenericRuntimeManager:283.3=flip
drawn-49:
  harm: "A resize is made again and again"
  at: kuberuntime/kuberuntime_container.go:416
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).updateContainerResources:416.1=flip
drawn-50:
  harm: "A resize fails"
  at: kuberuntime/kuberuntime_container.go:427
  plant:
    - kubelet/kuberuntime.(*kubeGenericRuntimeManager).updatePodSandboxResources:427.1=flip
