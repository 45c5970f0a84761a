import json
import os
import pty
import signal
import subprocess

from tests.support import processes
from tests.support.cli import FARHAND, farhand


def test_output_input_and_exit_code_are_exact(server):
    data = bytes(range(256)) * 4000
    command = [*FARHAND, "exec", "box", "cat; printf 'e\\033' >&2; exit 255"]

    finished = subprocess.run(command, input=data, capture_output=True, check=False)

    assert (finished.stdout, finished.stderr, finished.returncode) == (data, b"e\x1b", 255)
    assert farhand("exec", "box", "ls", "-d", "/srv").stdout == "/srv\n"
    first, _ = json.loads(farhand("audit", "--json").stdout)
    assert (first["server"], first["stage"], first["exit_code"]) == ("box", "direct", 255)
    assert "ls -d /srv" in farhand("audit", "--limit", "1").stdout


def test_a_server_cannot_drive_the_terminal(server):
    ours, theirs = pty.openpty()
    subprocess.run(
        [*FARHAND, "exec", "box", r"printf 'é\033]0;title\007'"], stdin=theirs, stdout=theirs, check=True
    )
    shown = os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)

    assert shown.decode() == r"é\x1b]0;title\x07"


def test_a_tag_labels_each_line_and_a_failure_costs_only_its_server(server):
    server.register("up", tags=["web"]).register("down", tags=["web"], port=processes.free_port())

    finished = farhand("exec", "tag:web", "echo one; printf two", expect=255)

    assert finished.stdout == "up: one\nup: two\n"
    assert "Cannot connect to down" in finished.stderr


def test_interrupting_ends_the_command(server):
    with subprocess.Popen(
        [*FARHAND, "exec", "box", "echo up; sleep 300"], stdout=-1, stderr=-1, stdin=-1
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert b"Traceback" not in process.stderr.read()

    processes.wait_until(lambda: not server.session_processes())
    assert json.loads(farhand("audit", "--json").stdout)[0]["outcome"] == "cancelled"


def test_open_prints_the_mirror_of_the_real_folder_and_nothing_else(server, isolated):
    server.put("/srv/releases/7/file", "")
    (server.home / "current").symlink_to("/srv/releases/7")

    assert farhand("open", "box:~/current").stdout == f"{isolated}/farhand/mirrors/box/srv/releases/7\n"
    assert "There is no folder /srv/nope on box" in farhand("open", "box:/srv/nope", expect=1).stderr
    assert "is not a folder" in farhand("open", "box:current/file", expect=1).stderr
    assert "ALIAS:PATH" in farhand("open", "box", expect=1).stderr
    assert (isolated / "farhand").stat().st_mode & 0o777 == 0o700
