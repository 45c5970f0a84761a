# What both directions of a copy need on the server. The caller sets $sample: a tar archive of one file that
# holds "ok", as a format for printf in which a space stands for a NUL. It also sets $chunk, the bytes that
# the pieces of a file are counted in. Calls that name many files come on standard input, as orders.
#
# The checksum is the SHA-256 of the files' contents, one after another. A second tar takes them
# from the stream as it passes, so nothing is read twice and no file costs a process.

# GNU tar would read backslashes in a name as escapes, and macOS would add ._ files.
export LC_ALL=C TAR_OPTIONS=--no-unquote COPYFILE_DISABLE=1

nl='
'

is_file() { [ -f "$1" ] && [ ! -L "$1" ]; }
is_folder() { [ -d "$1" ] && [ ! -L "$1" ]; }
exists() { [ -e "$1" ] || [ -L "$1" ]; }
remove() { rm -rf "$@" 2>/dev/null || { find "$@" -type d -exec chmod u+rwx {} \; 2>/dev/null; rm -rf "$@"; }; }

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
    # OpenSSL is slower to start, but uses the processor's SHA instructions, which older coreutils do not.
    quick_sha256='openssl dgst -sha256 -r'
    command -v openssl >/dev/null || quick_sha256=$sha256
    [ -d "$1" ] || fail "there is no folder $1"
    cd -P "$1" 2>/dev/null || fail "$1: Permission denied"
    [ "$PWD" = "$1" ] || fail "$1 has become a link since it was looked at"
}

# Passes a tar stream on to a pipe, and writes the contents of the members named in "$@" to descriptor 4.
# Of the names for a descriptor, only /dev/stderr exists everywhere.
unpacking() {
    { tee /dev/stderr 2>&3 | { tar -xOf - "$@" 2>/dev/null; cat >/dev/null; } >&4; } 3>&1
}

# part FILE SKIPPED CHUNKS REST prints that many chunks of a file, and that many bytes more.
# Not every `head` has -c, and to some `dd` a count of 0 means no limit.
part() {
    {
        [ "$2" = 0 ] || dd bs="$chunk" skip=$(($2 - 1)) count=1 >/dev/null
        [ "$3" = 0 ] || dd bs="$chunk" count="$3"
        [ "$4" = 0 ] || dd bs="$4" count=1
    } <"$1" 2>/dev/null
}

# measure FOLDER FIGURE prints the `sum` or the `largest` of the sizes of its files.
measure() {
    LS_BLOCK_SIZE=1 find "$1" -type f -exec ls -ln {} + |
        awk '/^-/ { sum += $5; if ($5 > largest) largest = $5 } END { printf "%.0f", '"$2"' }'
}
