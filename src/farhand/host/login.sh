# Learning what a person's own login sets up. Only an interactive login shell reads past the guard in .bashrc,
# where conda and nvm do their work, so one is started, and it prints its state as shell code.
#
# Three shells in turn evaluate this file, which they find in $fh_login: a supervisor, the login shell, and
# an `sh` below that. `bootstrap.sh` reads what they print.

# fh_supervise SHELL ARGUMENTS... kills a login that takes too long. What the login leaves in the background
# may serve our commands, so it is hung up on only when the driver has ended, as if a terminal had closed.
fh_supervise() {
  if command -v setsid >/dev/null; then setsid "$@" & else "$@" & fi
  shell=$!
  trap '' HUP PIPE
  (
    trap 'kill -9 $!; exit' TERM
    sleep "$fh_patience" >/dev/null &
    wait $!
    # This fails if the report is complete, since nobody reads any more.
    printf '\n%s\nfh_trouble=slow\n%s.\n' "$fh_marker" "$fh_marker" && { kill -9 "-$shell" || kill -9 "$shell"; }
  ) &
  wait "$shell"
  kill $!
  printf '\n%s.\n' "$fh_marker"
  while kill -0 "-$shell" && kill -0 "$fh_driver_pid"; do sleep 1; done
  kill -HUP "-$shell"
}

# A function that hides one of the system's programs is meant for the prompt: a `cd` that lists, an `rm` that
# asks. It would also make a proved command mean something else. Environment managers hide theirs of necessity.
fh_is_left_out() {
  case $1 in
    conda | mamba | micromamba | module | ml | pyenv | rbenv) return 1 ;;
    fh_* | command_not_found_handle*) return 0 ;;
  esac
  [ -x "/bin/$1" ] || [ -x "/usr/bin/$1" ] || [ -x "/sbin/$1" ] || [ -x "/usr/sbin/$1" ]
}

# What is printed between these two becomes the value of a variable.
fh_begin() { printf '%s<%s\n' "$fh_marker" "$1"; }
fh_end() { printf '%s>\n' "$fh_marker"; }

# The functions come with the variables that they may rely on: those that are neither exported nor bash's own.
fh_bash_functions() (
  fh_begin fh_names
  for fh_name in $(compgen -A function); do
    case $fh_name in
      _* | fh_*) ;;
      *) if enable "$fh_name" || fh_is_left_out "$fh_name"; then unset -f "$fh_name"; else echo "$fh_name"; fi ;;
    esac
  done
  fh_end
  fh_begin fh_exported
  declare -fx
  fh_end
  fh_begin fh_functions
  fh_exports=" $(compgen -e | tr '\n' ' ')"
  for fh_name in $(compgen -v); do
    case $fh_exports in *" $fh_name "*) continue ;; esac
    case $fh_name in
      fh_* | _ | BASH* | COMP_* | EPOCH* | HIST* | OPT[AEI]* | PROMPT_* | PS[0-9] | *RANDOM | UID | EUID) ;;
      CDPATH | DIRSTACK | FUNCNAME | GLOBIGNORE | GROUPS | IFS | LINENO | PIPESTATUS | PPID | SECONDS) ;;
      SHELLOPTS | TERM | TMOUT) ;;
      *) declare -p "$fh_name" ;;
    esac
  done
  echo 'shopt -s extglob'
  (unset -f $(compgen -A function fh_); declare -f)
  shopt -p extglob
  fh_end
)

# Commands run in bash, so each function is defined by itself: one that only zsh can parse costs no other.
fh_zsh_functions='
  emulate -L zsh
  fh_names=()
  fh_begin fh_functions
  for fh_name in ${(k)functions}; do
    [[ $functions[$fh_name] = *"builtin autoload"* ]] || (( $+builtins[$fh_name] )) || fh_is_left_out $fh_name &&
      continue
    fh_names+=($fh_name)
    printf -v fh_text "%s() {\n%s\n}" $fh_name $functions[$fh_name]
    print -r -- "command eval ${(qq)fh_text}"
  done
  fh_end
  fh_begin fh_names
  print -rl -- ${fh_names:#_*}
  fh_end
'

# In a login shell of the Bourne family. It logs out properly only if it stayed for as long as the driver.
fh_in_login_shell() {
  set +eu
  IFS=$(printf ' \t\n.') IFS=${IFS%.}
  printf '\n%s\n' "$fh_marker"
  [ -z "$BASH_VERSION" ] || { fh_bash_functions; fh_trap=$(trap -p EXIT); }
  [ -z "$ZSH_VERSION" ] || (eval "$fh_zsh_functions")
  /bin/sh -c "$fh_call" sh fh_report "$fh_trap" && exit
  exec true
}

# Succeeds, once the driver has ended, if the login has something to end at its exit, such as an ssh-agent.
fh_report() {
  printf '\n%s\n' "$fh_marker"
  export -p
  printf 'fh_trouble=; umask '
  umask
  for limit in c d f l n s v; do
    printf 'ulimit -S -%s ' $limit
    ulimit -S -$limit || echo
  done
  printf '%s.\n' "$fh_marker"
  [ -n "$1$SSH_AGENT_PID" ] || return
  while kill -0 "$fh_driver_pid"; do sleep 1; done
}
