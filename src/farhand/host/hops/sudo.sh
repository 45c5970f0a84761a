# Running sudo for Farhand's own ends. The caller sets $fh_mark, which starts each line that is meant for it.

fh_say() { echo "$fh_mark $*" >&2; }

# Sets fh_sudo. PATH is not searched: a password must reach no program that the login could have put there.
fh_find_sudo() {
  for fh_sudo in /usr/bin/sudo /bin/sudo /usr/local/bin/sudo /run/wrappers/bin/sudo /usr/pkg/bin/sudo; do
    [ -u "$fh_sudo" ] || continue
    case $(command -p ls -dnL "$fh_sudo" | { read -r fh_mode _ fh_owner _ && echo "$fh_mode:$fh_owner"; }) in
      -????[!w]??[!w]*:0) return 0 ;;
    esac
  done
  fh_say no-sudo
  return 1
}

# Becomes sudo, after saying what its pid will be. Nothing of the login's environment goes along, so that it
# cannot choose the other user's programs, and sudo complains in English.
fh_exec_sudo='echo "$1 pid $$" >&2; shift; exec "$@"'
fh_run_sudo() {
  command /usr/bin/env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    /bin/sh -c "$fh_exec_sudo" sh "$fh_mark" "$fh_sudo" "$@"
}

# fh_become USER -S|-n becomes that user's `sh`. With -k, sudo neither uses a ticket nor leaves one.
fh_become() {
  fh_find_sudo || return
  cd /
  fh_run_sudo "$2" -k -p "$fh_mark prompt" -H -u "$1" -- /bin/sh -c "echo '$fh_mark passed' >&2; exec /bin/sh" && return
  # Without a password, sudo does not say whether one would help.
  [ "$2" = -n ] || return
  fh_run_sudo -n -k -v
  fh_run_sudo -n -k -l >&2
}

# Lets the sudo commands of this very shell pass, until it exits.
fh_take_ticket() {
  fh_find_sudo && fh_run_sudo -S -v -p "$fh_mark prompt" || exit
  trap "command $fh_sudo -k" EXIT
  fh_say passed
  unset -f fh_say fh_find_sudo fh_run_sudo fh_become fh_take_ticket
  unset fh_mark fh_sudo fh_exec_sudo
}
