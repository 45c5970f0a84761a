# Starting a job. The variables have a prefix, so that none replaces one which the login exports.

# detach WAY COMMAND... tries to start the command in a session or a process group of its own.
detach() {
    fh_way=$1
    shift
    case $fh_way in
        setsid) setsid "$@" & ;;
        # Job control needs a new shell, not a subshell. dash and BusyBox have none without a terminal.
        bash | sh) "$fh_way" -c 'set -m; nohup "$@" &' sh "$@" ;;
        perl) perl -MPOSIX -e 'setsid; exec @ARGV' "$@" & ;;
        python3) python3 -ISc "$fh_python_setsid" "$@" & ;;
    esac
} </dev/null 2>/dev/null

# Python ignores these two signals, and the job would inherit that.
fh_python_setsid='import os, signal, sys
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
os.setsid()
os.execvp(sys.argv[1], sys.argv[1:])'

# fill_folder BYTES LIMIT WITH_FUNCTIONS. What the supervisor will write at the end gets its place on the disk now.
fill_folder() {
    cat >"$fh_job/command" && [ $(wc -c <"$fh_job/command") -eq "$1" ] &&
        echo 2 >"$fh_job/version" && date +%s >"$fh_job/started" && (this_node) >"$fh_job/node" &&
        echo >"$fh_job/pid" && echo >"$fh_job/processes" && true >"$fh_job/status.new" &&
        true >"$fh_job/log" && { [ -z "$2" ] || echo "$2" >"$fh_job/limit"; } &&
        { [ -z "$3" ] || cat <&7 >"$fh_job/functions"; }
}

# launch ID. The script is in the environment, where `pkill -f` and `pgrep -f` match nothing of it.
launch() {
    set -- env "FARHAND_JOB=$1" sh -c 'eval "$FARHAND_SUPERVISOR"' farhand-job "$fh_job"
    for fh_way in setsid bash sh perl python3; do
        fh_answer=$(detach "$fh_way" "$@" | sed q) # one line, because mksh keeps the pipe open
        [ -z "$fh_answer" ] || break
    done
    [ "$fh_answer" = started ] && return
    echo "${fh_answer:-it cannot be given a process group of its own. Install setsid there}" >&2
    return 1
}

# job_start ID BYTES LIMIT WITH_FUNCTIONS, with the command on standard input. Prints the node's name.
# The last two may be empty. The caller exports $FARHAND_SUPERVISOR and $FARHAND_SETUP.
job_start() {
    fh_job=$HOME/.farhand/jobs/$1
    (umask 077 && mkdir -p "$HOME/.farhand/jobs" && mkdir "$fh_job") || exit
    if ! fill_folder "$2" "$3" "$4"; then
        echo "its files could not be written in $fh_job. See whether the disk or your quota is full" >&2
    elif launch "$1" 7<&-; then
        uname -n
        exit 0
    fi
    rm -rf "$fh_job"
    exit 1
}
