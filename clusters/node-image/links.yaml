# Symbolic links in the node, most of which the packages' scripts would have made.
var/run: /run
var/lock: /run/lock
usr/sbin/init: /usr/lib/systemd/systemd
usr/sbin/iptables: xtables-nft-multi
usr/sbin/iptables-restore: xtables-nft-multi
usr/sbin/iptables-save: xtables-nft-multi
usr/sbin/ip6tables: xtables-nft-multi
usr/sbin/ip6tables-restore: xtables-nft-multi
usr/sbin/ip6tables-save: xtables-nft-multi
etc/systemd/system/default.target: /usr/lib/systemd/system/multi-user.target
etc/systemd/system/sysinit.target.wants/systemd-journald.service: /usr/lib/systemd/system/systemd-journald.service
etc/systemd/system/multi-user.target.wants/containerd.service: ../containerd.service
etc/systemd/system/multi-user.target.wants/kubelet.service: ../kubelet.service
# The audit log is the host's.
etc/systemd/system/systemd-journald-audit.socket: /dev/null
