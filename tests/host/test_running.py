"""Conformance: commands."""

import asyncio
import os
import random
import re
import signal

import psutil
import pytest

from farhand import limits
from farhand.errors import InputError, StartError
from farhand.host.protocol import Command, Exit, discard
from tests.host.far import stalled, until
from tests.support.processes import is_running, kill_all, named, those

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_the_driver_suits_the_server(far):
    has_python = far.server.kind in ("python", "python38", "dropbear")
    assert far.host.login[:2] == ("python" if has_python else "shell", "/srv/home")
    if far.server.kind == "python38":
        assert (await far.run(f"{far.host.login.python} -V")).stdout.startswith(b"Python 3.8.")


async def test_streams_and_exit_codes_are_exact(far):
    for code in (0, 1, 127, 143, 255):
        ran = await far.run(f"printf 'out\\0\\377'; printf 'err\\r\\n\\n\\377' >&2; exit {code}")
        assert ran == (b"out\0\xff", b"err\r\n\n\xff", Exit(code))
    assert await far.run("") == (b"", b"", Exit(0))


async def test_megabytes_on_both_streams_at_once_are_exact(far):
    content = random.Random(2).randbytes(3 * limits.MIB)
    far.put("file", content)
    assert (await far.run("cat file >&2 & cat file; wait") == (content, content, Exit(0))) is True


async def test_a_death_by_signal_is_not_an_exit_code(far):
    for name in ("TERM", "KILL"):
        assert await far.run(f"kill -{name} $$") == (b"", b"", Exit(None, f"SIG{name}"))


async def test_a_command_that_kills_its_own_group_harms_nothing_else(far):
    assert (await far.run("kill 0; sleep 9")).exit == Exit(None, "SIGTERM")


async def test_a_command_starts_as_it_would_at_a_terminal(far):
    """With no signal ignored, and none of our descriptors."""
    assert await far.run("yes | head -n 1") == (b"y\n", b"", Exit(0))
    usual = (signal.SIGHUP, signal.SIGINT, signal.SIGPIPE, signal.SIGTERM)
    ignored = (await far.run("grep SigIgn /proc/self/status")).stdout.split()[1]
    assert [name for name in usual if int(ignored, 16) >> (name - 1) & 1] == []
    assert (await far.run("ls /proc/self/fd")).stdout.split() == [b"0", b"1", b"2", b"3"]


async def test_bash_is_used_where_there_is_one(far):
    ran = await far.run("echo $0; if")
    assert ran.exit == Exit(2)
    assert (await far.run("echo $0")).stdout == (b"sh\n" if far.server.kind == "busybox" else b"bash\n")


async def test_the_folder_is_home_unless_one_is_given(far):
    far.server.put("/srv/home/-relative/file", "")
    far.put("it's\n$odd/file")
    odd = far / "it's\n$odd"
    for cwd, expected in {None: "/srv/home", "-relative": "/srv/home/-relative", odd: odd}.items():
        assert (await far.run("pwd; cd /", cwd=cwd)).stdout.decode() == f"{expected}\n"


async def test_nothing_runs_in_a_folder_that_cannot_be_entered(far):
    far.put("file")
    (far.disk / "locked").mkdir(0)
    for name, why in {"none": "No such file", "file": "Not a directory", "locked": "denied"}.items():
        with pytest.raises(StartError, match=f"in {far / name} on {far.host.name}: .*{why}"):
            await far.run(f"touch {far / 'ran'}", cwd=far / name, stdin=b"input\n")
    assert (await far.run("ls")).stdout == b"file\nlocked\n"


async def test_the_environment_is_the_logins_and_what_was_asked_for(far):
    await far.run("export LEFT_BEHIND=1", env={"EARLIER": "1"})
    ran = await far.run('printf %s "$ASKED" >&2; env', env={"ASKED": "it's\n$x \\"})
    names = {line.partition(b"=")[0] for line in ran.stdout.splitlines()}
    assert ran.stderr == b"it's\n$x \\"
    assert {b"HOME", b"PATH"} <= names
    assert not names & {b"LOCAL_SECRET", b"FARHAND_HOME", b"LEFT_BEHIND", b"EARLIER", b"LC_ALL", b"LC_CTYPE"}
    assert not [name for name in names if name.startswith((b"fh_", b"token"))]


async def test_without_input_a_reader_sees_its_end(far):
    assert await far.run("cat\necho second") == (b"second\n", b"", Exit(0))


async def test_input_arrives_exactly(far):
    content = random.Random(3).randbytes(2 * limits.MIB + 5)

    async def pieces():
        for piece in (content[:1], b"", content[1:70_000], content[70_000:]):
            yield piece

    assert await far.run("cat", stdin=b"done\nstop\n") == (b"done\nstop\n", b"", Exit(0))
    for source in (content, pieces()):
        assert (await far.run("cat", stdin=source) == (content, b"", Exit(0))) is True


async def test_input_that_is_not_read_goes_nowhere(far):
    for lines in (1, 50_000):
        ran = await far.run("echo only", stdin=f"touch {far / 'ran'}\n".encode() * lines)
        assert ran == (b"only\n", b"", Exit(0))
    assert (await far.run("ls")).stdout == b""


async def test_input_that_fails_is_never_taken_for_the_whole(far):
    async def broken():
        yield b"half"
        await until(lambda: far.names() and (far.disk / "ready").read_text())
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        await far.run("echo $$ >ready; cat; touch whole", stdin=broken())
    await until(lambda: not far.group())
    assert far.names() == ["ready"]


async def test_a_stop_ends_the_whole_group_and_says_so(far):
    stop = asyncio.Event()
    task = await far.start("echo before; sleep 900 & (echo $$ >ready; sleep 900) | cat", stop=stop)
    stop.set()
    ran = await task
    assert (ran.stdout, ran.exit) == (b"before\n", Exit(None, "SIGTERM", group_ended=True))
    assert not far.group()


@pytest.mark.parametrize(
    "start",
    [
        "timeout 900 sh stay 2>&1 | tail",
        "(sh leave &); sleep 900",
        "env -i PATH=$PATH sh leave deaf; sleep 900",
        "sh stay & until [ -s ready ]; do sleep 0.02; done; kill -STOP $!; wait",
    ],
    ids=["a group of its own", "a daemon", "no environment", "suspended"],
)
async def test_a_stop_ends_all_that_the_command_started_and_nothing_else(far, start):
    far.put("stay", '[ -z "$1" ] || trap "" TERM; echo $$ >ready; exec tail -f stay')
    far.put("leave", "s=$(command -v setsid) || s='busybox setsid'; $s sh stay $1; :")
    await far.run("tail -f leave >/dev/null 2>&1 &")
    stop = asyncio.Event()
    task = await far.start(start, stop=stop, grace=1)
    started = psutil.Process(int((far.disk / "ready").read_text()))
    stop.set()
    assert (await task).exit.group_ended
    assert not is_running(started)
    (earlier,) = named("tail", far.server.session_processes())
    earlier.kill()


async def test_a_search_among_the_processes_finds_nothing_of_ours(far):
    """Neither the text of the command that searches, nor its folder, nor the driver."""
    task = await far.start("echo $$ >ready; tail -f ready; start-my-app", env={"NOTE": "my-app"})
    ours = those(far.server.session_processes(), lambda each: each.name() != "bwrap")
    lines = those(ours, lambda each: re.search(f"my-app|python|eval|import|{far.folder}", shown(each)))
    task.cancel()
    assert [shown(each) for each in lines] == []
    await until(lambda: not far.group())


def shown(process):
    return " ".join([process.name(), *process.cmdline()])


async def test_a_program_that_crashes_is_seen_to(far):
    far.put("crash", "kill -SEGV $$")
    assert await far.run("sh crash") == (b"", b"", Exit(None, "SIGSEGV"))


async def test_a_stop_gives_a_grace_and_then_kills(far):
    stop = asyncio.Event()
    script = "trap 'echo warned' TERM; echo $$ >ready; while :; do sleep 900 & wait; done"
    task = await far.start(script, stop=stop, grace=1)
    stop.set()
    ran = await task
    assert (ran.stdout, ran.exit) == (b"warned\n", Exit(None, "SIGKILL", group_ended=True))
    assert not far.group()


async def test_a_stop_is_heard_before_the_start_and_behind_unread_input(far):
    stop = asyncio.Event()
    task = await far.start("echo $$ >ready; sleep 900", stop=stop, stdin=bytes(limits.MIB))
    stop.set()
    assert (await task).exit == Exit(None, "SIGTERM", group_ended=True)
    assert (await far.run("sleep 900", stop=stop)).exit == Exit(None, "SIGTERM", group_ended=True)


async def test_giving_up_ends_the_group(far):
    task = await far.start("sleep 900 & echo $$ >ready; sleep 900")
    task.cancel()
    assert await until(lambda: not far.group())


async def test_a_child_left_in_the_background_lives_on_and_holds_nothing_up(far):
    detached = await far.run("echo $$ >ready; cd / && $(command -v nohup) sleep 900 >/dev/null 2>&1 &")
    chatty = await far.run("echo mine; (until [ -e go ]; do sleep 0.05; done; echo late; echo late >&2) &")
    assert (detached, chatty) == ((b"", b"", Exit(0)), (b"mine\n", b"", Exit(0)))
    assert await far.run("touch go; sleep 0.1; echo next") == (b"next\n", b"", Exit(0))
    assert await until(far.group)
    kill_all(far.group())


async def test_commands_overlap_each_other_and_file_calls(far):
    os.mkfifo(far.disk / "pipe")
    waiting = await far.start("echo $$ >ready; cat pipe")
    assert (await far.look("ready")).stat
    await far.run("echo through >pipe")
    assert (await waiting).stdout == b"through\n"


@pytest.mark.parametrize("flood", ["yes", "yes >&2"])
async def test_a_flood_waits_for_its_reader_and_holds_up_no_other_call(far, flood):
    """So memory stays flat: what is not consumed stays unwritten."""
    stop, blocked = asyncio.Event(), asyncio.Event()

    async def stuck(stream, chunk):
        blocked.set()
        await stop.wait()

    task = asyncio.create_task(
        far.host.run(Command(f"echo $$ >ready; exec {flood}", far.folder), stuck, stop=stop)
    )
    await blocked.wait()
    assert (await far.run("sleep 0.2; echo beside")).stdout == b"beside\n"
    (process,) = far.group()
    assert process.io_counters().write_chars < 16 * limits.MIB
    stop.set()
    assert (await task).group_ended


async def test_a_stop_is_confirmed_behind_unread_output(far):
    async def stopped_flood():
        stop, blocked, released = asyncio.Event(), asyncio.Event(), asyncio.Event()

        async def stuck(stream, chunk):
            blocked.set()
            await released.wait()

        command = Command("echo $$ >ready; exec yes", far.folder)
        task = asyncio.create_task(far.host.run(command, stuck, stop=stop))
        await blocked.wait()
        await until(stalled(*far.group()))
        stop.set()
        await until(lambda: not far.group())
        await until(stalled(*far.server.session_processes()))  # the confirmation has met the full pipe
        released.set()
        return await asyncio.wait_for(task, 30)

    for _ in range(3):
        assert (await stopped_flood()).group_ended


async def test_the_longest_command_runs_and_a_longer_one_is_refused(far):
    longest = "echo end #".ljust(limits.COMMAND_BYTES, "x")
    assert (await far.run(longest)).stdout == b"end\n"
    for script in (longest + "x", "nul\0"):
        with pytest.raises(InputError):
            await far.run(script)


async def test_looks_that_ride_on_an_exit_are_from_after_the_command(far):
    outcome = await far.host.run(Command("touch file", far.folder), discard, then_look=[far / "file"])
    after = await far.look("file")
    assert after.stat
    assert list(outcome.looks) == ([after] if far.host.login.driver == "python" else [])
