# The first thing a server runs: adopt the user's login environment, choose a driver, become it.
# The caller sets $fh_marker, $fh_loader (Python source) and $fh_driver ("auto" or "shell").
# The prefix keeps these apart from whatever the login exports.

# Without the developer tools, running it opens a dialog on the Mac's screen.
is_apples_stub() { [ "$1" = /usr/bin/python3 ] && [ -x /usr/bin/xcode-select ] && ! xcode-select -p; }

find_python() {
  [ "$fh_driver" = auto ] && fh_python=$(command -v python3) && ! is_apples_stub "$fh_python" &&
    "$fh_python" -ISc 'import sys, zlib, select; sys.exit(sys.version_info < (3, 8))' ||
    fh_python=
} </dev/null >/dev/null 2>&1

# Only an interactive login shell reads past the guard in .bashrc, where conda and nvm extend PATH.
# It gets five seconds, and sed stops at the last marker because its daemons may keep the pipe open.
login_environment() {
  report="exec /bin/sh -c 'echo; echo $fh_marker; export -p; echo $fh_marker.'"
  {
    case $SHELL in
      # With -c, csh is neither interactive nor a login shell.
      *csh) printf '%s\n' 'if (-r ~/.login) source ~/.login' 'unset savehist' "$report" | "$SHELL" -i & ;;
      *) "$SHELL" -i -l -c "$report" & ;;
    esac
    shell=$!
    (trap 'kill -9 $!; exit' TERM; sleep 5 & wait $!; kill -9 "$shell") >/dev/null &
    wait "$shell"
    kill $!
    printf '\n%s.\n' "$fh_marker"
  } </dev/null 2>/dev/null | sed -n -e "/^$fh_marker\\.\$/q" -e "/^$fh_marker\$/,\$ { /^$fh_marker\$/!p; }"
}

find_python
fh_start=$PWD
command eval "$(login_environment)" 2>/dev/null
unset PS1 PS2 PROMPT_COMMAND OLDPWD
export SHLVL=2 # at a lower level, a bash under sshd reads .bashrc again for every command
cd "$HOME" 2>/dev/null || cd "$fh_start"
[ -n "$fh_python" ] || find_python

printf '%s\n%s\n%s\n' "$fh_marker" "$PWD" "$fh_python"
[ -n "$fh_python" ] && exec "$fh_python" -ISB -X utf8 -c "$fh_loader" ${LC_CTYPE+"$LC_CTYPE"}

# A lane signals its helpers as a group, so it must lead one. sshd sees to that; not every server does.
kill -0 -$$ 2>/dev/null && fh_leader= || fh_leader=$(command -v setsid)
exec $fh_leader sh -c 'while IFS= read -r fh_request; do eval "$fh_request"; done' farhand
