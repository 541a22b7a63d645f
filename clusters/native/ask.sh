# ask.sh COMMAND...: runs a node's program outside a node, as for its version, in new namespaces that keep what it writes.
set -eu
clusters=${0%/*}/..
folder=$PWD
. "$clusters/native/private-files.sh"
cd "$folder" 2> /dev/null || :
exec "$@"
