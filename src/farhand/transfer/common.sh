# What both directions of a copy need on the server. The caller sets $sample: a tar archive of one file that
# holds "ok", as a format for printf in which a space stands for a NUL.
#
# The checksum is the SHA-256 of the files' contents, one after another. A second tar takes them
# from the stream as it passes, so nothing is read twice and no file costs a process.

# GNU tar would read backslashes in a name as escapes, and macOS would add ._ files.
export LC_ALL=C TAR_OPTIONS=--no-unquote COPYFILE_DISABLE=1

fail() {
    printf '%s\n' "$1" >&2
    exit 1
}

# To OpenBSD's tar, -O names a format, so `tar -xO` writes files. The sample's file is called `.`, which
# no tar can write.
tar_can_print() {
    [ "$(cd / && printf "$sample" | tr ' ' '\000' | tar -xOf -)" = ok ]
} 2>/dev/null

# enter FOLDER, which must still be the real path that the gate saw.
enter() {
    command -v tar >/dev/null || fail "the server has no tar"
    tar_can_print || fail "the server's tar cannot extract to standard output (-O). Put GNU tar or bsdtar first on its PATH, as tar"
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

# measure FOLDER FIGURE prints the `sum` or the `largest` of the sizes of its files.
measure() {
    LS_BLOCK_SIZE=1 find "$1" -type f -exec ls -ln {} + |
        awk '/^-/ { sum += $5; if ($5 > largest) largest = $5 } END { printf "%.0f", '"$2"' }'
}
