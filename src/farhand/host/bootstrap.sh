# The first thing a server runs: adopt what the person's login sets up, choose a driver, become it.
# The caller sets $fh_marker, $fh_loader (Python source), $fh_driver ("auto" or "shell"), $fh_login (the text
# of login.sh; empty to keep the environment as it is) and $fh_patience (seconds). The prefix keeps these apart from whatever the login exports.
#
# `pgrep -f` must find nothing of ours, so long-lived shells get their code in a variable, and spell `eval` oddly.

# Without the developer tools, running it opens a dialog on the Mac's screen.
is_apples_stub() { [ "$1" = /usr/bin/python3 ] && [ -x /usr/bin/xcode-select ] && ! xcode-select -p; }

will_do() {
  [ -f "$1" ] && [ -x "$1" ] && ! is_apples_stub "$1" &&
    "$1" -ISc 'import sys, zlib, select; sys.exit(sys.version_info < (3, 8))' && fh_python=$1
}

find_python() {
  fh_python=
  [ "$fh_driver" = auto ] || return
  for fh_name in python3 'python3.[1-9][0-9]' 'python3.[89]'; do
    fh_rest=$PATH:
    while [ -n "$fh_rest" ]; do
      for fh_each in "${fh_rest%%:*}"/$fh_name; do
        case $fh_each in /*) will_do "$fh_each" && return ;; esac
      done
      fh_rest=${fh_rest#*:}
    done
  done
} </dev/null >/dev/null 2>&1

# Prints a login's report. sed stops at the last marker, because the login's daemons may keep the pipe open.
report_of() {
  (
    export fh_marker fh_login fh_patience fh_call fh_driver_pid=$$
    sh -c "$fh_call" sh fh_supervise "$@" &
  ) </dev/null 2>/dev/null | LC_ALL=C sed -n -e "/^$fh_marker\\.\$/q" -e "/^$fh_marker\$/,\$!d" -e "/^$fh_marker\$/d" \
    -e "/^$fh_marker</,/^$fh_marker>/s/'/'\\\\''/g" -e "s/^$fh_marker<\\(.*\\)/\\1='/" -e "s/^$fh_marker>/'/" -e p
}

adopt() { command eval "$(report_of "$@")" >/dev/null 2>&1; }

adopt_login() {
  fh_call='ev\al "$fh_login"; "$@"' fh_trouble=ended
  fh_bourne='\unalias -a; ev\al "$fh_login"; fh_in_login_shell' fh_other="/bin/sh -c '$fh_call' sh fh_report"
  case ${fh_login:+$SHELL} in
    '' | */nologin | */false) fh_trouble= ;;
    # With -c, csh is neither interactive nor a login shell.
    *csh)
      adopt sh -c 'printf "%s\n" "$@" | "$SHELL" -i' sh 'if (-r ~/.login) source ~/.login' 'unset savehist' \
        "$fh_other && source ~/.logout" exit
      ;;
    */sh | *ash | *ksh | *zsh) adopt "$SHELL" -i -l -c "$fh_bourne" ;;
    *) adopt "$SHELL" -i -l -c "$fh_other" ;;
  esac
  # A script that ends in `exec zsh` or `exec tmux` never gets to the report, unless there is no `exec`.
  case $fh_trouble:$SHELL in ended:*bash)
    adopt "$SHELL" --noprofile -i -l -c 'enable -n exec; . /etc/profile
      . ~/.bash_profile || . ~/.bash_login || . ~/.profile; '"$fh_bourne"
    ;;
  esac
  # In other shells `module` is an alias, or in a language of their own. It comes with a version for bash.
  if [ -z "$fh_names" ] && [ -r "$MODULESHOME/init/bash" ]; then
    fh_names='module ml' fh_functions='. "$MODULESHOME/init/bash"'
  fi
}

echo "$fh_marker"
find_python
fh_start=$PWD fh_names= fh_functions= fh_exported=
adopt_login
unset PS1 PS2 PROMPT_COMMAND OLDPWD fh_marker fh_login fh_patience fh_call fh_driver_pid
export SHLVL=2 # at a lower level, a bash under sshd reads .bashrc again for every command
cd "$HOME" 2>/dev/null || cd "$fh_start"
[ -n "$fh_python" ] || find_python

# The driver reads the functions from descriptor 7, since they may be too long for a variable of its environment.
exec 7</dev/null
case $fh_names in *[!$IFS]*) command exec 7<<END ;; esac
$fh_functions
END
case $fh_exported in *'()'*) [ ${#fh_exported} -gt 65536 ] || export fh_exported fh_exports=yes ;; esac

set -f
printf '%s\n%s\t%s\t%s\t%s\n' "$PWD" "$fh_python" "$fh_trouble" "$fh_exports" "$(echo $fh_names)"
unset fh_exports
[ -n "$fh_python" ] && exec "$fh_python" -ISB -X utf8 -c "$fh_loader" ${LC_CTYPE+"$LC_CTYPE"} 7<&7

# A worker signals its helpers as a group, so it must lead one. sshd sees to that; not every server does.
kill -0 -$$ 2>/dev/null && fh_leader= || fh_leader=$(command -v setsid)
export fh_loop='unset fh_loop; while IFS= read -r fh_request; do eval "$fh_request"; done'
exec $fh_leader sh -c 'ev\al "$fh_loop"' farhand 7<&7
