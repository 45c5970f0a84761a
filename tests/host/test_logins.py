"""Field faults: servers whose logins are not plain."""

import asyncio
from contextlib import suppress

import pytest

from farhand.errors import FarhandError
from farhand.host.fleet import Fleet
from farhand.host.protocol import ABSENT, Exit
from tests.host.far import Far, run, until
from tests.support.processes import TOOLS, program

NOISE = "echo 'Welcome!'; echo 'no mail' >&2; printf 'unfinished \\377'\n"


async def assert_everything_works(fleet, server, driver):
    far = Far(server, await fleet.host(server.described()), "/srv/work")
    assert far.host.login.driver == driver
    await far.host.write(far / "file", b"content", ABSENT)
    assert await far.read("file") == b"content"
    assert [entry.name for entry in await far.host.scan(far.folder)] == ["file"]
    assert await far.run("cat file - && echo '!' >&2; exit 3", stdin=b"+") == (b"content+", b"!\n", Exit(3))
    return far


def script(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{source}\n")
    path.chmod(0o755)
    return path


async def test_what_a_login_script_prints_reaches_no_output(fleet, start_server, driver, tmp_path):
    server = start_server(driver, shell=str(script(tmp_path / "bash", f'{NOISE}exec /bin/bash "$@"')))
    for name in (".bashrc", ".profile", ".bash_logout"):
        server.put(f"/srv/home/{name}", NOISE)
    await assert_everything_works(fleet, server, driver)


@pytest.mark.parametrize(
    ("shell", "startup", "content"),
    [
        ("bash", ".bashrc", "case $- in *i*) ;; *) return ;; esac\nPATH=/srv/conda:$PATH\n"),
        (
            "fish",
            ".config/fish/config.fish",
            "echo hello\nstatus is-interactive; and set -p PATH /srv/conda\n",
        ),
        ("tcsh", ".tcshrc", "echo hello\nif ($?prompt) setenv PATH /srv/conda:$PATH\n"),
    ],
    ids=["bash", "fish", "tcsh"],
)
async def test_commands_find_what_the_users_own_login_finds(
    fleet, start_server, driver, shell, startup, content
):
    server = start_server(driver, shell=program(shell))
    server.put("/srv/home/.profile", ". ~/.bashrc\n")
    server.put(f"/srv/home/{startup}", content)
    # Else fish would leave a job behind, to make completions out of every manual page.
    server.local("/srv/home/.local/share/fish/generated_completions").mkdir(parents=True)
    script(server.local("/srv/conda/tool"), "echo found")
    far = await assert_everything_works(fleet, server, driver)
    assert (await far.run("tool")).stdout == b"found\n"


async def test_what_the_login_exports_neither_breaks_the_driver_nor_is_lost(fleet, start_server, driver):
    exported = {
        "path": "mine",
        "token": "it's\ntwo lines",
        "LC_ALL": "C.UTF-8",
        "CDPATH": "/",
        "PYTHONHOME": "/nowhere",
        "QUOTING_STYLE": "c",
        "BLOCK_SIZE": "human-readable",
    }
    server = start_server(driver)
    server.put(
        "/srv/home/.profile", "".join(f'export {name}="{value}"\n' for name, value in exported.items())
    )
    far = await assert_everything_works(fleet, server, driver)
    ran = await far.run("env -0")
    assert {f"{name}={value}" for name, value in exported.items()} <= set(ran.stdout.decode().split("\0"))


@pytest.mark.parametrize("ending", ["exec cat", "exit 1", "read answer", "sleep 900 &"])
async def test_a_profile_meant_for_a_person_does_not_hold_up_the_login(fleet, start_server, driver, ending):
    server = start_server(driver)
    server.put("/srv/home/.profile", f"{ending}\n")
    await assert_everything_works(fleet, server, driver)


@pytest.mark.parametrize("python", ["exit 1", "echo 'Python 2.7'; exit 2"])
async def test_a_python_that_will_not_do_is_passed_over(fleet, start_server, python):
    server = start_server("shell")
    script(server.local("/srv/old/python3"), python)
    server.put("/srv/home/.profile", "PATH=/srv/old:$PATH\n")
    await assert_everything_works(fleet, server, "shell")


async def test_a_python_with_its_version_in_its_name_is_found_behind_an_old_one(fleet, start_server):
    server = start_server("shell")
    script(server.local("/srv/old/python3"), "exit 1")
    script(server.local("/srv/old/python3.8-config"), "exit 0")
    server.local("/srv/old/python3.8").symlink_to(TOOLS / "python38/bin/python3")
    server.put("/srv/home/.profile", "PATH=/srv/old:$PATH\n")
    far = await assert_everything_works(fleet, server, "python")
    assert far.host.login.python == "/srv/old/python3.8"


async def test_pkill_ends_nothing_of_ours(fleet, start_server, driver):
    """The sessions have processes of their own, so that nothing else on this machine can be hit."""
    server = start_server(driver, bwrap=["--unshare-pid", "--proc", "/proc"])
    far = await assert_everything_works(fleet, server, driver)
    assert (await far.run("cat /proc/1/comm")).stdout == b"bwrap\n"
    killing = "pkill python3; pkill -f 'python|my-app'; pkill sleep; pgrep -f absent || echo my-app stopped"
    assert await far.run(killing) == (b"my-app stopped\n", b"", Exit(0))
    assert await far.read("file") == b"content"
    assert server.logins() == 1


async def test_twenty_first_calls_under_max_sessions_two(fleet, start_server, driver):
    server = start_server(driver, options=["MaxSessions 2", "MaxStartups 2"]).register()

    async def first_call(number):
        return (await run(await fleet.host("box"), f"echo {number}")).stdout

    assert await asyncio.gather(*map(first_call, range(20))) == [b"%d\n" % number for number in range(20)]
    assert driver == "shell" or server.logins() == 1


async def test_a_non_blocking_stdin_works_or_exits(start_server, driver, tmp_path):
    unblock = "perl -MFcntl -e 'fcntl($_, F_SETFL, O_NONBLOCK) for *STDIN, *STDOUT'"
    shell = script(tmp_path / "bash", f'case $1 in -c) {unblock} ;; esac; exec /bin/bash "$@"')
    server = start_server(driver, shell=str(shell))
    async with Fleet() as fleet:
        with suppress(*([FarhandError] if driver == "shell" else [])):  # `sh` has no way to wait on it
            far = await assert_everything_works(fleet, server, driver)
            assert len((await far.run("head -c 3000000 /dev/zero")).stdout) == 3_000_000
    assert await until(lambda: not server.session_processes())


@pytest.mark.parametrize("lines", [0, 1, 2])
async def test_a_stdin_that_closes_early_ends_the_far_side(fleet, start_server, driver, tmp_path, lines):
    cut = f"sed -u {lines}q" if lines else "true"
    shell = script(tmp_path / "bash", f'case $1 in -c) {cut} | /bin/bash "$@" ;; esac')
    server = start_server(driver, shell=str(shell))
    with pytest.raises(FarhandError, match="box"):
        await run(await fleet.host(server.described()), "true")
    assert await until(lambda: not server.session_processes())


async def test_a_kill_is_not_called_confirmed_where_a_command_can_have_no_group(fleet, start_server):
    """dash has no job control without a terminal, as on routers whose BusyBox lacks setsid."""
    server = start_server("shell", hide=["setsid"])
    far, stop = await assert_everything_works(fleet, server, "shell"), asyncio.Event()
    task = await far.start("echo $$ >ready; exec sleep 900", stop=stop)
    stop.set()
    assert (await task).exit == Exit(None, "SIGTERM", group_ended=False)
    assert (await far.run("echo next")).stdout == b"next\n"
