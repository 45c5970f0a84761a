"""The short version. `scripts/benchmark endurance` runs the long one, and measures memory."""

import asyncio

import pytest

from farhand import limits
from farhand.errors import FileError
from farhand.workspace.edits import Edit
from farhand.workspace.files import File, Files
from farhand.workspace.place import Place
from tests.endurance.crowd import crowd
from tests.endurance.storm import storm
from tests.endurance.weather import DIRECT, FAULTS, HOP
from tests.host.far import Far, far_side, until

pytestmark = pytest.mark.parametrize("driver", ["python", "shell"])


async def test_two_hundred_calls_beside_a_flood_are_all_right_and_leave_nothing(fleet, start_server, driver):
    server = start_server(driver)
    far = Far(server, await fleet.host(server.described()), "/srv/work")
    await far.look(".")
    process = far_side(server)
    at_first = process.num_fds(), process.num_threads()
    assert await crowd(far, seed=1, calls=200, flood_bytes=1)
    if driver == "python":  # the shell driver's first worker may be among the spares that it closes
        await until(lambda: (process.num_fds(), process.num_threads()) == at_first)
    await far.host.close()
    await until(lambda: not server.session_processes())


def test_every_file_is_whole_after_every_kind_of_fault(start_server, driver):
    is_python = driver == "python"  # only it resumes a command
    calls = [
        ("run" if is_python else "write", DIRECT, "cut"),
        ("edit", DIRECT, "stall"),
        ("write", DIRECT, "freeze"),
        ("undo" if is_python else "edit", DIRECT, "kill ssh"),
        ("edit", DIRECT if is_python else HOP, "kill sshd"),
        ("write", DIRECT, "kill us"),
        ("edit", DIRECT, "kill the far side"),
        ("write", DIRECT, "crash"),
    ]
    assert [fault for *_, fault in calls] == [*FAULTS]
    tally = storm(start_server(driver), 1, calls)
    assert tally.total() - tally["left", "lock"] == len(calls)


async def test_what_is_past_a_limit_is_refused_before_it_travels(fleet, start_server, driver):
    server, files = start_server(driver).register(), Files(await fleet.host("box"))
    with server.put("/srv/huge", "").open("r+b") as file:
        file.truncate(10 * 1024**3)
    huge, zero, new = (File(Place("box", path), path) for path in ("/srv/huge", "/dev/zero", "/srv/new"))
    refusals = await asyncio.gather(
        files.read_text(huge),
        files.edit(huge, Edit("a", "b"), None),
        files.write(new, "x" * (limits.WHOLE_FILE_BYTES + 1), None),
        files.read_text(zero),
        files.edit(zero, Edit("a", "b"), None),
        return_exceptions=True,
    )
    assert all(isinstance(refusal, FileError) for refusal in refusals)
    assert [refusal.code for refusal in refusals] == ["FS_TOO_LARGE"] * 3 + ["FS_NOT_REGULAR_FILE"] * 2
    assert not server.local("/srv/new").exists()
    server.local("/srv/huge").unlink()
