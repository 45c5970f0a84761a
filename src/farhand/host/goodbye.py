"""Telling a driver that Farhand has ended, even by `kill -9`.

To the driver that looks just like a lost link: its input ends. After a lost link it must go on, so the end of
Farhand has to be said in words. A shell that shares ssh's input says them when its own input, from us, ends.
"""

import subprocess
import sys
from contextlib import suppress

from farhand.host.pipes import Pipes
from farhand.ssh.channel import Channel

_SCRIPT = 'read -r _; until printf %s "$0"; do sleep 1; done'
"""ssh's input may be full."""


class Messenger:
    def __init__(self, channel: Pipes, goodbye: str) -> None:
        self._shell: subprocess.Popen[bytes] | None = None
        if sys.platform != "win32" and isinstance(channel, Channel) and not channel.writer.is_closing():
            with suppress(OSError):  # the command then ends as after a lost link
                self._shell = subprocess.Popen(
                    ["/bin/sh", "-c", _SCRIPT, goodbye],
                    stdin=subprocess.PIPE,
                    stdout=channel.writer.get_extra_info("pipe"),
                    stderr=subprocess.DEVNULL,
                    cwd="/",
                    start_new_session=True,
                )

    def dismiss(self) -> None:
        if self._shell:
            with self._shell:
                self._shell.kill()
