# Checkpoints of a workspace, in a git store of our own: ~/.farhand/checkpoints/NAME.
#
# A checkpoint is two trees. One holds the contents. The other has an entry for every file and folder, whose
# "object name" is really its mode and owner, since git keeps neither those nor empty folders. Each has an index.
#
# Most checkpoints find nothing new, so that case does only what `git status` does. It sees all but three things,
# which are listed here and looked at with `stat`: `folders`, the files that are `left` out, and `recent` ones.
#
# The caller exports $describe (describe.sh), $marker and the limits. `checkpoints.py` has the exit codes.

attempt() { problem=$("$@" 2>&1); }
store_in() { cat >"$1"; }

# Nothing of the login's or the project's git may apply: no config, hook, filter or conversion of line ends.
use_store() {
  command -v git >/dev/null || exit 3
  command -v awk >/dev/null || exit 6
  unset GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_CONFIG \
    GIT_CONFIG_COUNT GIT_CONFIG_PARAMETERS GIT_LITERAL_PATHSPECS GIT_ATTR_SOURCE GIT_NAMESPACE
  store=$HOME/.farhand/checkpoints/$1
  export GIT_DIR="$store" HOME="$store" XDG_CONFIG_HOME="$store" GIT_CONFIG_GLOBAL=/dev/null \
    GIT_CONFIG_NOSYSTEM=1 LC_ALL=C work="$store/work"
  umask 077
}

make_store() {
  mkdir -p "$store/objects" "$store/refs/kept" "$store/info" "$work" &&
    echo 'ref: refs/heads/none' >"$store/HEAD" && echo 1 >"$store/version" &&
    echo '* -text -filter -ident -working-tree-encoding' >"$store/info/attributes" &&
    printf '[core]\nlooseCompression = 1\nprotectNTFS = false\nprotectHFS = false\n[index]\nversion = 4\n' >"$store/config"
}

modes() { GIT_INDEX_FILE=$store/modes git "$@"; }

# Every .gitignore is kept, even one that ignores itself, so that a change of the rules is seen.
list_new() {
  modes ls-files -z --others --directory --exclude-per-directory=.gitignore \
    -x '!.gitignore' -x '.farhand-*' -x '.[Gg][Ii][Tt]'
}

# facts LIST FORMAT
facts() { [ ! -s "$store/$1" ] || xargs -0 stat "$as" "$2" -- <"$store/$1" 2>/dev/null; }

# look_again LIST FORMAT moves the whole list to those that may have changed, if any of it has.
look_again() {
  [ -s "$store/$1" ] || return 0
  facts "$@" | cmp -s - "$store/$1.facts" && return
  rm -f "$store/state"
  cat "$store/$1" >>"$work/found" && true >"$store/$1"
}

# Without a state, the indexes are not to be trusted: an earlier checkpoint was cut short.
start_afresh() {
  rm -f "$store/index" "$store/modes" "$store"/*.lock "$store/folders" "$store/left" "$store/recent"
  printf '.\0' >"$work/found"
  printf %s "$PWD" >"$store/root"
  state= tidied=0
}

find_changes() {
  git diff-files -z --name-only >"$work/dirty" &
  dirty=$!
  list_new >"$work/new" &
  true >"$work/found"
  look_again folders "$of_folder"
  look_again left "$of_file"
  look_again recent "$of_file"
  if [ -s "$store/recent" ] && [ "$now" -gt "$settled" ]; then true >"$store/recent" && touch "$store/index"; fi
  wait $! && wait "$dirty" || return
  [ ! -s "$work/dirty" ] && [ ! -s "$work/new" ] || cat "$work/dirty" "$work/new" >>"$work/found"
}

check_size() {
  tr -cd '\0' <"$work/found" | tr '\0' '\n' | cat "$work/sizes" - |
    awk -v files="$most_files" -v bytes="$most_bytes" '{ sum += $1 } END { exit NR > files || sum > bytes }' || exit 5
}

# git names a new folder but not what it holds, so each round goes one level deeper.
describe_all() {
  true >"$work/hash" >"$work/forget" >"$work/sizes"
  rounds=0 has_seen_folders=
  while [ -s "$work/found" ]; do
    [ $((rounds += 1)) -lt 200 ] || exit 5
    [ $rounds = 1 ] || check_size
    xargs -0 -n 500 sh -c "$describe" sh <"$work/found" >"$work/entries" 3>>"$work/hash" 4>>"$work/forget" \
      5>>"$store/folders" 6>>"$store/left" 7>>"$store/recent" 8>>"$work/sizes" || return
    true >"$work/found"
    [ -e "$work/again" ] || break
    has_seen_folders=yes
    rm "$work/again" && modes update-index -z --index-info <"$work/entries" && true >"$work/entries" &&
      list_new >"$work/found" || return
  done
  [ $rounds = 1 ] && [ ! -s "$work/new" ] || check_size
}

write_modes() {
  { [ ! -s "$work/entries" ] || modes update-index -z --index-info <"$work/entries"; } && modes write-tree
  [ -z "$has_seen_folders" ] || facts folders "$of_folder" >"$store/folders.facts"
  facts left "$of_file" >"$store/left.facts"
  facts recent "$of_file" >"$store/recent.facts"
}

write_contents() {
  { [ ! -s "$work/forget" ] || git update-index -z --force-remove --stdin <"$work/forget"; } &&
    git update-index -z --add --remove --replace --stdin <"$work/hash" && git write-tree
}

# A reference keeps a checkpoint's objects. One that is replaced gets the time of that as its name.
refer() {
  echo "${2%-*}" >"$store/refs/$1-contents" && echo "${2#*-}" >"$store/refs/$1-modes"
}

record() {
  rm -f "$store/state"
  describe_all || return
  write_modes >"$work/tree" &
  contents=$(write_contents) || return
  wait $!
  read -r tree <"$work/tree" || return
  [ -z "$state" ] || [ "$state" = "$contents-$tree" ] || refer "kept/$now-$state" "$state" || return
  state=$contents-$tree
  settled=$(($(date +%s) + 1))
  refer now "$state" && echo "$state $settled $tidied" >"$store/state"
}

# Once a day: drop what is too old, then the older half for as long as the store is too large.
tidy() {
  tidied=$now
  for each in "$store"/refs/kept/*; do
    name=${each##*/}
    [ ! -e "$each" ] || [ "${name%%-*}" -gt $((now - days * 86400)) ] || rm -f "$each"
  done
  while git prune && set -- "$store"/refs/kept/* && [ -e "$1" ] &&
    [ "$(du -sk "$store" | cut -f 1)" -gt $((most_bytes / 512)) ]; do
    printf '%s\n' "$@" | head -n $((($# + 1) / 2)) | while IFS= read -r each; do rm -f "$each"; done
  done
  find "$work" -name 'note.*' -mtime "+$days" -exec rm -f {} +
  touch "$store/version"
  find "${store%/*}"/*/version -mtime "+$days" | while IFS= read -r each; do rm -rf "${each%/version}"; done
  echo "$state $settled $tidied" >"$store/state"
}

# Of the paths that are new since the trees $1 and $2, those that the rules of that time ignored.
# They may well have been there already.
list_once_ignored() {
  rules=':(glob)**/.gitignore'
  grep -q '\.gitignore' "$work/compared" || return 0
  rm -rf "$work/old" "$work/old.index" && mkdir "$work/old" && (
    cd "$work/old" && export GIT_WORK_TREE="$PWD" GIT_INDEX_FILE="$work/old.index" && git read-tree "$1" &&
      git ls-files -z -- "$rules" | git checkout-index -z --stdin &&
      git diff-tree -r -z --name-only --diff-filter=A "$2" "$tree" | git check-ignore -z --no-index --stdin
    [ $? -le 1 ]
  )
}

compare() {
  contents=${state%-*} tree=${state#*-}
  { [ "$2" = "$tree" ] || git diff-tree -r -z "$2" "$tree"; } && printf '.\0' &&
    git diff-tree -r -z "$1" "$contents" >"$work/compared" && cat "$work/compared" && printf '.\0' &&
    { [ "$2" = "$tree" ] || list_once_ignored "$@"; }
}

# checkpoint FOLDER NAME RANDOM [SINCE] prints the checkpoint's name and the real folder. Given an earlier one that
# differs, it goes on with three lists: the changes of the modes, those of the contents, and `list_once_ignored`.
#
# Of two that are sent together, the first has SINCE `+NOTE`, and leaves its name in a note. The second has `-NOTE`.
checkpoint() {
  cd -P "$HOME" && home=$PWD
  cd -P "$1" || exit
  case $home/ in "${PWD%/}"/*) exit 4 ;; esac
  use_store "$2"
  earlier=$4 note=$work/note.${4#?} used=
  case $4 in
    +*) earlier= ;;
    -*) read -r earlier <"$note" && used=$note || exit ;;
  esac
  choose_stat
  now=$(date +%s)
  export GIT_WORK_TREE="$PWD" as of_all now
  [ -e "$store/config" ] || make_store || exit
  take_lock "$store/lock" "$3" || { echo "$problem" >&2; exit 1; }
  trap 'rm -f "$store/lock" ${used:+"$used"}' EXIT
  trap 'exit 1' HUP PIPE TERM
  root=
  [ ! -e "$store/root" ] || IFS= read -r root <"$store/root"
  if [ -s "$store/state" ] && [ "$root" = "$PWD" ]; then
    read -r state settled tidied <"$store/state"
    find_changes || { rm -f "$store/state"; exit 1; }
  else
    start_afresh
  fi
  [ ! -s "$work/found" ] || record || exit 1
  case $4 in +*) echo "$state" >"$note" || exit ;; esac
  printf '%s\0' "$state" "$PWD"
  [ -z "$earlier" ] || [ "$earlier" = "$state" ] || compare "${earlier%-*}" "${earlier#*-}" || exit 1
  [ "$now" -lt $((tidied + 86400)) ] || tidy >/dev/null 2>&1
  exit 0
}

# contents NAME reads the ids of contents, and prints each as `git cat-file --batch` does.
contents() {
  use_store "$1"
  git cat-file --batch
}
