# The server's side of a copy. Farhand appends one call to send, receive or measure.
#
# The checksum is the SHA-256 of the files' contents, one after another. A second tar takes them
# from the stream as it passes, so nothing is read twice and no file costs a process.

# GNU tar would read backslashes in a name as escapes, and macOS would add ._ files.
export LC_ALL=C LS_BLOCK_SIZE=1 TAR_OPTIONS=--no-unquote COPYFILE_DISABLE=1

fail() {
    printf '%s\n' "$1" >&2
    exit 1
}

# enter FOLDER, which must still be the real path that the gate saw.
enter() {
    command -v tar >/dev/null || fail "the server has no tar"
    for sha256 in sha256sum sha256 'shasum -a 256' 'openssl dgst -sha256 -r' ''; do
        command -v "${sha256%% *}" >/dev/null && break
    done
    [ -n "$sha256" ] || fail "the server has none of sha256sum, sha256, shasum and openssl"
    [ -d "$1" ] || fail "there is no folder $1"
    cd -P "$1" 2>/dev/null || fail "$1: Permission denied"
    [ "$PWD" = "$1" ] || fail "$1 has become a link since it was looked at"
}

# Passes a tar stream on, and writes the checksum of the members named in "$@" to descriptor 4.
# Of the names for a descriptor, only /dev/stderr exists everywhere.
checksummed() {
    { tee /dev/stderr 2>&3 | { tar -xOf - "$@" 2>/dev/null; cat >/dev/null; } | $sha256 >&4; } 3>&1
}

# send FOLDER NAME writes an archive. Standard error ends with two lines, in either order: tar's
# exit code and the checksum. They are held back so that none of tar's own complaints can follow.
send() {
    enter "$1"
    { outcome=$({ { tar -cf - "$2"; echo "$?" >&4; } | checksummed | cat >&5; } 4>&1); } 5>&1
    printf '%s\n' "$outcome" >&2
}

measure() {
    cd "$1" && find . -type f -exec ls -lnq {} + | awk '{ bytes += $5 } END { printf "%.0f", bytes }'
}

is_folder() { [ -d "$1" ] && [ ! -L "$1" ]; }
exists() { [ -e "$1" ] || [ -L "$1" ]; }

# check STAGED FOLDER fails if anything is in the way of merging them.
check() {
    [ -w "$2" ] && [ -x "$2" ] || fail "$2: Permission denied"
    [ -w "$1" ] || chmod u+rwx "$1"
    for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
        old=$2/${entry##*/}
        if is_folder "$entry" && is_folder "$old"; then
            check "$entry" "$old"
        elif is_folder "$entry" || is_folder "$old"; then
            exists "$entry" && exists "$old" && fail "$old: it is a folder at one end and not at the other"
        fi
    done
}

# move STAGED FOLDER renames all that is not a folder on both sides, many to a process.
move() {
    from=$1 to=$2
    set --
    for entry in "$from"/* "$from"/.[!.]* "$from"/..?*; do
        if ! is_folder "$entry"; then
            exists "$entry" && set -- "$@" "$entry"
        elif is_folder "$to/${entry##*/}"; then
            continue
        elif [ -w "$entry" ]; then
            set -- "$@" "$entry"
        else # moving a folder rewrites its `..`
            chmod u+w "$entry" && mv "$entry" "$to/" && chmod u-w "$to/${entry##*/}" || return
        fi
        [ $# -lt 128 ] || { mv -f "$@" "$to/" && set --; } || return
    done
    [ $# = 0 ] || mv -f "$@" "$to/"
}

merge() {
    move "$1" "$2" || exit 3
    for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
        if is_folder "$entry"; then merge "$entry" "$2/${entry##*/}"; fi
    done
}

discard() {
    rm -rf "$stage" 2>/dev/null || { chmod -R u+rwx "$stage" && rm -rf "$stage"; }
}

# receive FOLDER STAGE [OLD_FILE] merges the archive's `payload` into FOLDER, if its last member,
# `checksum`, arrives and agrees. Input that is cut short is the only way to stop it, so that it
# can always clean up, and never publishes by halves. Exit code 3 means that it did all the same.
receive() {
    enter "$1"
    trap '' HUP INT PIPE TERM
    stage=./$2
    why=$(umask 077 && mkdir "$stage" 2>&1) || fail "$1: ${why##*: }"
    trap discard EXIT
    found=$(
        trap - PIPE
        { checksummed payload | (cd "$stage" && tar -xpof - && cat >/dev/null); } 4>&1
    ) || exit 1
    read -r expected <"$stage/checksum" || exit 1
    [ "${found%% *}" = "$expected" ] || fail "what arrived does not have the checksum of what was sent"
    check "$stage/payload" "$1"
    if [ -n "$3" ]; then
        chown "$(ls -lnd "./$3" | awk '{ print $3 ":" $4; exit }')" "$stage/payload/$3" 2>/dev/null
    fi
    merge "$stage/payload" "$1"
}
