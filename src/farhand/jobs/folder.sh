# A job on its server: its folder, its node and its processes. The other scripts build on this one.
# Its functions are about the job $id, whose folder is $job.
#
# A job is the folder ~/.farhand/jobs/ID, which holds:
#
#   version, command, started, log
#   pid        of the supervisor, which leads the job's session, or at least its process group
#   node       what `this_node` printed where it was started
#   processes  there while any may be alive; it lists those that were seen to outlast the command or a stop
#   status     the exit code; on a full disk that is in the name of an empty file, such as status.7
#   limit      the size at which the log ends the job, if there is one; renamed limit.reached when it does
#   stopped    there if Farhand was asked to end the command, and did
#   control    the socket of its terminal, if it has one
#
# Version 1 had only the first five, and status.

has_proc() { [ -r /proc/self/stat ]; }

# Prints "BOOT PID_NAMESPACE MACHINE NAME". Several nodes may share a home, and none sees another's processes.
this_node() {
    boot= machine=
    read -r boot </proc/sys/kernel/random/boot_id
    read -r machine </etc/machine-id
    echo "${boot:--} $(readlink /proc/self/ns/pid || echo -) ${machine:--} $(uname -n)"
} 2>/dev/null

# describe PID... prints "PID:START GROUP SESSION" for each that is alive.
# With the time of its start, a process cannot be taken for a later one that was given the same number.
describe() {
    [ $# != 0 ] || return 0
    if has_proc; then
        printf '/proc/%s/stat\n' "$@" | xargs cat |
            awk '{ pid = $1; sub(/.*\) /, "") } $1 != "Z" { print pid ":" $20, $3, $4 }'
    else
        LC_ALL=C TZ=UTC ps -A -o pid= -o pgid= -o stat= -o lstart= | awk -v pids=" $* " '
            index(pids, " " $1 " ") && $3 !~ /^Z/ { gsub(/:/, ""); print $1 ":" $5 $6 "-" $7, $2, $2 }'
    fi
} 2>/dev/null

# Describes the processes listed in the folder that are still alive. Only this finds one that is no longer
# below the job, and whose environment was cleared or belongs to another user.
remembered() {
    set -- $(cat "$job/processes")
    describe $(printf '%s\n' "$@" | cut -d : -f 1) | awk -v known=" $* " 'index(known, " " $1 " ")'
} 2>/dev/null

remember_alive() {
    echo $(echo "$alive" | cut -d ' ' -f 1) >>"$job/processes"
} 2>/dev/null

alive_pids() { echo "$alive" | cut -d : -f 1; }

read_pid() {
    pid=
    read -r pid <"$job/pid"
    case $pid in '' | *[!0-9]* | 0* | 1) pid= && return 1 ;; esac
} 2>/dev/null

# Sets pid, and tells whether that still names the supervisor.
is_supervised() {
    read_pid || return
    if has_proc; then
        [ -d "/proc/$pid" ] && grep -q "jobs/$id" "/proc/$pid/cmdline"
    else
        ps -ww -p "$pid" -o args= | grep -q "jobs/$id"
    fi
} 2>/dev/null

# Tells whether anything but the supervisor is alive, and sets:
#
#   mark         what the job's processes have in their environment
#   leader       the supervisor's pid. After its death only while it leads a process known to be the job's,
#                since a stranger may have been given the number.
#   lost_groups  those of the remembered processes that neither the mark nor the leader leads to
#   alive        the description of each process
find_processes() {
    mark=FARHAND_JOB=$id leader= supervisor= known=$(remembered)
    if is_supervised; then
        leader=$pid supervisor=$pid
    elif { echo "$known" && describe $(descendants '' "$mark"); } |
        awk -v pid="$pid" 'NF && ($2 == pid || $3 == pid) { leads = 1 } END { exit !leads }'; then
        leader=$pid
    fi
    pids=$(descendants "$leader" "$mark")
    lost_groups=$(echo "$known" | awk -F '[: ]' -v pids=" $(echo $pids) " '
        $3 > 1 && !index(pids, " " $1 " ") && !seen[$3]++ { print $3 }')
    for group in $lost_groups; do pids="$pids $(descendants "$group" "$mark")"; done
    alive=$(describe $pids | grep -v "^$supervisor:" | sort -u)
    [ -n "$alive" ]
} 2>/dev/null
