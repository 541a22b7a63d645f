# What has been tried where. npm run docs writes tried.md from this file and grid.json. The texts are Markdown.

# The builds in grid.json that were not official, by the start of their names there.
unofficial:
  '1.35': &microshift Kubernetes was built from the lightly patched source in openshift/microshift
  '1.36': *microshift
  containerd@2.3: containerd was built from its tag
  cri-o: CRI-O was built from its tag

# By area. A row with no result has not been tried.
areas:
  Host:
    - what: Debian 12 on amd64, with cgroup v1
      result: Everything ran here, unless its row says otherwise
    - what: The native provider on cgroup v2, on an emulated kernel
      result: The core specs pass, and `pause-image-gc` fails with containerd 1.6.20, as it should. With the systemd driver only `init-stuck-created` has run, and it passes
    - what: Node.js 20.20, 22.22 and 24.16
      result: The unit tests pass on each, and the core specs natively on 20 and 24
    - what: arm64, a Mac, Ubuntu, a rootless engine, or a host that systemd manages. The code follows kind's source and the kernel's documentation
  Versions:
    - what: Official builds of Kubernetes after 1.34.3, of containerd after 2.1.9, or of CRI-O
    - what: Kubernetes 1.37 or later, containerd 2.2, and kind 0.32.0
    - what: The whole catalogue on unofficial 1.35.6 and 1.36.3, with containerd 2.3.4 and systemd 252 as the node's init
      result: It gives only `pass` and `known`. A spec that passes only there keeps the tag `open`, since a proof names a fixed release only if its official build has run
    - what: The proofs of `exec-probe-ends-at-deletion` and `restart-inherits-started`, on unofficial 1.35.6
      result: They hold
  Runtimes:
    - what: crun 1.27, from conda-forge
      result: It gives the verdicts of runc
    - what: Debian's gVisor 20240729, with a shim built from source that does not lower its OOM score. `runsc` had `--network=host`, since on a recent kernel it takes a pod's network namespace for the host's
      result: The core specs that it can run pass. Of the others, three were inconclusive because containers kept failing, for a cause that was not traced
  kind:
    - what: The stock `kindest/node` images, and kindnet. The digests of kind 0.33.0's images are those on which several unrelated projects agree, and are not from its release notes
    - what: Built images on the private Docker 26.1, with 1.34.3 on containerd 1.7.24. A built image has no Node.js, and pins its preloaded images
      result: The specs give the same verdicts as natively
    - what: Built images of 1.29.4 and 1.31.4; 1.34.3 on containerd 2.1.9, with config version 3, and with kind 0.31.0's own units and `config.toml`; the profile `systemd`
      result: The core specs pass
    - what: Debian's kind 0.33.0, on a built image with unofficial 1.36.2 and containerd 2.3.4, and the controller manager and scheduler of 1.34.3
      result: The core specs pass
    - what: A user who is not root, with neither apt nor micromamba, and kind from a mirror on loopback
      result: The core specs pass
    - what: The affected releases 1.20.1, 1.21.2 and 1.22.4, containerd 1.6.20 installed in the worker, and the injected defect
      result: Each fails the check that its spec's proof names
    - what: Debian's Podman 5.4.2 as root, with runc and a built image of 1.34.3
      result: The core specs pass. `pause-image-gc` fails with containerd 1.6.20, as it should. `--keep`, `shell` and `clean` work
    - what: Debian's Podman 4.3.1 as root, with crun and a likeness of the stock image. That had Debian 13, kind's entrypoint, units and `config.toml`, containerd 2.1.9 and runc 1.3.6. It could not write sysctls or set negative OOM scores, and a few units were masked
      result: The core specs pass
    - what: Docker 26.1 on an emulated kernel with cgroup v2, and a likeness without those protections, from kind 0.31.0's files and runc 1.1.5. The guest's clock ran at a fifth of real time, by five times the true `tsc_early_khz` and `tsc=reliable clocksource=tsc nohpet pmtmr=0`
      result: The core specs pass, with `--time-scale 3`
    - what: A built image's own entrypoint on cgroup v2
  Machine:
    - what: A container with systemd and sshd, kubelet 1.34.3 and containerd 1.7.24, over ssh
      result: 49 specs have run, and give the native verdicts. `latency` and a baseline work. `upgrade` tells a boot script that pins the pause image from one that does not
    - what: The same with `--local`, and with unofficial CRI-O 1.34.11
      result: The core specs pass, or on CRI-O the three that it can run
    - what: The same under qemu, with Debian 12's kernel and cgroup v2
      result: The core specs pass, with `--time-scale 20`
    - what: A whole run, Ctrl-C, a cut connection, and SIGKILL followed by `clean`
      result: The container's files, units, mounts and images are as before
    - what: A physical or cloud machine, or a vendor's image
  Existing cluster:
    - what: A native cluster with RBAC, and a token that has only podproof's role
      result: Each of 12 specs finds its bug on the affected release, and passes on a release without it, where there is one
    - what: '`down-sidecar-breaks-order`, `run-once-ignores-probe-grace`, `exec-probe-ends-at-deletion` and `restart-inherits-started`'
    - what: Exec plugins, `tokenFile`, an HTTP proxy and 429
      result: They ran only against mock servers
    - what: Managed clusters, admission webhooks and a SOCKS proxy
  Capture:
    - what: A kind worker, a native node, and `--root` on hand-made folders
      result: '`capture` has run on each'
    - what: A vendor's image, and the advice for nodeadm on EKS
  Downloads:
    - what: The official downloads, GitHub's token and the busybox image
      result: They ran only against a mirror on loopback, a mock of GitHub's API and a local image of that name
    - what: The publishers' own hosts, and a proxy
  GitHub Actions:
    - what: actionlint, which does not read `action.yml`, and checks shell commands only if `shellcheck` is there
      result: It accepts the workflows
    - what: The steps' `run:` commands in bash, most with stubs for `node` and `sudo` (`test/unit/ci/steps.test.ts`)
      result: They work. The action's run step also tests a kubelet on a real native cluster (`test/cluster/action.test.ts`)
    - what: GitHub itself, any `uses:` step, and a real `sudo`
  git bisect:
    - what: A repository whose commits are wrappers of released kubelets
      result: '`--git-bisect` has run there'
    - what: A checkout of Kubernetes
  Reports:
    - what: Chromium, with touch only in its emulation of a phone
      result: The browser tests pass
    - what: Safari, Firefox and a real phone
  Searches:
    - what: Searches of 10 minutes on six kubelets, with slightly different builds of podproof
      result: '[One page](found-again.md) lists the bugs that they found and missed. Eleven of those found have a fixed release, on which ten scenarios keep the invariant. That of `ready-before-started` cannot be judged on 1.18.8, where another bug keeps its pod unready'
    - what: Searches of up to 62 minutes with today's invariants, on the reference and with containerd 2.1.9. On a busy machine, unofficial 1.36.3 with containerd 2.1.9 and with CRI-O
      result: They played 12,884 scenarios. Each finding that named no spec was read, and none was false. Most were a known bug in a new form, so a longer search may exit 1 for another
    - what: A search of several hours with today's code
    - what: A search of 4 minutes on kind
      result: It played 39 scenarios, and had no suspect
    - what: A search on a machine
  Signatures:
    - what: Each spec's proof
      result: The signature shows on the affected release, and not on the fixed one or in the control
    - what: The known failures on the default reference (natively, with the systemd driver, on shared clusters and on kind), and natively on 1.35.6, 1.36.3 and CRI-O
      result: The signatures show. Those of `dead-sandbox-keeps-shm`, `down-sidecar-breaks-order`, `run-once-ignores-probe-grace` and `crash-keeps-probe-count` have been tried only natively
    - what: The recordings of the grid's 22 kubelets on containerd 1.7.24
      result: Each failure names its spec's bug, except in the cells marked (✗). Two show on a release that passes, `reboot-leaks-csi-folder` on 1.21 and `failed-pod-stays-ready` on 1.23.6, where a pod that a shutdown ends is still Failed and Ready at once
    - what: The grid's recordings with today's signatures of `second-init-skipped`, `init-stuck-created`, `run-once-loses-sandbox`, `restart-flips-ready`, `mirror-pod-vanishes-early`, `ready-before-started`, `restart-readies-unprobed`, `readiness-while-terminating`, `volume-links-lost`, `poststart-blocks-deletion`, `shortened-grace-ignored`, `driver-registration-not-retried` and the other `restart-` specs. Those have run only in proofs and searches
    - what: An existing cluster, or a release after 1.36. There a spec's own bug may be reported as another cause
  Invariants as checks:
    - what: Every proof, the catalogue on the reference, and the saved recordings of 1.35.6, 1.36.3 and CRI-O
      result: The proofs hold, and no verdict becomes `fail`. From 1.35 `startup-probe-after-restart` is `known`, for the bug of `restart-inherits-started`. In one run on 1.36.3 so was `static-pod-stuck-init`, for that of `restart-readies-unprobed`
    - what: The catalogue on kind, and on one release of each minor version of the grid
      result: kind gives the native verdicts. From 1.29 no verdict changes. Before that some become `fail`, and the catalogue's page says for which bug
    - what: The grid's 1.17.2, 1.18.2, 1.18.4, 1.20.1, 1.21.0, 1.23.5 and 1.32.2, whose cells judge only each spec's own and standing checks. An existing cluster, and a long search
  Lifecycle suite:
    - what: The reference, natively, on kind and on a machine. Natively one kubelet of each minor version from 1.29, and unofficial 1.35.6 and 1.36.3 with containerd 2
      result: Each case that the release can run passes. On containerd 2, one is `known` for the bug of `joint-exit-leaks-shim`
    - what: Unofficial 1.36.3 with CRI-O, on an API server of 1.34
      result: Each case that CRI-O can run passes but `infeasible-resize-waits`, which needs an API server as new as that kubelet
    - what: Other kubelets, and cgroup v2
  Comparison and workloads:
    - what: Natively, each pair of neighbouring minor versions from 1.29
      result: '[One table](comparison.md#what-each-release-changed) has the changes'
    - what: The published manifests of Online Boutique, ingress-nginx, Argo CD, flannel and kube-prometheus
      result: All 29 workloads pass
    - what: '`--real-images` with an image from outside. A comparison or a workload on kind or on a machine'
  On call:
    - what: The manifests that `explain` gives, on the reference, with podproof's image in place of busybox
      result: The API server takes all 27. Eight were seen to show their bugs. The others need an older release, or steps that were not taken
    - what: The commands that `diagnose` gives to tell a bug from its like
  Remedies:
    - what: Each workaround in the node's configuration
      result: '`prove` runs it on the affected release'
    - what: Most of the releases that remedies name, which come from upstream's release notes, cherry-picks and tags. The grid has the nearest
