#!/bin/sh
# Stands in for ssh: runs a daemon's command line on this machine, under another host name.
# On the hosts in STAND_INS, the program in STAND_IN replaces orted.
host=$1 program=$2
shift 2
case ",$STAND_INS," in *",$host,"*) program=$STAND_IN ;; esac
exec unshare --uts sh -c 'hostname "$0" && exec sh -c "exec $*"' "$host" "$program" "$@"
