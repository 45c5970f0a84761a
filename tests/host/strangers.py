"""Servers that send the shell driver down the roads that it takes away from GNU and BusyBox.

`bsdlike` is no BSD. It is Linux with tools that refuse what the macOS and OpenBSD manuals do not list.
"""

from tests.support.sshd import SshServer

_REFUSING = 'case " $* " in {}) echo "${{0##*/}}: illegal option" >&2; exit 1 ;; esac\n'

_BSD_TOOLS = {
    "sh": 'exec /bin/bash --posix "$@"\n',
    "dd": _REFUSING.format("*' iflag='* | *' conv=fsync '*") + 'exec /bin/dd "$@"\n',
    "cp": _REFUSING.format("*' --'?*") + 'exec /bin/cp --preserve=xattr "$@"\n',
    "head": _REFUSING.format("*' -c '*") + 'exec /bin/head "$@"\n',
    "stat": """
[ "$1 $2" = '-L -f' ] || { echo 'stat: illegal option' >&2; exit 1; }
case $3 in *'%Sp %z %i %l %u:%g %Fm %Fc;%n%N') ;; *) exit 1 ;; esac
format="${3%%%*}%A %s %i %h %u:%g %.9Y %.9Z;
%n"
shift 3
exec /bin/stat -L -c "$format" "$@"
""",
}


def _with_tools(server, tools):
    for name, source in tools.items():
        server.put(f"/srv/home/tools/{name}", f"#!/bin/dash\n{source}").chmod(0o755)
    server.put("/srv/home/.profile", "PATH=/srv/home/tools:$PATH\n")
    return server


def bsdlike(folder, key, **options):
    hidden = ["setsid", "flock", "setfacl", "setfattr"]
    return _with_tools(SshServer(folder, key, "shell", hide=hidden, **options), _BSD_TOOLS)


def statless(folder, key, **options):
    """Only `ls` tells of files, and only to the minute."""
    return SshServer(folder, key, "shell", hide=["stat"], **options)


def mksh(folder, key, **options):
    """As on Android, and close to OpenBSD's `sh`."""
    return SshServer(folder, key, "shell", swap={"sh": "mksh", "tar": "bsdtar"}, **options)


STRANGERS = {"bsdlike": bsdlike, "statless": statless, "mksh": mksh}
