# One writer at a time between a file's version check and its change, whichever driver each one uses.
#
# Not every server has flock, and it fails on NFS. So the lock is a file that holds "PID-RANDOM", and whoever
# creates it has it. A holder on another machine cannot be asked whether it lives, so a lock counts as
# abandoned only once it has also stayed the same for 5 seconds. After 30 the write is refused.

create_new() {
  [ ! -e "$1" ] && [ ! -L "$1" ] || return
  set -C
  true >"$1"
  set -- $?
  set +C
  return "$1"
}

read_holder() {
  holder=
  [ ! -f "$1" ] || [ -L "$1" ] || read -r holder <"$1"
  case $holder in *[!0-9a-f-]*) holder= ;; esac
}

is_alive() {
  [ -n "$1" ] || return
  case $(kill -0 "$1" 2>&1) in *'o such process'*) return 1 ;; esac
}

# Of those who find the same abandoned lock, only one may remove it, or the next holder's would go too.
break_lock() {
  create_new "$1.$2" || return
  read_holder "$1"
  [ "$holder" != "$2" ] || rm -f "$1"
  rm -f "$1.$2"
}

# take_lock FILE RANDOM sets $problem if it fails.
take_lock() {
  waited_for=nobody
  until create_new "$1"; do
    read_holder "$1"
    now=$(date +%s)
    if [ "$holder" != "$waited_for" ]; then
      waited_for=$holder since=$now
    elif [ $((now - since)) -gt 30 ]; then
      problem="another write holds $1; delete that file if none is under way"
      return 1
    elif [ $((now - since)) -gt 5 ] && ! is_alive "${holder%-*}"; then
      break_lock "$1" "$holder"
    elif [ ! -e "$1" ] && [ ! -L "$1" ]; then # it has just gone, or it cannot be made at all
      attempt store_in "$1.$2" </dev/null || return
      rm -f "$1.$2"
    fi
    sleep 0.01 || sleep 1
  done
  echo "$$-$2" >>"$1"
  return 0
}
