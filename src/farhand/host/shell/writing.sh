# Replacing a file's content, and nothing else about it, only once all of the content is here.

# Sets $problem, and $version (empty for a new file).
check() {
  resolve "$path"
  version=
  [ -z "$problem" ] || return
  [ ! -e "$path" ] || version_of "$path"
  if [ "$real" != "$path" ]; then # a link appeared after the fence judged this path
    problem=ESTALE
  elif [ -e "$path" ] && [ ! -f "$path" ]; then
    problem=EINVAL
  elif [ -n "$expected" ] && [ "$expected" != "${version:-absent}" ]; then
    problem=ESTALE
  elif [ -e "$path" ] && [ ! -w "$path" ]; then
    attempt open_for_writing # for the real cause, such as a read-only file system
  fi
  [ -z "$problem" ]
}

# Run a command, and keep its complaint in $problem if it fails.
attempt() {
  complaint=$("$@" 2>&1) && return
  problem=${complaint:-EIO}
  return 1
}

open_for_writing() { true >>"$path"; }
store_in() { store >"$1"; }
copy() { store <"$1" >"$2"; }

# `imitate` creates $staged with all of the old file's attributes, or fails. A plain `cp -p` may drop some
# without a word. BusyBox's and toybox's always do, and others are not trusted where there are tools to set them.
case $(cp --help 2>&1; command -v setfacl; command -v setfattr; command -v setextattr) in
  *--attributes-only*) imitate() { cp --attributes-only --preserve=all,xattr "$path" "$staged"; } ;;
  *BusyBox* | *oybox* | */set*) imitate() { false; } ;;
  *) imitate() { cp -p "$path" "$staged"; } ;;
esac

# Takes a path, its real path and its kind, any number of times.
check_premises() {
  problem=
  while [ $# -gt 0 ]; do
    resolve "$1"
    if [ -d "$1" ]; then kind=directory; elif [ -f "$1" ]; then kind=file; elif [ -e "$1" ]; then kind=other; else kind=; fi
    [ "$problem$real $kind" = "$2 $3" ] || { problem=ESTALE; return 1; }
    shift 3
  done
}

prepare() {
  check_premises "$@" && check || return
  [ -d "$folder" ] || attempt mkdir -p "$folder" || return
  if [ -n "$version" ]; then
    umask 077
    imitate && true >"$staged" && imitated=yes && return
    rm -f "$staged"
    # A file can be writable in a folder that is not.
    true >"$staged" || stem=$spare_stem staged=$spare_stem.tmp
  fi
  true >"$staged" || attempt store_in "$staged" </dev/null
}

# Whether a rename keeps the links, the owner and the mode, and would be seen through every mount.
can_replace() {
  [ -n "$imitated" ] || return
  mounted=$nl$(mounted_files "${path##*/}")$nl
  set -f
  set -- $version
  case $mounted in *"$nl$3$nl"*) return 1 ;; esac
  old="$1 $4 $5"
  set -- $(describe "$staged")
  [ "$old" = "${1#"$token"} 1 $5" ]
}

# Write in place. The recovery copy outlives us only if the file may be torn.
overwrite() {
  recovery=$stem.$label.recovery bits=
  [ ! -u "$path" ] || bits=u+s
  [ ! -g "$path" ] || bits=${bits:+$bits,}g+s
  umask 077
  if attempt copy "$path" "$recovery" && ! attempt copy "$staged" "$path" &&
    ! cmp -s "$recovery" "$path" && ! copy "$recovery" "$path"; then
    problem="the write failed; the old content is in $recovery"
    return
  fi
  rm -f "$recovery"
  [ -z "$bits" ] || chmod "$bits" "$path" # writing clears them
}

commit() {
  check || return
  if [ -z "$version" ]; then
    attempt mv -f "$staged" "$path"
  else
    can_replace && mv -f "$staged" "$path" || overwrite # a mount point cannot be renamed over
  fi
  [ -n "$problem" ] || version_of "$path"
}

discard_staged() {
  for each in "$folder/$name.tmp" "$spare_stem.tmp"; do
    [ ! -e "$each" ] || rm -f "$each"
  done
}

# put PATH EXPECTED SIZE NAME LABEL [PREMISE...], then SIZE bytes, then a line that proves they all came.
put() {
  path=$1 expected=$2 length=$3 name=$4 label=$5
  folder=${1%/*} spare_stem=${TMPDIR:-/tmp}/$4
  folder=${folder:-/}
  shift 5
  (
    trap '' HUP PIPE TERM XFSZ # only the end of input stops a write, so that it is never cut short
    stem=$folder/$name staged=$folder/$name.tmp imitated=
    if prepare "$@"; then
      problem=$(take "$length" | { attempt store_in "$staged" || { cat >/dev/null; printf %s "$problem"; }; })
    else
      take "$length" >/dev/null
    fi
    read -r proof
    [ "$proof" = "$name" ] || { discard_staged; exit 1; }
    lock=${stem%/*}/.farhand-$label.lock
    if [ -z "$problem" ] && take_lock "$lock" "${name#*-}"; then
      commit
      rm -f "$lock"
    fi
    discard_staged
    if [ -n "$problem" ]; then refuse "$problem"; else printf %s "$version"; say ok; fi
  ) || { discard_staged; exit 1; }
}
