# What a comparison asks of a server. `local_tree.py` answers the same for the client's machine.
# It comes after `stat.sh` of `changes`.

# answer FOLDER obeys its orders.
answer() {
    enter "$1"
    choose_stat
    # No path holds two slashes in a row, so they can end one.
    if [ "$as" = -c ]; then format="$of_all %n//"; else format="$of_all %N//"; fi
    eval "$(cat)"
}

end_answer() { printf '\0'; }

need_stat() { stat "$as" "$format" . >/dev/null 2>&1 || fail "the server has no stat"; }

# list PATH [TEST...] does not enter the folders that meet the tests. If something is missing, it ends with `!`.
list() {
    need_stat
    top=$1
    shift
    [ $# = 0 ] || set -- ! -path "$top" \( "$@" \) -prune
    find "$top" -exec stat "$as" "$format" {} + "$@" || printf !
}

facts() { stat "$as" "$format" "$@" 2>/dev/null; }

# digests FILE... prints a line for each that can be read. The tools disagree on how to write an odd name,
# so a file that has one gets a call of `digest`.
digests() { $quick_sha256 "$@" 2>/dev/null; }

# digest FILE CHUNKS REST takes no more than the size that was listed, since a log grows meanwhile.
digest() { [ -r "$1" ] && part "$1" 0 "$2" "$3" | $quick_sha256; }

# content_id FILE CHUNKS REST SIZE, as `changes/entries.py` names a content. Each tool has a twin for SHA-1.
content_id() {
    { printf 'blob %s\0' "$4"; part "$1" 0 "$2" "$3"; } | ${sha256%256*}1${sha256#*256}
} 2>/dev/null

# blocks FILE SIZE COUNT PYTHON. Without Python, each block costs two processes.
blocks() {
    [ -r "$1" ] || return
    if [ -n "$4" ]; then
        "$4" -ISBc "import hashlib, sys
            for _ in range($3): print(hashlib.sha256(sys.stdin.buffer.read($2)).hexdigest())" <"$1"
        return
    fi
    left=$3
    while [ "$left" != 0 ]; do
        dd bs="$2" count=1 | $sha256
        left=$((left - 1))
    done <"$1"
} 2>/dev/null
