# Watching, stopping and forgetting jobs. Farhand appends one call to a job_* function, and sets:
#
#   latest     how many bytes of the end of each log it wants
#   separator  a random word, which therefore is in no log
#   moved      the ids of the jobs that were started at another address
#
# A server may hold thousands of jobs, so the state of one that has ended is found without starting a program.

root=$HOME/.farhand/jobs living=

read_own_node() {
    set -- $(this_node)
    own_boot=$1 own_namespace=$2 own_machine=$3
    shift 3
    own_name=$*
    marks=" $(echo $(cat /proc/[0-9]*/environ | tr '\0' '\n' | LC_ALL=C grep -a '^FARHAND_JOB=')) "
} 2>/dev/null

# Sets name, to that of the job's node; is_visible, if its processes would be seen from here; and is_elsewhere,
# if they may be alive without being seen. Neither of those is set after a restart.
locate() {
    boot=$own_boot namespace=$own_namespace machine=$own_machine name=$own_name is_visible= is_elsewhere=
    [ ! -s "$job/node" ] || read -r boot namespace machine name <"$job/node"
    if [ "$boot" = "$own_boot" ]; then
        if [ "$namespace" = "$own_namespace" ]; then is_visible=yes; else is_elsewhere=yes; fi
    fi
    [ "$machine $name" = "$own_machine $own_name" ] || is_elsewhere=yes
    [ -e "$job/processes" ] || is_elsewhere=
}

# Sets code and was_full, and tells whether the command's end was written down.
read_status() {
    code=- was_full=-
    if [ -s "$job/status" ]; then
        read -r code <"$job/status"
        return 0
    fi
    for file in "$job"/status.[0-9]*; do
        [ -e "$file" ] && code=${file##*.} was_full=yes
    done
}

# The supervisor removes `processes` just before it renames this. Another node cannot see it at work, and nor
# can its own at every moment: while it turns into `mv`, it has no command line.
read_unpublished_status() { [ ! -e "$job/processes" ] && read -r code <"$job/status.new"; }

# Whether it is worth going through the server's processes for this job.
may_have_processes() {
    if ! has_proc; then
        [ -e "$job/processes" ]
        return
    fi
    case " $moved " in *" $id "*) [ -d "$job" ] || return ;; esac
    case $marks in *" FARHAND_JOB=$id "*) return 0 ;; esac
    [ -e "$job/processes" ] || return
    while read -r line; do
        for process in $line; do [ ! -d "/proc/${process%:*}" ] || return 0; done
    done <"$job/processes"
    return 1
}

# With the mount option hidepid, /proc shows no other user's processes. `kill` still finds their group.
is_proc_partial() { has_proc && [ ! -e /proc/1 ]; }

has_hidden_processes() {
    is_proc_partial && read_pid || return
    case $(LC_ALL=C && kill -0 "-$pid" 2>&1) in *'not permitted'*) ;; *) return 1 ;; esac
}

# Sets state, and remaining: "-", the pids of what is alive, or why that cannot be seen.
observe() {
    job=$root/$id state=gone remaining=-
    locate
    if ! read_status && [ -n "$is_visible" ] && is_supervised; then
        state=running
        return
    fi
    if read_unpublished_status || read_status; then # it may have ended just now
        state=finished
        locate
    fi
    if [ -n "$is_visible" ] && may_have_processes && find_processes; then
        remaining=$(alive_pids | sort -n | tr '\n' ,)
    elif [ ! -d "$job" ]; then
        state=missing
    elif [ -n "$is_visible" ] && has_hidden_processes; then
        remaining=hidden
    elif [ -n "$is_elsewhere" ]; then
        remaining=elsewhere
    fi
} 2>/dev/null

# Prints the job's line: "ID STATE CODE WAS_FULL WAS_STOPPED LIMIT_REACHED REMAINING NODE".
report_state() {
    observe
    limit=- was_stopped=-
    [ ! -e "$job/stopped" ] || was_stopped=yes
    [ ! -s "$job/limit.reached" ] || read -r limit <"$job/limit.reached"
    [ "$state" != running ] || living="$living $pid:$id"
    case $remaining in [0-9]*) living="$living $(echo "$remaining" | sed "s/,/:$id /g")" ;; esac
    echo "$id $state $code $was_full $was_stopped $limit $remaining $name"
}

# Prints "SIZE ID/log" for each log. BusyBox's wc would read all of it.
log_sizes() (
    cd "$root" && LS_BLOCK_SIZE=1 QUOTING_STYLE=literal ls -lndL $(printf '%s/log\n' "$@") | awk '{ print $5, $NF }'
) 2>/dev/null

# Prints the sizes of the logs, the ports, and the end of each. They follow the states, so that an ended job's log is whole.
report_logs() {
    echo "$separator"
    sizes=$(log_sizes "$@")
    echo "$sizes"
    echo "$separator"
    report_ports $living # after the sizes, so that a ready line never comes without its port
    for id; do
        echo "$separator"
        [ ! -s "$root/$id/log" ] || tail -c "$latest" "$root/$id/log"
    done
    echo "$separator"
} 2>/dev/null

job_list() {
    read_own_node
    for id; do report_state; done
    report_logs "$@"
}

# job_log ID LENGTH [OFFSET] adds an offset, and the log from there on. It sends whole blocks, so a little
# more than was asked for. awk does the sums, because mksh's numbers end at 2 GiB.
job_log() {
    job_list "$1"
    set -- $(awk -v size="${sizes%% *}" -v wanted="$2" -v offset="$3" 'BEGIN {
        if (offset == "") offset = size - wanted
        if (offset + 0 > size + 0) offset = size
        first = offset + 0 > 0 ? int(offset / 512) : 0
        printf "%.0f %.0f %.0f", first * 512, first, int(wanted / 512) + 2
    }')
    echo "$1"
    [ ! -s "$job/log" ] || dd if="$job/log" bs=512 skip="$2" count="$3" 2>/dev/null
}

# job_await ID TENTHS SIZE LENGTH [OFFSET] is job_log, once the job has ended, that many tenths of a second have
# passed, or the log no longer has that size. SIZE may be empty.
job_await() {
    job=$root/$1 tenths=$2
    while [ "$tenths" -gt 0 ] && [ ! -e "$job/status" ] && read_pid && kill -0 "$pid"; do
        [ -z "$3" ] || [ "$(log_sizes "$1")" = "$3 $1/log" ] || break
        sleep 0.1 || { sleep 1 && tenths=$((tenths - 9)); }
        tenths=$((tenths - 1))
    done 2>/dev/null
    job_log "$1" "$4" "$5"
}

end_processes() {
    find_processes && remember_alive # their parents may end before they do
    for group in $lost_groups; do end_descendants "$group" '' "$1" & done
    (end_descendants "$leader" "$mark" "$1")
    wait
    if find_processes || is_supervised; then remember_alive; else rm -f "$job/processes"; fi
    # Until the supervisor has been reaped, `kill` finds that in place of a hidden process.
    for _ in 1 2 3; do is_proc_partial && kill -0 "-$pid" && sleep 1; done
} >/dev/null 2>&1

# The mark comes first, so that the command is never seen to have ended without it.
end_command() {
    true >>"$job/stopped"
    end_processes "$1"
    observe
    case $state:$remaining in running:* | gone:[!-]*) rm -f "$job/stopped" ;; esac
} 2>/dev/null

# job_stop ID GRACE
job_stop() {
    read_own_node
    id=$1
    observe
    case $state:$remaining in
        running:* | gone:[0-9]*) end_command "$2" ;;
        finished:[0-9]*) end_processes "$2" ;;
    esac
    job_list "$1"
}

# Removes the jobs of which nothing is alive, and adds the ids of those that could not be removed.
job_forget() {
    read_own_node
    ended=
    for id; do
        report_state
        [ "$state" = running ] || [ "$remaining" != - ] || ended="$ended $id"
    done
    report_logs "$@"
    [ -n "$ended" ] && cd "$root" 2>/dev/null || return 0
    rm -rf $ended
    for id in $ended; do [ ! -e "$id" ] || echo "$id"; done
}
