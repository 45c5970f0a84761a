# Running a command in a process group of its own:
#
#   listen | launch | relay (one for each stream)
#
# All of them report to `guard` on descriptor 3. It alone signals the group.

if command -v setsid >/dev/null; then setsid=setsid; else setsid=; fi
if command -v bash >/dev/null; then best_shell=bash; else best_shell=sh; fi

# Zombies count for `kill`, and a container's init may never reap them; /proc tells them apart.
group_is_gone() {
  case $(kill -0 "-$1" 2>&1) in *'o such process'*) return 0 ;; esac
  grep -qs ") Z [0-9]* $1 " /proc/[0-9]*/stat && ! grep -qs ") [^Z] [0-9]* $1 " /proc/[0-9]*/stat
}

# signal_group SIGNAL GROUP SECONDS: true if it was gone in time.
signal_group() {
  kill "-$1" "-$2"
  sleep "$3" >/dev/null 8>&- 9>&- &
  until group_is_gone "$2"; do
    kill -0 $! || return
    sleep 0.02 || sleep 1
  done
  kill -9 $!
  # Left for later, its SIGCHLD makes BusyBox drop a message that is waiting on a full pipe.
  wait $!
  return 0
}

end_group() {
  # With neither setsid nor job control, a command has no group. Closing the lane then ends its children.
  if ! kill -0 "-$1" && kill "$1"; then return 1; fi
  signal_group TERM "$1" "$2" || signal_group KILL "$1" 2
}

# For a command whose own lane is clogged with input.
stop_group() {
  if (end_group "$@"); then printf gone; fi
  say ok
}

# Pass on the client's input and its orders, until it is done with this command.
listen() {
  while read -r order size; do
    case $order in
      input) take "$size" || break ;;
      close) exec >/dev/null ;;
      stop) echo stop >&3 ;;
      done) echo done >&3; return ;;
      *) break ;;
    esac
  done
  echo lost >&3
  sleep 1 # the command must not take input that was cut short for the whole
  hang_up
}

# Input that the command does not want is dropped, so that the orders behind it are heard.
spill() { cat || cat >/dev/null; }

# Nothing but the parent's remark tells a death by signal from `exit 143`, and bash makes none in a pipeline
# or in POSIX mode. So the parent is a new shell. It waits in the foreground, where SIGINT is not ignored.
# Its marks are in line with the output, so the client knows when it has all that the command wrote.
parent='
  [ -z "$BASH_VERSION" ] || set +o posix
  [ "$1" = setsid ] || set -m 2>/dev/null
  (exec "$@" 2>&6 6>&-)
  echo "exit $?" >&3
  printf "\377%s.\n" "$0"
  printf "\377%s.\n" "$0" >&6
'

launch() {
  set -- sh -c "$parent" "$token" $setsid sh -c 'echo "group $$" >&3; exec env "$@" 3>&-' sh "PWD=$PWD" "$@"
  unset LC_ALL
  eval "$login_environment" # one of our variables may have had the name of one of the user's
  exec "$@" 2>&3 5>&- 8>&- 9>&-
}

# The command never holds ssh's own pipes: a child that it leaves behind would write into later replies.
relay() {
  {
    cat <&4 3>&- &
    echo "$1 $!" >&3
    wait
    echo "$1" >&3
    say drained
  } &
} 4<&0 5>&-

relayed() { { launch "$@" 6>&1 >&5 | relay stderr >&9; } 5>&1 | relay stdout >&8; }

# Fails unless the client was heard to the end: else the rest of its input would be taken for requests.
guard() {
  trap '' HUP PIPE TERM
  group= stdout= stderr= order= exited= signalled=
  while read -r word value; do
    case $word in
      group) group=$value; say "group $group" ;;
      stdout) stdout=$value ;;
      stderr) stderr=$value ;;
      stop | lost | done) order=$word ;;
      exit)
        exited=yes
        [ -n "$signalled" ] && [ "$value" -gt 128 ] && value="$value $(kill -l "$value")"
        say "exit $value"
        ;;
      *) signalled=yes ;;
    esac
    case $order:$group in
      stop:?*)
        order=
        if end_group "$group" "$1"; then say 'stopped gone'; else say stopped; fi
        ;;
      lost:?*) break ;;
      done:*) kill $stdout $stderr ;;
    esac
  done
  [ -n "$exited" ] || [ -z "$group" ] || end_group "$group" 1
  [ "$order" = done ]
}

# run FOLDER GRACE HAS_INPUT [NAME=VALUE]... SHELL -c SCRIPT
run() {
  folder=$1 grace=$2 has_input=$3
  shift 3
  if ! cd "$folder"; then
    if [ -d "$folder" ]; then refuse EACCES; else refuse_kind "$folder" ENOTDIR; fi
    listen >/dev/null 3>&1
    return
  fi
  say begin >&9
  {
    if [ -n "$has_input" ]; then listen | spill | relayed "$@"; else listen | relayed "$@" </dev/null; fi
  } 3>&1 | guard "$grace" || hang_up
  cd /
}
