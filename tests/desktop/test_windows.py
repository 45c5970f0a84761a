"""Listing windows, arranging them and starting programs. tests/windows runs these too."""

import sys

import pytest

from farhand import Client, NotApprovedError
from farhand.gate.pending import awaiting_approval
from tests.desktop.acting import computer, desktop_client, listed, refusal, settles, told


async def titles():
    return [window["title"] for window in (await computer("windows")).data["windows"]]


def box(window):
    return [window[name] for name in ("x", "y", "width", "height")]


async def test_a_window_is_raised_moved_resized_minimised_restored_and_closed(display, target, input_mode):
    # Of two windows that overlap, Wine puts on top whichever was uncovered last.
    display.open("Own", 50 if sys.platform == "win32" else 400, 200)
    number = (await listed("Target"))["id"]

    async def ask(action, **more):
        result = await computer("window", action=action, id=number, **more)
        assert not [warning for warning in result.data["warnings"] if "focus" not in warning]
        return result.data["window"]

    await ask("raise")
    assert await titles() == ["Target", "Own"]
    settles(display.active_title, "Own" if input_mode == "virtual" else "Target")

    assert box(await ask("move", x=100, y=120))[:2] == [100, 120]
    assert box(await ask("resize", width=500, height=350)) == [100, 120, 500, 350]
    assert (await ask("minimize"))["minimised"]
    assert f"id {number}, minimised" in (await computer("windows")).text
    restored = await ask("restore")
    assert (restored["minimised"], box(restored)) == (False, [100, 120, 500, 350])
    if input_mode == "virtual":
        settles(display.active_title, "Own")

    assert await ask("close") is None
    assert target.process.wait() == 0
    assert "No window has the id" in await refusal("window", action="raise", id=number)
    records = desktop_client().audit()
    assert records[1].command == f"move window {number} to x=100, y=120"


async def test_a_window_is_placed_in_screenshot_pixels_and_guarded_as_input_is(target, configure):
    configure(max_image_dimension=640)
    number = (await listed("Target"))["id"]
    await computer("window", action="move", id=number, x=50, y=60, width=150)
    assert "off the screen" in await refusal("window", action="move", id=number, x=640)
    configure(max_image_dimension=2000, blocked_processes=["target"])
    assert box(await listed("Target"))[:3] == [100, 120, 300]

    assert "blocked_processes" in await refusal("window", action="close", id=number)
    configure(blocked_processes=[])
    assert "read-only" in await refusal("window", action="close", id=number, mode="read-only")
    with awaiting_approval():
        assert "an approval is waiting" in await refusal("window", action="close", id=number)
    assert await titles() == ["Target"]


async def test_helpers_are_not_listed_and_a_late_dialog_gives_the_focus_back(display, target):
    display.open("Own", 20, 100)
    await computer("key", keys="f6")
    settles(lambda: bool(target.events("helpers")), True)
    assert sorted(await titles()) == ["Own", "Target"]

    result = await computer("key", keys="f7")
    settles(lambda: bool(target.events("dialog")), True)
    await told("took the person's keyboard focus, which was given back", result)
    settles(display.active_title, "Own")


async def test_a_program_starts_once_a_person_approves_and_is_on_record(display, launch, asked, tmp_path):
    command = display.command_for("Started", 500, 250)
    asked.answer = False
    async with Client(ask=asked, mode="danger-full-access") as declined:
        with pytest.raises(NotApprovedError):
            await declined.desktop.launch(command)
    assert ["on this computer" in question and question.endswith(command) for question in asked] == [True]
    assert "read-only" in await refusal("launch", command=command, mode="read-only")
    assert await titles() == []

    result = await launch(command)
    failed = await launch("echo no such luck&& exit 3")

    assert [window["title"] for window in result.data["opened"]] == await titles() == ["Started"]
    assert "exit code 3, and no window has opened.\nIts output ends:\nno such luck" in failed.text
    assert [(each.server, each.was_approved, each.outcome, each.exit_code) for each in declined.audit()] == [
        ("(desktop)", False, "declined", None),
        ("(desktop)", False, "refused", None),
        ("(desktop)", True, "done", None),
        ("(desktop)", True, "done", 3),
    ]
    assert declined.audit()[2].command == command
