# What a file keeps when a copy replaces it. `replacing.py` has the same rules for the client's machine.
#
# The staged file is given the old one's mode, owner and attributes, and is later renamed over it. Where
# that would lose something, the old file is rewritten in place instead.

warnings= is_surveyed= one_by_one= allowed_owner=

warn() { warnings="${warnings}warning: ${PWD%/}${1#.} $2.$nl"; }
warn_of_time() { warn "$1" "could not be given its source's time"; }

# What is worth finding out only if a file is replaced. `describe FILE...` prints MODE,LINKS,OWNER,DEVICE,INODE.
survey() {
    is_surveyed=yes
    mounted=" $(mounted_files "$old_file" | tr '\n' ' ')"
    # It is tried out, because a cp that took the option but emptied the file would lose the copy.
    has_gnu_cp=
    cp --attributes-only --preserve=mode,xattr "$stage/checksum" "$stage/found" &&
        [ -s "$stage/found" ] && has_gnu_cp=yes
    if stat -c %i /; then
        describe() { stat -c %a,%h,%u:%g,%d,%i "$@"; }
    elif stat -f %i /; then
        describe() { stat -f %p,%l,%u:%g,%d,%i "$@"; }
    else
        describe() {
            for each; do
                ls -ldin "$each" | awk 'NR == 1 {
                    for (i = 4; i <= 10; i += 3) bits = bits * 2 + (substr($2, i, 1) ~ /[sStT]/)
                    for (i = 2; i <= 10; i++) bits = bits * 2 + (substr($2, i, 1) ~ /[rwxst]/)
                    printf "%o,%s,%s:%s,0,%s\n", bits, $3, $4, $5, $1
                } END { exit !NR }' || return
            done
        }
    fi
} >/dev/null 2>&1

# take_facts NEW OLD, as `describe` prints them. $mode is the old one's. If only the new file is a program,
# the owner may run it, and so may readers whom its mode lets. Shells disagree on octal, so a mode's
# digits are taken apart as decimal.
take_facts() {
    IFS=,
    set -- $1 $2
    unset IFS
    new_mode=$(($1 % 1000)) new_links=$2 new_owner=$3 old_mode=$(($6 % 10000)) links=$7 owner=$8 device=$9
    inode=${10} mode=$(($6 % 1000))
    case $mode,$new_mode in
        *[1357]*,*) ;;
        *,*[1357]*)
            group_runs=$((mode / 10 % 10 / 4 & new_mode / 10 % 10)) others_run=$((mode % 10 / 4 & new_mode % 10))
            mode=$((mode + 100 + group_runs * 10 + others_run))
            ;;
    esac
}

copy_attributes() {
    [ -n "$has_gnu_cp" ] || return 0
    chmod u+w "$staged" && cp --attributes-only --preserve=mode,xattr "$1" "$staged" && new_mode=$old_mode
}

# Gives the staged file all that the old one has. Fails if the owner or an attribute cannot be given.
imitate() {
    staged=$payload/$1
    if [ "$new_links" != 1 ]; then # its other names must not change with it
        attempt cp -p "$staged" "$stage/own" && attempt mv -f "$stage/own" "$staged" || refuse "$1" "$why"
        new_links=1
    fi
    {
        copy_attributes "$1" &&
            { [ "$new_mode" = "$mode" ] || chmod "$mode" "$staged"; } &&
            { [ "$new_owner" = "$owner" ] || chown "$owner" "$staged"; } && allowed_owner=$owner
    } 2>/dev/null
}

imitate_or_warn() {
    imitate "$1" && return
    {
        # Without the old group or the old ACL, the group's bits would let other people in.
        chgrp "${owner#*:}" "$staged" && copy_attributes "$1" || mode=$((mode / 100 * 100 + mode % 10 * 11))
        chmod "$mode" "$staged"
    } 2>/dev/null
    warn "$1" "could not keep all of its owner, group and attributes"
}

# Other hard links keep the old content, since they may be a snapshot made with `cp -al`.
plan_rewrite_alone() {
    why="it has other hard links"
    [ "$links" = 1 ] && plan_rewrite "$1"
}

# Deals with one file, or fails to leave it to the single `cp` that serves all the ordinary ones.
replace_with_care() {
    case $mounted in *" $inode "*) is_mounted=yes ;; *) is_mounted= ;; esac
    if [ -n "$is_mounted$cannot_rename" ]; then
        plan_rewrite "$1" || refuse "$1" "$why${is_mounted:+ (it is bind-mounted, so it must be rewritten in place)}"
    elif [ -z "$has_gnu_cp" ] && [ $((mode / 10 % 10 & ~(mode % 10))) != 0 ]; then
        # Here an ACL cannot be seen. But one that lets anybody in shows as group bits that others lack.
        plan_rewrite_alone "$1" || { warn "$1" "lost its ACL, if it had one: $why"; imitate_or_warn "$1"; }
    elif [ -n "$has_gnu_cp" ] && [ "$one_by_one$new_links,$mode" = "1,$old_mode" ] &&
        { [ "$owner" = "$new_owner" ] || [ "$owner" = "$allowed_owner" ]; }; then
        return 1
    else
        imitate "$1" || plan_rewrite_alone "$1" || imitate_or_warn "$1"
    fi
}

# inherit STAGED... deals with those that replace a file in $folder.
inherit() {
    for new; do
        shift
        old=$folder/${new##*/}
        if is_file "$old" && is_file "$new"; then set -- "$@" "$new" "$old"; fi
    done
    [ $# != 0 ] || return 0
    [ -n "$is_surveyed" ] || survey
    facts=$(describe "$@") || exit
    new_facts=
    for fact in $facts; do
        [ -n "$new_facts" ] || { new_facts=$fact; continue; }
        take_facts "$new_facts" "$fact"
        replace_with_care "$2" || set -- "$@" "$2"
        new_facts=
        shift 2
    done
    [ $# != 0 ] || return 0
    for old; do
        [ -w "$payload/$old" ] || { (cd "$payload" && chmod u+w "$@"); break; }
    done
    cp --attributes-only --preserve=mode,ownership,xattr "$@" "$payload/$folder/" 2>/dev/null && return
    one_by_one=yes
    for old; do shift; set -- "$@" "$payload/$old"; done
    inherit "$@"
}
