# Rewriting in place the files that `replace.sh` cannot have renamed over. The stage's `new` holds what they
# are to get, and its `old` what they have, so that a failure can be undone.

rewrites=0 rewritten=

# Cuts to length last, so that the old content's room stays ours until the new is in.
pour() { cat "$1" 1<>"$2" && set -- "$2" $(wc -c <"$1") && dd if=/dev/null of="$1" bs=1 seek="$2"; }

open_to_write() { true >>"$1"; }

# plan_rewrite FILE, after `take_facts`.
# Sets the file aside for `rewrite_all`, beside a copy of the old content. Fails if it cannot be rewritten.
plan_rewrite() {
    case $rewritten in *" $device,$inode="*) # another of its names is being replaced too
        first=${rewritten#*" $device,$inode="}
        eval "first=\$file_${first%% *}"
        cmp -s "$stage/new/$first" "$payload/$1" && rm -f "$payload/$1" && return
        why="two of its names get different contents"
        return 1
        ;;
    esac
    why="Permission denied"
    [ -r "$1" ] && attempt open_to_write "$1" || return
    { [ -d "$stage/old/$folder" ] || attempt mkdir -p "$stage/old/$folder" "$stage/new/$folder"; } &&
        attempt cp "$1" "$stage/old/$1" && attempt touch -r "$1" "$stage/old/$1" &&
        attempt mv "$payload/$1" "$stage/new/$1" || refuse "$1" "$why"
    [ -r "$stage/new/$1" ] || chmod u+r "$stage/new/$1"
    rewrites=$((rewrites + 1))
    rewritten="$rewritten $device,$inode=$rewrites"
    eval "file_$rewrites=\$1 mode_$rewrites=$mode old_mode_$rewrites=$old_mode"
}

# Sets $file, $mode and $old_mode to those of a planned rewrite.
recall() { eval "file=\$file_$1 mode=\$mode_$1 old_mode=\$old_mode_$1"; }

# Puts back the first $1 files, the last first because that frees the room for the others.
restore() {
    undone=$1 is_whole=yes
    while [ "$undone" != 0 ]; do
        recall "$undone"
        cmp -s "$stage/old/$file" "$file" || pour "$stage/old/$file" "$file" || is_whole=
        touch -r "$stage/old/$file" "$file"
        [ "$old_mode" -lt 1000 ] || chmod "$old_mode" "$file" # writing clears the set-id bits
        undone=$((undone - 1))
    done
    [ -z "$is_whole" ] || state=1
} 2>/dev/null

# All or none. It comes before the renames, which cannot be undone.
rewrite_all() {
    count=0
    while [ "$count" != "$rewrites" ]; do
        count=$((count + 1)) state=4
        recall "$count"
        is_file "$file" || why="it is no longer a file"
        is_file "$file" && attempt pour "$stage/new/$file" "$file" && continue
        failed=$file
        is_file "$file" || count=$((count - 1))
        restore "$count"
        refuse "$failed" "$why"
    done
    while [ "$count" != 0 ]; do
        recall "$count"
        count=$((count - 1)) state=3
        touch -r "$stage/new/$file" "$file" 2>/dev/null || warn_of_time "$file"
        [ "$mode" = "$old_mode" ] || attempt chmod "$mode" "$file" ||
            warn "$file" "could not be given the mode $mode: $why"
    done
}
