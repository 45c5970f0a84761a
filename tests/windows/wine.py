"""The Linux half of scripts/test-windows: a display, an sshd and a Wine session around Windows' pytest."""

import os
import signal
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen, run

from tests.desktop.display import Display
from tests.support.sshd import SshServer, make_key

PYTEST = ["-X", "utf8", "-m", "pytest", "--quiet", "-p", "no:cacheprovider", "tests/windows"]


def main(python, *arguments):
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        display = stack.enter_context(closing(Display(folder)))
        server = stack.enter_context(closing(SshServer(folder / "server", make_key(folder / "key"))))
        server.put("/srv/a:b?/aux/note.txt", "你好\n")
        os.environ.update(
            DISPLAY=display.name,
            HOME=str(folder),
            TEST_SSH_LOGIN=f"{server.user}@127.0.0.1",
            TEST_SSH_PORT=str(server.port),
            TEST_SSH_KEY=f"Z:{server.key}",
        )
        stack.callback(run, ["wineserver", "--wait"])
        stack.callback(run, ["wineserver", "--kill"])
        # Wine makes its prefix at the first command. Whatever that starts keeps the streams that it is given.
        with (folder / "wine.log").open("w") as log:
            run(["wine", "winecfg", "-v", "win10"], stdout=log, stderr=log, check=True)
        # Under Wine, Python takes nothing but pipes for its own.
        command = ["wine", python, *PYTEST, f"--basetemp=Z:{folder}/tests", *arguments]
        pytest = Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT)
        Popen(["cat"], stdin=pytest.stdout)
        return pytest.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
