# Looking at paths without following links, and changing all but a file's content. xargs gives the arguments.

# survey PATH... prints two fields for each: what `stat` says, and the text of a link.
survey() {
  choose_stat
  stat_each "$@" | for path; do
    read -r facts
    ! is_behind_a_link "$path" || facts=$no_facts
    text=
    case $facts in a???' '*) text=$(readlink "$path" && echo .) && text=${text%?.} ;; esac
    printf '%s\0' "$facts" "$text"
  done
}

# It works from inside the real folder, so that a link which appears meanwhile leads it nowhere else.
alter_one() {
  folder=${2%/*} name=./${2##*/}
  cd -P "${folder:-/}" || return
  [ "${PWD%/}" = "$folder" ] || { echo "$folder has become a link" >&2; return 1; }
  case $1 in
    remove) rm -f "$name" ;;
    rmdir) rmdir "$name" 2>/dev/null || printf '%s\0' "$1" "$2" ;;
    mkdir) mkdir "$name" ;;
    create) (set -C && true >"$name") ;;
    link) [ ! -e "$name" ] && ln -s -- "$3" "$name" ;;
    chmod) [ ! -L "$name" ] && chmod "$3" "$name" ;;
    chown) chown -h "$3" "$name" 2>/dev/null || printf '%s\0' "$1" "$2" ;;
  esac
}

# alter [VERB PATH ARGUMENT]... stops at the first that fails, but only prints an `rmdir` or a `chown` that does.
# What it makes is private until it is given its mode. xargs goes on after any exit code but 255.
alter() {
  umask 077
  while [ $# != 0 ]; do
    alter_one "$1" "$2" "${3#=}" || { echo "at $2" >&2; exit 255; }
    shift 3
  done
}
