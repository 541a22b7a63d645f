#!/bin/sh
# Copied into the cache as iptables, iptables-save and so on. Runs that command with the libraries that lie beside it.
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
lib=${self%/*}/../lib
LD_LIBRARY_PATH=$lib XTABLES_LIBDIR=$lib/xtables exec "$lib/xtables-nft-multi" "${self##*/}" "$@"
