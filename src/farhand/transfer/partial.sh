# What a copy leaves for the next attempt when its input is cut short: its stage, renamed to $partial.
# The caller sets $kept_seconds.

is_ours() { is_folder "$1" && [ -O "$1" ]; }

drop_partial() { ! is_ours "$partial" || remove "$partial"; }

# A receiver may not learn for minutes that its link is gone, so the next attempt may do this in its place.
set_aside() {
    is_ours "$stage" && [ -n "$(find "$stage" -type f -size +1024)" ] && ! exists "$partial" && mv "$stage" "$partial"
} 2>/dev/null

# Only files and folders stay, so that nothing is later moved or written through a link.
tidy_partial() {
    is_ours "$partial" && chmod -R u+rwX "$partial" && find "$partial" ! -type d ! -type f -exec rm -f {} +
} 2>/dev/null

remover='
  trap "rm -rf \"\$1\"; exit" TERM
  cd /
  while [ -d "$1" ] && [ "$2" != 0 ]; do sleep 1; set -- "$1" $(($2 - 1)); done
  [ "$2" != 0 ] || rm -rf "$1"
'

# Leaves a process that removes it, unless the next attempt does so in time.
keep_partial() {
    set_aside
    tidy_partial || return
    (trap - TERM; exec sh -c "$remover" farhand-partial "${PWD%/}${partial#.}" "$kept_seconds") </dev/null >/dev/null 2>&1 &
}

# veto STAGE_NAME PARTIAL succeeds if that receiver has published nothing, and now never will. It must remove
# the same mark before it publishes, and only one of the two can.
veto() { rmdir "./$1/$1.unpublished" || rmdir "./$2/$1.unpublished"; } 2>/dev/null

# salvage STAGE_NAME PARTIAL
salvage() {
    stage=./$1 partial=./$2
    [ -z "$1" ] || set_aside
    tidy_partial || fail "there is no $2"
}

# abandon STAGE_NAME PARTIAL. The stage comes first, since its receiver may be setting it aside.
abandon() {
    partial=./$2
    [ -z "$1" ] || remove "./$1"
    drop_partial
} 2>/dev/null
