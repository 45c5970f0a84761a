# The server's side of detached jobs. Farhand appends one call to a job_* function.
#
# A job is the folder ~/.farhand/jobs/ID, which holds: version, command, started, log, pid (of
# the supervisor, which leads the job's session) and, once the command has ended, status.

root=$HOME/.farhand/jobs

# Outlives the command, to write down how it ended. It refuses to run in Farhand's own process
# group, and says "started" only once it has left it.
supervisor='
trap : HUP INT PIPE TERM
kill -0 -$$ && echo $$ >"$1/pid" || exit
echo started
exec >/dev/null
shell=sh
command -v bash && shell=bash
(exec "$shell" -c "$2" "$shell" "$1/command" >>"$1/log" 2>&1)
echo $? >"$1/status.new" && mv "$1/status.new" "$1/status"
'

# Keeps the command out of `ps`, and its file's name out of the shell's error messages.
reader='eval "shift; $(cat "$1")"'

detach() {
    if command -v setsid >/dev/null; then
        setsid "$@" &
    elif command -v bash >/dev/null; then
        bash -c 'set -m; nohup "$@" &' bash "$@"
    else
        set -m
        nohup "$@" &
    fi
}

# job_start ID BYTES, with the command on standard input.
job_start() {
    job=$root/$1
    (umask 077 && mkdir -p "$root" && mkdir "$job") || exit
    if cat >"$job/command" && [ $(wc -c <"$job/command") -eq "$2" ] &&
        echo 1 >"$job/version" && date +%s >"$job/started" && printf '' >"$job/log"; then
        export FARHAND_JOB="$1"
        [ "$(detach sh -c "$supervisor" farhand-job "$job" "$reader" </dev/null 2>/dev/null)" = started ] && exit
        echo "it could not be given a process group of its own" >&2
    fi
    rm -rf "$job"
    exit 1
}

# Prints "PID GROUP" for each live process in the session or the group $pid.
members() {
    if [ -r /proc/self/stat ]; then
        cat /proc/[0-9]*/stat | awk -v job="$pid" '
            { pid = $1; sub(/.*\) /, "") } $1 != "Z" && ($3 == job || $4 == job) { print pid, $3 }'
    else
        ps -A -o pid= -o pgid= -o stat= | awk -v job="$pid" '$2 == job && $3 !~ /^Z/ { print $1, $2 }'
    fi 2>/dev/null
}

# Whether $pid still names job $1. A stranger that inherited the number, after a reboot or not,
# does not carry the id. If the supervisor is dead, what it left behind may.
is_alive() {
    pid=
    read -r pid <"$root/$1/pid"
    case $pid in '' | *[!0-9]* | 0* | 1) return 1 ;; esac
    if [ ! -r /proc/self/stat ]; then
        ps -ww -p "$pid" -o args= | grep -q "jobs/$1"
        return
    fi
    grep -q "jobs/$1" "/proc/$pid/cmdline" && return
    for member in $(members | cut -d ' ' -f 1); do
        tr '\0' '\n' <"/proc/$member/environ" | grep -qx "FARHAND_JOB=$1" && return
    done
    return 1
} 2>/dev/null

# Sets state, code and size. The size comes last, so that an ended job's log is whole.
observe() {
    job=$root/$1 state=gone code=-
    if [ ! -d "$job" ]; then
        state=missing size=0
        return
    fi
    if [ ! -s "$job/status" ] && is_alive "$1"; then
        state=running
    elif [ -s "$job/status" ]; then
        state=finished
        read -r code <"$job/status"
    fi
    set -- $(LS_BLOCK_SIZE=1 ls -lnd "$job/log") # BusyBox's wc would read all of it
    size=${5:-0}
} 2>/dev/null

# Prints "ID STATE CODE SIZE HEX", where HEX is the end of the log.
report() {
    echo "$1" "$state" "$code" "$size" $([ "$size" = 0 ] || tail -c "$latest" "$job/log" | od -An -v -tx1)
}

job_list() {
    for id; do
        observe "$id"
        report "$id"
    done
}

# job_log ID LENGTH [OFFSET] prints the job's line, the offset used, and the bytes.
job_log() {
    job_list "$1"
    offset=${3:-$((size > $2 ? size - $2 : 0))}
    offset=$((offset > size ? size : offset))
    length=$((size - offset > $2 ? $2 : size - offset))
    echo "$offset"
    [ "$length" = 0 ] || tail -c "+$((offset + 1))" "$job/log" | head -c "$length"
}

# signal_job SIGNAL SECONDS succeeds once nothing of the job is left.
signal_job() {
    for group in $(members | awk '!seen[$2]++ { print $2 }'); do
        kill "-$1" "-$group"
        kill -CONT "-$group"
    done
    deadline=$(($(date +%s) + $2))
    while [ -n "$(members)" ]; do
        [ "$(date +%s)" -le "$deadline" ] || return
        sleep 0.05 || sleep 1
    done
} 2>/dev/null

# job_stop ID GRACE
job_stop() {
    if is_alive "$1" && ! signal_job TERM "$2" && ! signal_job KILL 2; then
        echo "some of its processes outlived KILL; they may belong to another user" >&2
        exit 1
    fi
    job_list "$1"
}

# Reports on each job, and removes those that have ended.
job_forget() {
    for id; do
        observe "$id"
        report "$id"
        [ "$state" = running ] || rm -rf "$job" || exit
    done
}
