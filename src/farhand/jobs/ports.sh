# The TCP ports that jobs listen on. Only Linux tells. It takes a few programs, however many jobs there are.

# owners "PID:ID"... prints "owner PID ID" for those processes, those with a job's mark, and all below them.
owners() {
    {
        printf 'root %s\n' "$@" | tr : ' '
        LC_ALL=C grep -a -o 'FARHAND_JOB=[0-9a-f]*' /dev/null /proc/[0-9]*/environ | tr '/=' '  ' | awk '{ print "root", $2, $NF }'
        process_table | tr : ' '
    } | awk '
        $1 == "root" { job[$2] = $3; next }
        { parent[$1] = $2 }
        END {
            for (pid in parent) {
                above = pid
                for (steps = 0; steps < 99 && above > 1 && !(above in job); steps++) above = (above in parent) ? parent[above] : 0
                if (above in job) print "owner", pid, job[above]
            }
        }'
}

# report_ports "PID:ID"... prints "ID PORT", with the port in hexadecimal.
report_ports() {
    [ $# != 0 ] && has_proc || return 0
    set -- "$(owners "$@")"
    {
        echo "$1"
        cat /proc/net/tcp /proc/net/tcp6
        QUOTING_STYLE=literal ls -l /dev/null $(echo "$1" | awk 'NF { print "/proc/" $2 "/fd" }')
    } | awk '
        $1 == "owner" { job["/proc/" $2 "/fd:"] = $3 }
        $4 == "0A" { sub(/.*:/, "", $2); port["socket:[" $10 "]"] = $2 }
        $1 in job { id = job[$1] }
        $NF in port { print id, port[$NF] }'
} 2>/dev/null
