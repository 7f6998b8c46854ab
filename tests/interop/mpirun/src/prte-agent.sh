#!/bin/sh
# Stands in for ssh under Open MPI 5: runs a daemon's command line on this machine, under another
# host name. On the hosts in STAND_INS, the program in STAND_IN replaces prted.
host=$1
shift
# mpirun 5.0.0 passes on an option that its own prted refuses.
line=$(printf %s "$*" | sed 's/ --allow-run-as-root//')
export PRTE_ALLOW_RUN_AS_ROOT=1 PRTE_ALLOW_RUN_AS_ROOT_CONFIRM=1
case ",$STAND_INS," in *",$host,"*)
    line=$(printf %s "$line" | sed -E "s#(^|[ ;])[^ ;]*prted #\1exec $STAND_IN --prrte-version $PRRTE_VERSION #") ;;
esac
exec unshare --uts sh -c 'hostname "$0" && exec sh -c "$1"' "$host" "$line"
