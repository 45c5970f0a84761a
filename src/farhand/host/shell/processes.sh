# Running a command in a process group of its own:
#
#   listen | launch | relay (one for each stream)
#
# All of them report to `guard` on descriptor 3. It alone signals the command.

if command -v setsid >/dev/null; then setsid=setsid; else setsid=; fi
if command -v bash >/dev/null; then best_shell=bash; else best_shell=sh; fi

# end_command LEADER MARK GRACE
end_command() {
  set -- "$1" "${2:+FH_COMMAND=$2}" "$3"
  kill -0 "-$1" || ! kill -0 "$1" && { end_descendants "$@"; return; }
  # With neither setsid nor job control a command has no group, so we cannot be sure to have found all of it.
  end_descendants '' "$2" "$3" "$1"
  return 1
}

# For a command whose own worker may not hear the order.
stop_command() {
  if (end_command "$@"); then printf gone; fi
  say ok
}

# Pass on the client's input and its orders, until it is done with this command. The input is closed by
# becoming a new shell, since mksh keeps a second descriptor of the pipe. Once the link is lost there is a
# pause, for the command must not take input that was cut short for the whole.
listener='
  while read -r order size; do
    case $order in
      input) take "$size" || break ;;
      close) export listener; exec sh -c "ev\al \"\$listener\"" "$0" "$1" >/dev/null ;;
      stop) echo stop >&3 ;;
      done) echo done >&3; exit ;;
      *) break ;;
    esac
  done
  echo lost >&3
  sleep 1
  kill -HUP "-$1"
'

listen() {
  set -- $$
  eval "$listener"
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

# The words travel to the parent in variables, where `pgrep -f` does not look.
launch() {
  set -- $setsid sh -c 'echo "group $$" >&3; exec env ${0:+FH_COMMAND=$0} "$@" 3>&-' "$mark" "PWD=$PWD" "$@"
  words= names= count=0
  for word; do
    count=$((count + 1))
    export "fh_$count=$word"
    words="$words \"\$fh_$count\"" names="$names fh_$count"
  done
  export fh_parent="set -- $words; unset fh_parent $names; $parent"
  set -- sh -c 'ev\al "$fh_parent"' "$token"
  if [ -n "$with_functions" ]; then
    exec 7</dev/null
    command exec 7<<END
$functions
END
  fi
  unset LC_ALL
  # One of our variables may have had the name of one of the user's.
  eval "$login_environment; exec \"\$@\" 2>&3 5>&- 8>&- 9>&- ${with_functions:+7<&7}"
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
        if end_command "$group" "$mark" "$grace"; then say 'stopped gone'; else say stopped; fi
        ;;
      lost:?*) break ;;
      done:*) kill $stdout $stderr ;;
    esac
  done
  if [ -z "$exited" ] && [ -n "$group" ]; then
    kill -TERM "-$group" # at once, since its input is about to end
    end_command "$group" "$mark" 1
  fi
  [ "$order" = done ]
}

# run FOLDER GRACE HAS_INPUT WITH_FUNCTIONS MARK [NAME=VALUE]... SHELL -c SCRIPT
run() {
  folder=$1 grace=$2 has_input=$3 with_functions=$4 mark=$5
  shift 5
  if ! cd "$folder"; then
    if [ -d "$folder" ]; then refuse EACCES; else refuse_kind "$folder" ENOTDIR; fi
    (listen >/dev/null 3>&1) || hang_up
    return
  fi
  say begin >&9
  {
    if [ -n "$has_input" ]; then listen | spill | relayed "$@"; else listen | relayed "$@" </dev/null; fi
  } 3>&1 | guard || hang_up
  cd /
}
