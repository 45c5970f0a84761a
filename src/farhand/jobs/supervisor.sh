# The supervisor runs a job's command, and outlives it to write down how it ended. $1 is the job's folder.
# It sets no variable of its own before the command has started, so that none replaces one which the login exports.

# It outlives the signals that stop a job. A subshell has to ask for that again.
stay_alive() { trap : HUP INT PIPE TERM XFSZ; }

# The `eval` keeps the command out of `ps`, and its file's name out of the shell's error messages.
run_command() (
    if command -v bash >/dev/null; then set -- bash "$1"; else set -- sh "$1"; fi
    if [ -e "$2/functions" ]; then exec 7<"$2/functions" && rm "$2/functions"; else exec 7</dev/null; fi
    set -- "$2" "$1" -c 'eval "$FARHAND_SETUP"; exec 7<&-; eval "unset FARHAND_SETUP; shift; $(cat "$1")"' \
        "$1" "$2/command"
    if [ -n "$FARHAND_WALLS" ]; then
        set -- "$1" "$FARHAND_PYTHON" -ISBc 'import os; exec(os.environ["FARHAND_CONFINER"])' "$@"
    fi
    if [ -z "$FARHAND_TERMINAL" ]; then
        shift
        exec "$@" 2>&1 3>&- 7<&7
    fi
    exec "$FARHAND_PYTHON" -ISBc "$FARHAND_LOADER" "$@" 2>&1 3>&- 7<&7 <<END
$FARHAND_HOLDER
END
)

# Copies its input to the log. The kernel holds `cat` to the limit, however fast the job prints.
# Then the job is killed with no grace: it only reads, so it has nothing to put in order.
keep_log() {
    trap '' HUP TERM XFSZ
    job=$1 id=$FARHAND_JOB block=512
    read -r limit <"$job/limit"
    if [ -n "$BASH_VERSION" ]; then set +o posix && block=1024; fi
    ulimit -f $((limit / block))
    cat -u >>"$job/log" && return
    mv "$job/limit" "$job/limit.reached"
    own_pid=$(exec sh -c 'echo $PPID')
    find_processes
    kill -KILL $(alive_pids | grep -vx "$own_pid")
}

# Prints the command's exit code as soon as it has one, even if what it left behind goes on printing.
run_within_limit() {
    stay_alive
    exec 3>&1 >/dev/null
    {
        stay_alive
        run_command "$1"
        echo $? >&3
    } | {
        exec 4<&0 3>&-
        keep_log "$1" <&4 &
    }
}

# `keep_log` ends once the log is whole, unless a process that remains holds its input open.
wait_for_log() {
    deadline=$(($(date +%s) + 1))
    while find_processes && [ "$(date +%s)" -le "$deadline" ]; do sleep 0.05 || sleep 1; done
}

# If the disk was too full for the code, it goes into the name, which takes no room.
# The `exec` leaves no child that could be taken for the job's.
publish_status() {
    [ ! -s "$job/status.new" ] || exec mv "$job/status.new" "$job/status"
    exec mv "$job/status.new" "$job/status.$code"
}

unset FARHAND_SUPERVISOR
# Python holds back what it prints to a file, and loses that when it is stopped.
export PYTHONUNBUFFERED="${PYTHONUNBUFFERED-1}"
stay_alive
kill -0 -$$ || exit # it is still in Farhand's own process group
if ! echo $$ 1<>"$1/pid"; then
    echo "$1/pid could not be written. See whether the disk or your quota is full"
    exit
fi
echo started
exec >/dev/null

if [ -e "$1/limit" ]; then
    code=$(run_within_limit "$1")
    code=${code:-137} # KILL ended the subshell that was to print it, along with the command
else
    run_command "$1" >>"$1/log"
    code=$?
fi

trap '' HUP INT PIPE TERM XFSZ
job=$1 id=$FARHAND_JOB
echo "$code" >"$job/status.new"
trap publish_status EXIT # also if the shell gives up because it can start no more processes
if [ -e "$job/limit" ] || [ -e "$job/limit.reached" ]; then wait_for_log; fi
if find_processes; then remember_alive; else rm -f "$job/processes"; fi
