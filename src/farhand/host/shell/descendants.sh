# Finding and ending all that a command or a job started. `python/descendants.py` keeps the same rule.
#
# A process group is not enough: `timeout` makes its own, and a daemon leaves the session too. So a process
# belongs if it is in the leader's group or session, if its environment holds the mark (NAME=VALUE), or if
# its parent belongs. The leader or the mark may be empty.

# Prints PID:PARENT:GROUP:SESSION for each process but zombies, which a container's init may never reap.
# The pid comes from the file's name, since a process chooses part of the content.
process_table() {
  if [ -r /proc/self/stat ]; then
    LC_ALL=C grep -s '' /proc/[0-9]*/stat /dev/null |
      LC_ALL=C sed -n 's|^/proc/\([0-9]*\)/stat:.*) [^Z] \([0-9]*\) \([0-9]*\) \([0-9]*\) [^)]*$|\1:\2:\3:\4|p'
  else
    ps -A -o stat= -o pid= -o ppid= -o pgid= | sed -n 's/^ *[^Z ][^ ]*  *\([0-9]*\)  *\([0-9]*\)  *\([0-9]*\) *$/\1:\2:\3:\3/p'
  fi
}

marked() {
  if [ -r /proc/self/stat ]; then
    # Not -F, with which BusyBox reads no further than the first NUL.
    LC_ALL=C grep -ls "$1" /proc/[0-9]*/environ | tr -cs 0-9 ' '
  else
    listing=$(ps axeww -o pid= -o command=)
    printf '%s\n' "$listing" | LC_ALL=C grep -F " $1" | LC_ALL=C sed 's/^ *\([0-9]*\).*/\1/' | tr '\n' ' '
  fi
}

# find_descendants LEADER MARK sets $found, and $strays to those outside the leader's group. What was in $found
# before still belongs, though its parent may have died since. Fails if the processes cannot be listed.
find_descendants() {
  known=" $found $([ -z "$2" ] || marked "$2") " table=$(process_table) found=' ' strays= before=
  until [ "$found" = "$before" ]; do
    before=$found
    for row in $table; do
      each=${row%%:*} row=${row#*:}
      case $found in *" $each "*) continue ;; *" ${row%%:*} "*) known="$known$each " ;; esac
      case $row: in *":$1:"*) known="$known$each " ;; esac
      case $known in *" $each "*) found="$found$each " ;; *) continue ;; esac
      case $row in *":$1:"*) ;; *) strays="$strays $each" ;; esac
    done
  done
  [ -n "$table" ]
}

# descendants LEADER MARK prints their pids.
descendants() (
  found=
  find_descendants "$1" "$2" && for each in $found; do echo "$each"; done
)

# The group goes first and at once, so that no shell in it sees a child die and starts its next command.
signal_descendants() {
  [ -z "$2" ] || kill "-$1" "-$2"
  [ -z "$strays" ] || kill "-$1" $strays
}

# /proc may hide another user's processes, which `kill` still finds.
is_group_hidden() {
  [ -n "$1" ] || return
  case $(LC_ALL=C; kill -0 "-$1" 2>&1) in *'o such process'*) return 1 ;; esac
  ! grep -qs ") Z [0-9]* $1 " /proc/[0-9]*/stat
}

# await_descendants LEADER MARK SECONDS [SIGNAL]: true if all were gone in time.
await_descendants() {
  sleep "$3" >/dev/null 8>&- 9>&- &
  until find_descendants "$1" "$2" && [ "$found" = ' ' ] && ! is_group_hidden "$1"; do
    [ -z "$4" ] || signal_descendants "$4" "$1"
    kill -0 $! || return
    sleep 0.02 || sleep 1
  done
  kill -9 $!
  # Left for later, its SIGCHLD makes BusyBox drop a message that is waiting on a full pipe.
  wait $!
  return 0
}

# end_descendants LEADER MARK GRACE [PID]: TERM, the grace, KILL. True if all were seen to be gone.
end_descendants() {
  found=$4
  find_descendants "$1" "$2"
  signal_descendants TERM "$1"
  signal_descendants CONT "$1"
  await_descendants "$1" "$2" "$3" || await_descendants "$1" "$2" 2 KILL
} 2>/dev/null
