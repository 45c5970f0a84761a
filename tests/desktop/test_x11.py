"""What is particular to X11, and the platforms that have no back end."""

import io
import sys

import pytest
from PIL import Image

from farhand.desktop import operator, screenshot
from tests.desktop.acting import computer, refusal, settles
from tests.support.cli import farhand


async def test_the_pair_is_reused_and_goes_when_the_agent_is_idle(display, target, monkeypatch):
    await computer("move", x=600, y=400)
    masters = display.masters()
    await computer("click", x=610, y=400)
    assert display.masters() == masters
    assert len(masters) == 4

    monkeypatch.setattr(operator, "IDLE_SECONDS", 0)
    await computer("move", x=600, y=400)
    settles(display.has_pair, False)
    assert "has no pointer" in farhand("desktop", "release").stdout

    await computer("type", text="again")
    settles(target.text, "again")


async def test_a_refused_action_makes_no_pair(display, target, configure):
    configure(blocked_processes=["target"])
    assert "blocked_processes" in await refusal("click", x=600, y=400)
    assert not display.has_pair()


async def test_the_persons_layout_and_caps_lock_do_not_change_the_text(display, target, input_mode):
    display.run("setxkbmap", "fr")
    display.person("key", "Caps_Lock")
    await computer("type", text="azerty QW 12 @é")
    settles(target.text, "azerty QW 12 @é")


async def test_a_key_may_close_its_window(display, target):
    result = await computer("key", keys="f9")
    assert target.process.wait() == 0
    assert result.data["target"]["title"] == "Target"
    settles(display.active_title, "")
    assert "No window is there to take the keys" in await refusal("type", text="x")


async def test_a_screen_locker_takes_no_input(display, input_mode):
    display.open("i3lock", 500, 250)
    assert "The screen is locked" in await refusal("type", text="x")


@pytest.mark.linux
@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({}, "DISPLAY is not set"),
        ({"WAYLAND_DISPLAY": "wayland-0"}, "does not work under Wayland"),
        ({"XDG_SESSION_TYPE": "wayland"}, "does not work under Wayland"),
        ({"DISPLAY": "nonsense"}, "Cannot open the display nonsense"),
    ],
)
async def test_without_x11_the_message_says_so(monkeypatch, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert message in await refusal("screenshot")
    assert message in await refusal("click", x=1, y=1)


async def test_macos_is_named(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "does not work on macOS" in await refusal("windows")


async def test_the_picture_waits_for_the_screen_to_settle_or_says_that_it_did_not(target, monkeypatch):
    monkeypatch.setattr(screenshot, "_STILL_SECONDS", 1)  # a loaded machine can stall the animation
    result = await computer("key", keys="f5", screenshot=True)
    assert Image.open(io.BytesIO(result.jpeg)).getpixel((700, 500)) == pytest.approx((255, 128, 0), abs=4)
    assert result.data["warnings"] == []

    monkeypatch.setattr(screenshot, "SETTLE_SECONDS", 0)
    assert "still changing" in (await computer("key", keys="f5", screenshot=True)).text


async def test_a_number_pad_key_is_itself_whatever_num_lock_says(display, target, configure):
    configure(input_mode="real")
    await computer("key", keys="KP_1")
    display.person("key", "Num_Lock")
    await computer("key", keys="KP_2")
    await computer("key", keys="KP_Enter")
    settles(target.keys, ["KP_1", "Num_Lock", "KP_2", "KP_Enter"])
