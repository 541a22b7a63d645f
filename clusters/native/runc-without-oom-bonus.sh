#!/bin/sh
# Docker and CRI-O lack containerd's restrict_oom_score_adj and disable_hugetlb_controller, so the bundle is edited on its way to runc.
edit() {
  sed -i -z 's/"oomScoreAdj": *-[0-9]*/"oomScoreAdj":0/; s/"hugepageLimits": *\[[^]]*\]/"hugepageLimits":[]/' "$1"
}
. "${0%/*}/edit-bundle.sh"
