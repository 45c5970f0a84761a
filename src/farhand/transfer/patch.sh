# Building a file in the stage from one that the server has. The pieces in which they differ arrive as
# `pieces/KEY/N`, where N is how many chunks come before the piece. `local_stage.py` does the same for the client.

# begin_patch FILE BASIS. Without its basis the file comes out wrong, and the client then sends it whole.
begin_patch() {
    staged=$payload/$1
    [ -d "${staged%/*}" ] || attempt mkdir -p "${staged%/*}" || refuse "$1" "$why"
    if [ "$2" = old ]; then
        ! is_file "$1" || attempt cp "$1" "$staged" || refuse "$1" "$why"
    elif is_ours "$partial" && is_file "$partial/payload/$1"; then
        mv "$partial/payload/$1" "$staged"
    fi
    [ -f "$staged" ] || true >"$staged"
    chmod 600 "$staged"
}

# apply_pieces STAGE FILE KEY
apply_pieces() {
    for piece in "$1/pieces/$3"/*; do
        [ -f "$piece" ] && is_file "$1/payload/$2" || continue
        dd if="$piece" of="$1/payload/$2" bs="$chunk" seek="${piece##*/}" conv=notrunc && rm -f "$piece" || return
    done
}

# finish_patch FILE KEY SIZE SHA256 MODE STAMP
finish_patch() {
    staged=$payload/$1
    is_file "$staged" || refuse "$1" "it is no longer a file"
    attempt apply_pieces "$stage" "$1" "$2" && attempt dd if=/dev/null of="$staged" bs=1 seek="$3" ||
        refuse "$1" "$why"
    case $($quick_sha256 <"$staged") in "$4"*) ;; *) state=5; refuse "$1" "it changed meanwhile" ;; esac
    attempt env TZ=UTC0 touch -t "$6" "$staged" && attempt chmod "$5" "$staged" || refuse "$1" "$why"
}
