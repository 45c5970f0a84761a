# The first thing a server runs: adopt the user's login environment, choose a driver, become it.
# The caller sets $marker, $loader (Python source) and $driver ("auto" or "shell").

find_python() {
  [ "$driver" = auto ] && python=$(command -v python3) &&
    "$python" -ISc 'import sys, zlib, select; sys.exit(sys.version_info < (3, 8))' ||
    python=
} </dev/null >/dev/null 2>&1

# Only an interactive login shell reads past the guard in .bashrc, where conda and nvm extend PATH.
# It gets five seconds, and sed stops at the last marker because its daemons may keep the pipe open.
login_environment() {
  case $SHELL in *csh) flags=-i ;; *) flags='-i -l' ;; esac
  {
    "$SHELL" $flags -c "exec /bin/sh -c 'echo; echo $marker; export -p; echo $marker.'" &
    shell=$!
    (trap 'kill $!; exit' TERM; sleep 5 & wait $!; kill -9 "$shell") >/dev/null &
    wait "$shell"
    kill $!
    printf '\n%s.\n' "$marker"
  } </dev/null 2>/dev/null | sed -n -e "/^$marker\\.\$/q" -e "/^$marker\$/,\$ { /^$marker\$/!p; }"
}

find_python
start=$PWD
command eval "$(login_environment)" 2>/dev/null
unset PS1 PS2 PROMPT_COMMAND OLDPWD
cd "$HOME" 2>/dev/null || cd "$start"
[ -n "$python" ] || find_python

printf '%s\n%s\n%s\n' "$marker" "$PWD" "$python"
[ -n "$python" ] && exec "$python" -ISB -X utf8 -c "$loader"

# A lane signals its helpers as a group, so it must lead one. sshd sees to that; not every server does.
kill -0 -$$ 2>/dev/null && leader= || leader=$(command -v setsid)
exec $leader sh -c 'while IFS= read -r request; do eval "$request"; done' farhand
