# How 36f01f7 starts a job: start-job.sh ID BYTES, with the command on standard input.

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

job_start "$@"
