# The server as a destination: unpack into a hidden folder, the stage; verify; prepare all that can fail;
# and only then publish. `keeper.py` does the same on the client's machine.
#
# The work is done in the destination folder. `./a/b` there is staged as `$payload/./a/b`.
# $state is the exit code: an `Outcome` of `outcome.py`, and true at every step.

# attempt COMMAND... sets $why to the cause that ends its last complaint.
attempt() {
    why=$("$@" 2>&1) && return
    why=${why##*: }
    why=${why%%"$nl"*}
    return 1
}

# refuse PATH CAUSE
refuse() {
    [ "$1" != . ] || fail "$PWD: $2"
    fail "${PWD%/}${1#.}: $2"
}

# each_folder FUNCTION FOLDER calls it for FOLDER, and for each one below that is a folder at both ends.
each_folder() {
    "$1" "$2"
    for below in "$payload/$2"/*/ "$payload/$2"/.[!.]*/ "$payload/$2"/..?*/; do
        below=${below%/}
        below=$2/${below##*/}
        if is_folder "$payload/$below" && is_folder "$below"; then each_folder "$1" "$below"; fi
    done
}

# each_batch FUNCTION STAGED FOLDER sets $folder, and calls it with what has to move there, many at a time.
each_batch() {
    action=$1 from=$2 folder=$3
    set --
    for entry in "$from"/* "$from"/.[!.]* "$from"/..?*; do
        exists "$entry" || continue
        is_folder "$entry" && is_folder "$folder/${entry##*/}" && continue
        set -- "$@" "$entry"
        [ $# -lt 128 ] || { "$action" "$@"; set --; }
    done
    [ $# = 0 ] || "$action" "$@"
}

check_kinds() {
    for new; do
        old=$folder/${new##*/}
        if exists "$old" && { is_folder "$new" || is_folder "$old"; }; then
            refuse "$old" "it is a folder at one end and not at the other"
        fi
    done
}

# Across a mount point or a quota's border `mv` does not rename: it deletes the old file, then copies.
# A hard link fails in the same places. Where one does, the files get a second stage in their own folder.
bring_near() {
    near=$folder/$stage_name
    [ "$folder" != . ] && [ ! -f "$near" ] || return 0
    [ ! -d "$near" ] && ln "$stage/checksum" "$near" 2>/dev/null && return
    for new; do # but for those that are to be rewritten in place
        shift
        if exists "$new"; then set -- "$@" "$new"; fi
    done
    [ $# != 0 ] || return 0
    [ -d "$near" ] || attempt mkdir -m 700 "$near" || refuse "$folder" "$why"
    attempt cp -a "$@" "$near/" || refuse "$folder" "$why"
    remove "$@"
}

prepare_batch() {
    check_kinds "$@"
    inherit "$@"
    bring_near "$@"
}

prepare() {
    [ -w "$payload/$1" ] || chmod u+rwx "$payload/$1"
    each_batch prepare_batch "$payload/$1" "$1"
}

rename_all() {
    [ $# = 1 ] || state=3
    attempt mv -f "$@" "$folder/" || refuse "$folder" "$why"
    state=3
}

# Moving a folder rewrites its `..`, so a read-only one is unlocked for the move.
move() {
    locked=
    for new; do
        if is_folder "$new"; then locked=$nl$(find "$@" -prune -type d ! -perm -200)$nl; break; fi
    done
    for new; do
        shift
        case $locked in
            *"$nl$new$nl"*) chmod u+w "$new"; rename_all "$new"; chmod u-w "$folder/${new##*/}" ;;
            *) set -- "$@" "$new" ;;
        esac
    done
    [ $# = 0 ] || rename_all "$@"
}

publish() {
    if [ "$1" != . ] && [ -d "$1/$stage_name" ]; then from=$1/$stage_name; else from=$payload/$1; fi
    each_batch move "$from" "$1"
}

clear_near() { [ "$1" = . ] || [ ! -e "$1/$stage_name" ] || remove "$1/$stage_name"; }

discard() {
    each_folder clear_near .
    [ -z "$may_resume" ] || keep_partial
    if [ "$state" = 4 ]; then remove "$payload" "$stage/new"; else remove "$stage"; fi
}

# A write that fits in part has no errno, so tar may not name the cause. One byte more meets it again.
explain() {
    case $1 in *[Ww]r[io]te*)
        may_resume=
        attempt dd if=/dev/zero of="$stage/probe" bs=1 count=1 seek="$(measure "$stage" largest)" || refuse . "$why"
        ;;
    esac
    fail "$1"
}

# set_time STAMP FILE... is for the files that differ in nothing else.
set_time() {
    stamp=$1
    shift
    touch_all "$@" || for each; do touch_all "$each" || warn_of_time "$each"; done
}

touch_all() {
    for file; do is_file "$file" || return; done
    TZ=UTC0 touch -c -t "$stamp" "$@" 2>/dev/null
}

# receive FOLDER STAGE_NAME PARTIAL [OLD_FILE] merges the archive's `payload` into FOLDER, if its last member,
# `checksum`, arrives and agrees. Input that is cut short is the only way to stop it, so that it
# can always clean up, and never publishes by halves. Before the archive comes one line of orders, which
# defines `begin_patches`, `finish_patches` and `set_times`.
receive() {
    enter "$1"
    trap '' HUP INT PIPE TERM XFSZ
    stage_name=$2 stage=./$2 partial=./$3 old_file=$4 state=1 cannot_rename= may_resume=
    IFS= read -r orders && eval "$orders" || exit
    # Under a default ACL the umask counts for nothing, so the mode is given.
    if ! attempt mkdir -m 700 "$stage"; then
        # A file can be writable in a folder that is not.
        cannot_rename=$why stage=${TMPDIR:-/tmp}/$2
        case $why in *denied | Read-only*) ;; *) refuse . "$why" ;; esac
        [ -n "$4" ] && [ -w "./$4" ] && mkdir -m 700 "$stage" 2>/dev/null || refuse . "$why"
    fi
    payload=$stage/payload
    trap 'discard; exit "$state"' EXIT
    begin_patches
    [ -n "$cannot_rename" ] || may_resume=yes
    attempt mkdir "$stage/$stage_name.unpublished" || refuse . "$why"
    complaints=$(
        trap - PIPE
        {
            { unpacking payload 4>&1 >&5 | $sha256 >"$stage/found"; } 5>&1 |
                (cd "$stage" && tar -xpof - && cat >/dev/null)
        } 2>&1
    ) || explain "$complaints"
    read -r expected <"$stage/checksum" && rmdir "$stage/$stage_name.unpublished" || exit
    may_resume=
    read -r found _ <"$stage/found" || explain "$complaints"
    [ "$found" = "$expected" ] || fail "what arrived does not have the checksum of what was sent"
    finish_patches
    [ -d "$payload" ] || mkdir "$payload"
    each_folder prepare .
    rewrite_all
    each_folder publish .
    state=3
    set_times
    state=0
    printf %s "$warnings" >&2
}
