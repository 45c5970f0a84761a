# send FOLDER NAME writes an archive. Standard error ends with two lines, in either order: tar's
# exit code and the checksum. They are held back so that none of tar's own complaints can follow,
# and start on a new line because bsdtar may not end its last.
send() {
    enter "$1"
    { outcome=$({ { tar -cf - "$2"; echo "$?" >&4; } | checksummed | cat >&5; } 4>&1); } 5>&1
    printf '\n%s\n' "$outcome" >&2
}
