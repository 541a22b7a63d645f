#!/bin/sh
# The etcd image's command. From 1.34 kubeadm writes the flags of etcd 3.6, and the image holds 3.5.
for flag; do
  shift
  case $flag in
    --feature-gates=InitialCorruptCheck=*) flag=--experimental-initial-corrupt-check=${flag##*=} ;;
    --watch-progress-notify-interval=*) flag=--experimental-${flag#--} ;;
  esac
  set -- "$@" "$flag"
done
exec etcd-3.5 "$@"
