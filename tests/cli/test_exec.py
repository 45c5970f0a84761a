import fcntl
import json
import os
import pty
import select
import signal
import subprocess
from contextlib import closing

import pytest

from tests.ssh.terminal import Terminal
from tests.support import processes
from tests.support.cli import FARHAND, farhand
from tests.support.relay import Relay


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


def test_open_shows_a_terminal_no_control_character_and_gives_a_script_the_name(server):
    name = "/srv/a\x1b]0;title\x07\x9b"
    server.put(f"{name}/file", "")

    with Terminal("open", f"box:{name}") as terminal:
        assert terminal.finish().endswith("/srv/a\\x1b]0;title\\x07\\x9b\r\n")
    assert farhand("open", f"box:{name}").stdout.endswith(f"{name}\n")


def test_a_control_character_cannot_reach_the_terminal_in_halves_or_as_a_bare_byte(server):
    script = r"printf 'a\302'; until [ -e go ]; do sleep 0.05; done; printf '\233 \233 \303'"
    with Terminal("exec", "box", script) as terminal:
        processes.wait_until(terminal.screen)
        server.put("/srv/home/go", "")
        assert terminal.finish() == r"a\x9b \x9b \xc3"


FLOOD = 30_000_000


@pytest.fixture(params=["auto", "shell"])
def unread(request, start_server):
    """`farhand exec` with a full pipe for its output, and the server."""
    server = start_server().register(driver=request.param)
    script = f"exec 3<&0; (read -r word <&3; touch $word) & head -c {FLOOD} /dev/zero; wait"
    with subprocess.Popen([*FARHAND, "exec", "box", script], stdin=-1, stdout=-1, stderr=-1) as process:
        fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 4096)
        processes.wait_until(lambda: select.select([process.stdout], [], [], 0)[0])
        try:
            yield process, server
        finally:
            process.kill()


def test_while_nobody_reads_the_link_is_served_and_nothing_is_lost(unread):
    process, server = unread
    process.stdin.write(b"heard\n")
    process.stdin.flush()
    processes.wait_until((server.home / "heard").exists)

    output, errors = process.communicate()

    assert (len(output), errors, process.returncode) == (FLOOD, b"", 0)


@pytest.mark.parametrize(("ending", "code"), [("interrupt", 130), ("close", 1)])
def test_while_nobody_reads_it_can_be_ended(unread, ending, code):
    process, server = unread
    if ending == "interrupt":
        process.send_signal(signal.SIGINT)
    else:
        process.stdout.close()

    assert (process.wait(), process.stderr.read()) == (code, b"")
    processes.wait_until(lambda: not server.session_processes())


def test_a_stop_over_a_frozen_link_is_not_said_to_have_worked(start_server):
    server, command = start_server(), [*FARHAND, "exec", "box", "echo up; sleep 300"]
    with closing(Relay(server.port)) as link:
        server.register(port=link.port)
        with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1) as process:
            process.stdout.readline()
            link.freeze()
            process.send_signal(signal.SIGINT)

            assert b"the command may still be running" in process.stderr.read()
    assert [each["outcome"] for each in json.loads(farhand("audit", "--json").stdout)] == ["unknown"]
