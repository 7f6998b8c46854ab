#!/bin/sh
# two-nodes.sh NODE ARGUMENT...: runs `NODE 0 ARGUMENT...` on node001 and `NODE 1` on node002, which are
# two network namespaces with a cable between them. It needs a mount namespace of its own.
set -eu
node=$1
shift

mount -t tmpfs none /run
for n in 1 2; do ip netns add node00$n; done
ip link add cable netns node001 type veth peer name cable netns node002
for n in 1 2; do
    ip -n node00$n address add 192.0.2.$n/24 dev cable
    ip -n node00$n link set cable up
    ip -n node00$n link set lo up
done
# Open MPI passes over an interface that has no carrier yet.
for n in 1 2; do
    until ip -n node00$n link show cable | grep -q 'state UP'; do sleep 0.05; done
done

on() { ip netns exec "$1" unshare --uts sh -c 'hostname "$0" && exec "$@"' "$@"; }
on node002 "$node" 1 &
on node001 "$node" 0 "$@" && first=0 || first=$?
# The rank that a test makes fail is on node002. Those on node001 may then fail with codes of their own.
wait $! && exit "$first"
