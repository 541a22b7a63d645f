#!/bin/sh
# Docker has no setting like containerd's restrict_oom_score_adj, so the bundle is edited on its way to runc.
option=
for argument; do
  if [ "$option" = --bundle ]; then
    sed -i 's/"oomScoreAdj":-[0-9]*/"oomScoreAdj":0/' "$argument/config.json"
  fi
  option=$argument
done
exec runc "$@"
