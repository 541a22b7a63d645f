# What is known of the catalogue's bugs beyond their specs. npm run docs writes it into catalogue.md. The texts are Markdown.

# By spec, the bugs of which no report was found.
unreported:
  dead-sandbox-keeps-shm:
    foundBy: a search
    where: "`stopPodSandbox`, in containerd's `internal/cri/server/sandbox_stop.go`, skips the controller's `Stop` for a sandbox that
      is not ready. From 2.0 that is what calls `cleanupSandboxFiles`, so it is a regression from 1.7, though against no promise."
    nearest: containerd/cri#77, which made `StopPodSandbox` unmount it. containerd/containerd#10421 is about the shim.
  failed-stop-kills-container:
    foundBy: a search
    where: "`killPodWithSyncResult`, in `kuberuntime_manager.go`, calls `StopPodSandbox` whatever became of the containers."
    nearest: kubernetes/kubernetes#31219 and containerd/cri#1098, which each fixed one cause of a grace period cut short.
  failed-stop-stalls-sidecar:
    foundBy: a search
    where: "`killContainer`, in `kuberuntime_container.go`, returns on an error before it calls `containerTerminated`, for which the
      sidecar waits."
    nearest: kubernetes/kubernetes#125880, where a sidecar waited for one that had never started.
  down-sidecar-breaks-order:
    foundBy: reading the source
    where: "`newTerminationOrdering`, in `kuberuntime_termination_order.go`, has a sidecar wait for the next one alone, and counts
      that as ended if it does not run."
    nearest: kubernetes/kubernetes#125880. Until its fix, the sidecar waited for the whole grace period.
  run-once-ignores-probe-grace:
    foundBy: reading the source
    where: "`computePodActions`, in `kuberuntime_manager.go`, sets `KillPod` when no container is to stay. `SyncPod` then passes over
      `ContainersToKill`, which has the reason."
    nearest: kubernetes/kubernetes#119377, which is open. Its pod has restartPolicy Always, and so takes the path that this spec's
      control passes on.
  crash-keeps-probe-count:
    foundBy: reading the source
    where: "`doProbe`, in `pkg/kubelet/prober/worker.go`, keeps `resultRun` when it sees a new container id."
    nearest: kubernetes/kubernetes#53530, whose fix resets the count only after the probe itself has failed the container.
  restart-loses-exit-code:
    foundBy: a search
    where: "`loadShim`, in containerd's `core/runtime/v2/shim_load.go`, deletes a task for which `Pids` gives nothing. That is so of one
      that has exited, too."
    nearest: containerd/containerd#6866, which added that clean-up for the shims that a crash leaks.
  restart-loses-last-run:
    foundBy: the lifecycle suite
    where: "`evictableContainers`, in `kuberuntime_gc.go`, spares only running containers. So a created one takes the one place that is
      kept for each name."
    nearest: kubernetes/kubernetes#106714, which says that the last exited container is kept for its log.
  restart-skips-sidecar-probe:
    foundBy: a search
    where: "`doProbe`, in `pkg/kubelet/prober/worker.go`, notes a pass for a sidecar whose status says `started`. A restarted kubelet
      has made that status with no worker, as in `restart-readies-unprobed`."
    nearest: kubernetes/kubernetes#137146, which added those lines. The first release with them is inferred from the date of its backport, kubernetes/kubernetes#137885.
  deadline-readies-unready:
    foundBy: a search
    where: "`doProbe` ends its worker once the phase is Failed. `UpdatePodStatus`, in `prober_manager.go`, then finds no worker, and
      takes the container to be ready."
    nearest: kubernetes/kubernetes#124648, which is open. There the same early end leaves a ready pod ready.
  removal-rewrites-phase:
    foundBy: a search
    where: "`SyncTerminatedPod` makes the status anew from what is left of the pod. `generateAPIPodStatus`, in `kubelet_pods.go`, keeps
      the last terminal phase only if the new one is not terminal."
    nearest: kubernetes/kubernetes#58711, where the only container was removed too early.
  new-sandbox-ignores-policy:
    foundBy: reading the source
    where: "`computePodActions`, in `kuberuntime_manager.go`, has a branch of its own for a new sandbox. That branch does not call
      `ShouldContainerBeRestarted`."
    nearest: kubernetes/kubernetes#141948, which is open. It changes that branch for a container that was made and never started.
  lost-sandbox-reruns-pod:
    foundBy: a search
    where: "`computePodActions`, in `kuberuntime_manager.go`, refuses such a pod a new sandbox only if `attempt != 0`.
      `PodSandboxChanged` gives attempt 0 when it finds no sandbox, whatever containers there are."
    nearest: kubernetes/kubernetes#83705, which saw such a pod run again after its node went down, and gives another cause.
  evicted-pod-changes-phase:
    foundBy: a search
    where: "`syncPod`, in `status_manager.go`, asks whether containers may still run only after it has read the pod from the API. By
      then the status that it sends can be older than that answer."
    nearest: kubernetes/kubernetes#141483 and kubernetes/kubernetes#137992, which are open. There an evicted pod is Succeeded or
      Failed, and not one after the other.
  late-probe-readies-dead:
    foundBy: a search
    where: "`SetContainerReadiness`, in `status_manager.go`, finds the container's status by its id, and sets `ready` whatever its state is."
    nearest: kubernetes/kubernetes#135248, which is open. There a container with no readiness probe is Ready for a moment, as its
      startup probe kills it.
  left-cgroups-stall-start:
    foundBy: a search
    where: "cAdvisor's `newContainerdContainerHandler` waits 3.1 s for the task of each such cgroup, in turn, and then again. The kubelet's
      `updateRuntimeUp` starts cAdvisor before it lets any pod sync. The search left those cgroups by killing the kubelet during
      `runc create`, which is a race, so the spec makes them itself."
    nearest: google/cadvisor#1894, which added the wait. containerd/containerd#11087, which is open, has another way to leave a cgroup.
  pruned-init-waits-again:
    foundBy: a search
    where: "`convertToAPIContainerStatuses`, in `kubelet_pods.go`, keeps an init container's last status only if none of that name is
      left. `pruneInitContainersBeforeStart` passes over one that was never started."
    nearest: kubernetes/kubernetes#29972, where the only such container was removed. kubernetes/kubernetes#51644 fixed that.

# What explains a spec's cells in grid.json.
notes:
  - specs: [pruned-init-waits-again]
    label: Regression
    says: It passes on 1.23.5, and fails on 1.23.6. The bug came with the fix for `unstarted-pod-succeeds`, which shows a created
      container as waiting. The spec has not run on 1.35 or 1.36.
  - specs: [pruned-init-waits-again]
    label: Fails for another bug on 1.18, 1.20, 1.29, 1.30
    says: On 1.18.8 and 1.20.3 the pruned container runs again, as in `init-reruns-after-prune`, and the deleted pod stays past the
      deadline of `converges`. On 1.29.4 and 1.30.3 the pod never starts, as in `init-stuck-created`.
  - specs: [cancelled-start-leaks-shim]
    label: The upstream report
    says: It is open, and older than containerd 2.0. There the making of a task times out, where here it is cancelled. Both end in
      the same clean-up, in `task_manager.go`. 1.6.20 and 1.7.24 pass, and why they do has not been traced.
  - specs: [late-probe-readies-dead, left-cgroups-stall-start]
    label: On 1.35 and 1.36
    says: The spec has not run there. The source of 1.36 has the same lines.
  - specs: [reinit-runs-early]
    label: The upstream report
    says: It is closed. Its fix mended the phase beside a sidecar that runs, which `reinit-with-sidecar` checks. `getPhase`, in
      `kubelet_pods.go`, still passes over one that has exited.
  - specs: [readiness-while-terminating, mirror-pod-vanishes-early]
    label: Fails for another bug on 1.22 to 1.25
    says: A pod with a long preStop hook can show the bug of `prestop-doubles-grace`, which breaks `grace-is-kept`.
  - specs: [pause-image-gc, negative-eviction-grace, evicted-status-unknown]
    label: Fails for another bug on 1.22
    says: The evicted pod is Failed and Ready at once, as in `failed-pod-stays-ready`. That breaks `ready-is-earned`.
  - specs: [exec-probe-ends-at-deletion]
    label: Fails for another bug on 1.22 and 1.23
    says: The kubelet stops a pod's probes when it is deleted, as in `readiness-while-terminating`.
  - specs: [restart-inherits-started]
    label: Known for another bug on 1.22 and 1.23
    says: The restarted kubelet shows the bug of `restart-readies-unprobed`, which breaks `ready-is-earned`.
  - specs: [restart-skips-sidecar-probe]
    label: Known for another bug up to 1.34
    says: The app waits. But the restarted kubelet shows the bug of `restart-readies-unprobed`, which breaks `ready-is-earned`.
  - specs: [deadline-readies-unready]
    label: Fails for another bug up to 1.22
    says: The kubelet shows the pod as Failed before it stops its container, which breaks `phase-moves-forward`.
  - specs: [static-pod-stays-ready]
    label: Also breaks an invariant on 1.18
    says: The mirror pod leaves the API while its container runs, as in `mirror-pod-vanishes-early`.
  - specs: [restart-loses-last-run]
    label: Passes for another reason on 1.20
    says: That kubelet removes a deleted pod's sandbox at once, which the spec takes for a garbage collection.
  - specs: [restart-readies-unprobed]
    label: Also breaks an invariant on 1.24 and 1.25
    says: A restarted kubelet never probes a pod that is being deleted, and goes on showing it as ready. That breaks `probes-are-heeded`.
  - specs: [init-stuck-created, second-init-skipped]
    label: Also breaks an invariant up to 1.21
    says: A deleted pod with a container that was made and never started stays in the API past the deadline of `converges`.
  - specs: [failed-pod-stays-ready, restart-rejects-running-pod]
    label: Also breaks an invariant up to 1.21
    says: The kubelet shows a pod as Failed before it stops its containers, which breaks `phase-moves-forward`.
  - specs: [force-deleted-pod-survives]
    label: Fails for another bug up to 1.21
    says: A mirror pod leaves the API while its container runs, as in `mirror-pod-vanishes-early`. That breaks `gone-means-stopped`.
  - specs: [static-pod-stuck-init]
    label: Fails for another bug up to 1.20
    says: An init container runs again, as in `init-reruns-after-prune`. That breaks `one-instance`.
  - specs: [static-pod-readd]
    label: Also breaks an invariant on 1.17
    says: In some runs the kubelet stops the sandbox within its container's grace period, which breaks `grace-is-kept`.
  - specs: [dead-sandbox-keeps-shm]
    label: What it costs
    says: A pod with a limit of 90 MiB wrote 56 MiB to `/dev/shm` at each start, and its shim was killed. On containerd 1.7.24 it
      restarted once. On 2.1.9 it was OOMKilled, and had not recovered two minutes later.
  - specs: [unstarted-pod-succeeds]
    label: Fails for another bug on 1.17
    says: Only `no-exit-invented` fails. In a deleted pod's last status, the kubelet gives exit code 0 to any container whose state is
      unknown. kubernetes/kubernetes#88440 changed that to 137.
  - specs: [prune-during-termination]
    label: Fails for another bug on 1.20.1
    says: In some runs, a pod hits the bug of `slow-deletion`, and waits for garbage collection.
  - specs:
      [
        terminal-pod-holds-resources,
        static-pod-api-outage,
        static-pod-readd,
        static-pod-stuck-init,
        reinit-reports-running,
        pod-ip-flickers
      ]
    label: Fails for another bug on 1.17 to 1.20
    says: In some runs, only `nothing-left-behind` fails. The kubelet creates a sandbox for a pod that it is removing. The pod
      disappears from the API, and that sandbox keeps running.
  - specs: [second-init-skipped]
    label: Fails for another bug on 1.17, 1.18, 1.21
    says: In some runs, `node-still-removes-pods` fails too. The pod is deleted while its container is being started. The kubelet
      stops that container only at its next periodic sync, over a minute later.
  - specs: [failed-publish-blocks-deletion]
    label: Fails for another bug on 1.17 to 1.25
    says: The deleted pod's worker goes on waiting for the volume, as in `missing-volume-blocks-deletion`.
  - specs: [file-subpath-leaks-folder]
    label: Fails for another bug on 1.17 to 1.20
    says: The kubelet does not try to remove an orphaned pod's subPath at all. It logs "volume subpaths are still present on disk".
  - specs: [binary-secret-env, signed-url-in-events, restart-rejects-running-pod]
    label: Fails for another bug on 1.17 to 1.22
    says: "In some runs, `nothing-left-behind` fails beside the known check: the deleted pod's sandbox keeps its address."
  - specs: [shutdown-admits-pods]
    label: Fails for another bug on 1.21.0
    says: Only `terminal-phase-stays` fails. A pod that the shutdown stopped goes from Failed to Running, and starts again.
  - specs: [static-pod-stuck-init]
    label: Passes for another reason on releases before 1.21
    says: "Because of another bug, `init-reruns-after-prune`: the kubelet runs the pruned init container again."
  - specs: [driver-registration-not-retried]
    label: Passes for another reason on 1.17
    says: That kubelet calls `NodeGetInfo` again after a second.
  - specs: [reboot-leaks-csi-folder]
    label: Passes for another reason on 1.21
    says: The kubelet gives up on the volume, so the signature shows. But its clean-up of orphaned pods then removes the folder anyway.
  - specs: [shutdown-skips-unmount]
    label: Passes for another reason on 1.21, 1.22
    says: The kubelet waits out the ordinary pods' whole share of the shutdown before it stops the critical ones.
  - specs: [binary-secret-env]
    label: Passes for another reason on 1.23 to 1.33
    says: It has two causes. Up to 1.22 containerd refuses the value, which comes through the older `v1alpha2` CRI. The spec's own bug
      came with 1.34.
  - specs: [lost-secret-blocks-deletion]
    label: Passes for another reason on 1.22 to 1.25
    says: It fails there in some runs and passes in others. When it fails, the new kubelet tries to mount the volume of the pod that
      it is stopping. The spec cannot make that race certain.
  - specs: [down-sidecar-breaks-order]
    label: Passes for another reason on 1.29, 1.30
    says: "Because of another bug, `sidecar-misses-sigterm`: the first sidecar waits for the one that is down until the grace period
      ends."
  - specs: [restart-readies-unprobed]
    label: A race before 1.25
    says: There it may show in only one of the spec's four pods, or in none.
  - specs: [prune-during-termination]
    label: Passes on every kubelet of the grid
    says: The bug needs Docker.
  - specs: [pause-image-gc]
    label: Passes on every kubelet of the grid
    says: The bug needs a containerd older than 1.7.24.
  - specs: [poststart-blocks-deletion, pull-blocks-deletion]
    label: Regression
    says: It passes on 1.21, and fails on 1.22.
  - specs: [restart-rewrites-phase, hard-eviction-waits, prestop-doubles-grace, force-deleted-pod-survives, static-pod-api-outage]
    label: Regression
    says: It passes on 1.21, and fails on 1.22.
  - specs: [static-pod-stuck-init]
    label: Regression
    says: It passes on 1.20, and fails on 1.21. The bug came with the fix for `init-reruns-after-prune`.
  - specs: [restart-readies-unprobed]
    label: Regression
    says: It passes on 1.20, and fails on 1.21.
  - specs: [down-sidecar-breaks-order]
    label: Regression
    says: It passes on 1.30, and fails on 1.31.
  - specs: [orphaned-sandbox-restart]
    label: Regression
    says: It passes on 1.17, and fails on 1.18.
  - specs: [second-init-skipped]
    label: Regression
    says: The check `reruns-despite-created-app` passes on 1.32, and fails on 1.33. It also fails on 1.29 and 1.30.
  - specs: [static-pod-overlap]
    label: Regression
    says: It passes on 1.21, and fails on 1.22. It was fixed in 1.20.3, and again in 1.23.5.
  - specs: [failed-pod-stays-ready, missing-volume-blocks-deletion, shutdown-leaves-running]
    label: Regression
    says: It passes on 1.21, and fails on 1.22.
  - specs: [failed-unstage-skips-stage]
    label: Regression
    says: It passes on 1.18, and fails on 1.20.
  - specs: [old-plugin-cuts-off-new, reboot-skips-stage]
    label: Regression
    says: It passes on 1.24, and fails on 1.25.
  - specs: [restart-kills-device-pod]
    label: Regression
    says: It passes on 1.25, and fails on 1.29. `device-pod-starts-unprepared` passes from the same release.
  - specs: [restart-silences-status]
    label: Regression
    says: It passes on 1.31, and fails on 1.32.
  - specs: [second-init-skipped, run-once-loses-sandbox, shortened-grace-ignored, failed-stop-kills-container, poststart-never-runs]
    label: Age
    says: At least one of its cases fails as far back as 1.17.
  - specs: [binary-secret-env, env-dollar-non-ascii, stale-labels-reject-pod, claim-named-twice]
    label: On 1.35.6 (pass) and 1.36.3 (pass), with containerd 2.3.4
    says: The kubelet is fixed.
  - specs: [restart-flips-ready]
    label: On 1.35.6 (pass) and 1.36.3 (pass), with containerd 2.3.4
    says: The fix, kubernetes/kubernetes#134746, covers only containers that started at least 10 s before the kubelet. So the spec
      lets its pods age.
  - specs: [driver-registration-not-retried, failed-publish-blocks-deletion, static-pod-stuck-init]
    label: On 1.35.6 (known) and 1.36.3 (pass), with containerd 2.3.4
    says: The kubelet is fixed in 1.36.
  - specs: [exec-probe-ends-at-deletion, restart-inherits-started]
    label: On 1.35.6 (known) and 1.36.3 (known), with containerd 2.3.4
    says: A regression of 1.35. `exec-probe-ends-at-deletion` spares 1.36.0 to 1.36.2.
  - specs: [signed-url-in-events, crash-leaks-address]
    label: On 1.35.6 (pass) and 1.36.3 (pass), with containerd 2.3.4
    says: containerd is fixed.
  - specs: [dead-sandbox-keeps-shm]
    label: On 1.35.6 (known) and 1.36.3 (known), with containerd 2.3.4
    says: A regression of containerd 2.0.
  - specs: [silent-registry-hangs-pull]
    label: On 1.35.6 (known) and 1.36.3 (known), with containerd 2.3.4
    says: From 2.1 containerd pulls through its transfer service. There `image_pull_progress_timeout` does not end a pull whose
      registry never answers the first request. No report of just this case was found. kind's images are spared, since
      `discard_unpacked_layers` turns that service off.
  - specs: [orphan-crashes-runtime]
    label: On 1.35.6 (known) and 1.36.3 (known), with containerd 2.3.4
    says: containerd 2.3.4 has the fix for the panic in `GetIPs`. But when the orphaned container exits, it panics in `nriPodSandbox`,
      on a line that came with 2.3.0. With NRI disabled, the spec passes.
  - specs: [poststart-blocks-deletion, prestop-sleep-outlives-container]
    label: On 1.36.3
    says: It still fails, though the release notes of 1.36.0 say that hooks no longer run their full length when a pod terminates
      (kubernetes/kubernetes#136598).
  - specs: [empty-dns-gets-nodes]
    label: On CRI-O 1.35.6 (fail)
    says: "CRI-O has this bug: `ParseDNSOptions` copies the node's `/etc/resolv.conf` when the kubelet gives no settings."
  - specs: [signed-url-in-events]
    label: On CRI-O 1.35.6 (known)
    says: CRI-O's error has the signed address too.
  - specs: [restart-readies-unprobed, second-sigterm]
    label: On CRI-O 1.35.6 (inconclusive)
    says: The spec restarts the kubelet while a container is stopping. CRI-O locks the container until it has stopped, and the new
      kubelet's cAdvisor waits for that lock. So the node does nothing for the rest of the grace period.
  - specs: [failed-stop-kills-container]
    label: On CRI-O 1.35.6 (pass)
    says: CRI-O's `StopPodSandbox` sends SIGTERM, and waits for as long as the call may last. The kubelet's bug would cut short only a
      longer drain. A container that ignores SIGTERM runs on past its grace period, which a search finds under this name.
  - specs: [run-once-loses-sandbox]
    label: On CRI-O 1.35.6 (pass)
    says: A container that CRI-O has created has a process already. Stopping the sandbox ends it, so the kubelet sees an exit, and
      fails the pod. The kubelet's bug is still there, but this trigger does not reach it.
  - specs: [runtime-down-blocks-output, probe-child-hangs-probe]
    label: On CRI-O 1.35.6 (pass)
    says: The bug is containerd's.
  - specs: [exec-probe-ends-at-deletion]
    label: On CRI-O 1.34.11
    says: 'CRI-O refuses to run a command in a container that it is stopping: "cannot register an exec PID: container is stopping". So
      a draining pod with an exec probe stays Ready, on a kubelet that does not have this bug.'
  - specs:
      [
        infeasible-resize-applied,
        init-held-to-app-limit,
        init-oom-ignored,
        init-reruns-after-prune,
        exec-probe-timeout,
        orphaned-sandbox-restart,
        shutdown-admits-pods,
        mirror-pod-comes-late,
        static-pod-readd,
        reboot-skips-stage,
        prune-during-termination,
        lost-secret-blocks-deletion,
        last-log-lines-lost,
        cni-failure-leaks-ip
      ]
    label: The fixed release
    says: No source names it, so it is inferred from the date of the fix and from the grid. A backport may be missing.
  - specs: [reboot-leaks-csi-folder, failed-pod-stays-ready]
    label: Passes before the fix
    says: Some releases before upstream's fix pass, since the spec replays only one way into the bug.

# Bugs with no spec, for want of a way to make them certain.
races:
  - Once, 1.32.2 reported a deleted pod's end without its address, because it had removed the pod's sandbox first. The fix for
    `pod-ip-flickers` does not cover that.
  - A restarted kubelet kills a pod that was force-deleted meanwhile by removing its cgroup, so the sandbox and its container die
    together, as in `joint-exit-leaks-shim`. Once, containerd 2.3.4 then never answered `StopContainer`. That was with the systemd
    driver on cgroup v1.
  - Once, on 1.34.3, `kubectl logs --follow` ended at once with an error. It came as the kubelet was rotating that log.
  - Once, containerd 1.7.24 panicked on a full disk, in `getIPs`. If `RunPodSandbox` fails before it has made the network
    namespace, and cannot clean up, it keeps a sandbox whose `NetNS` is nil. No report of that was found.
  - Once, 1.18.8 leaked a pod's address when the kubelet was stopped during `StopPodSandbox`.
