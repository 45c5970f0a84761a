# The server as a source. Its orders are calls of `piece` and `pack`.

piece() { part "$@" >&7; }

# pack PATH... writes one archive.
pack() { { tar -cf - "$@" || echo "$?" >&6; } | unpacking 4>&1 >&7; }

# send FOLDER ends its standard error with one line: the exit code of each tar that failed, and the checksum.
# That is held back so that none of tar's own complaints can follow, and starts on a new line because bsdtar
# may not end its last.
send() {
    enter "$1"
    orders=$(cat)
    { outcome=$({ { eval "$orders" | $sha256 >&6; } 7>&1 | cat >&5; } 6>&1); } 5>&1
    printf '\n%s\n' "$(printf %s "$outcome" | tr '\n' ' ')" >&2
}
