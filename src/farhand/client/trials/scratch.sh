# The temp folder of the trials, whose $name the caller sets.

# make_scratch PATH... prints the folder's real path, and then those PATHs that the login's home lacks.
make_scratch() {
  for parent in "${TMPDIR:-/tmp}" "$HOME" ''; do
    [ -n "$parent" ] || return
    mkdir -m 700 "$parent/$name" && break
  done
  (cd -P "$parent/$name" && pwd) || return
  for each; do [ -e "$HOME/$each" ] || [ -h "$HOME/$each" ] || echo "$each"; done
}

# remove_scratch PARENT PATH... removes the folder, and those PATHs of the home. It prints what is still there.
# A command that was only just stopped may still be writing, so it tries twice.
remove_scratch() {
  parent=${1:-${TMPDIR:-/tmp}}
  shift
  for each; do set -- "$@" "$HOME/${each:?}" && shift; done
  set -- "$@" "$parent/${name:?}" "$HOME/$name"
  rm -rf "$@" || { sleep 1 && rm -rf "$@"; }
  for each; do [ ! -e "$each" ] || echo "$each"; done
}

# remove_if_empty PATH... is for folders of the home that others may have begun to use meanwhile.
remove_if_empty() {
  for each; do rmdir "$HOME/$each"; done
} 2>/dev/null
