"""Real programs under a window manager, with a person at work in another window."""

import asyncio

import pytest

from tests.desktop.acting import clicked, computer, desktop_client, edit, refusal, settles, told
from tests.support.cli import farhand

TOOLKITS = ["tk", "gtk", "chromium"]


@pytest.mark.parametrize("toolkit", TOOLKITS)
async def test_virtual_input_arrives_and_the_person_keeps_their_pointer_and_focus(display, toolkit):
    target = display.open("Target", 500, 250, toolkit=toolkit)
    own = display.open("Own", 20, 20)
    display.point_at(100, 120)
    before, keymap = display.persons_state(), display.keymap()

    result = await edit(target)

    assert display.persons_state() == before
    assert result.data["target"]["title"] == "Target"
    assert result.data["foreground"] == {"process": "Own", "title": "Own"}
    assert result.data["warnings"] == []
    assert display.held() == []
    assert display.keymap() == keymap
    display.person("type", "mine")
    settles(own.text, "mine")

    # The person can go on to use the same program.
    display.person("mousemove", 800, 500, "click", 1)
    settles(display.active_title, "Target")
    settles(lambda: target.buttons()[-2:], clicked(1, 800, 500))
    display.person("type", " too")
    settles(target.text, "中\na\nb too")


@pytest.mark.parametrize("toolkit", TOOLKITS)
async def test_real_input_arrives_through_the_persons_pointer(display, configure, toolkit):
    configure(input_mode="real")
    target = display.open("Target", 500, 250, toolkit=toolkit)
    display.open("Own", 20, 20)

    await edit(target)

    assert (display.pointer(), display.active_title()) == ((611, 403), "Target")
    assert not display.has_pair()


async def test_what_the_person_types_in_chromium_during_an_action_is_not_lost(display):
    other = display.open("Other", 20, 20)
    browser = display.open("Target", 500, 250, toolkit="chromium")
    await computer("click", x=700, y=400)

    dragging = asyncio.create_task(computer("drag", path=[{"x": 100 + n, "y": 150} for n in range(100)]))
    await asyncio.to_thread(settles, lambda: bool(other.buttons()), True)
    display.person("type", "mine")
    await dragging

    settles(browser.text, "mine")
    assert not display.has_pair()


async def test_qt_gives_the_focus_back_and_keeps_the_pair_until_it_is_released(display):
    target = display.open("Target", 500, 250, toolkit="qt")
    settles(lambda: [event["has"] for event in target.events("focus")][-1:], [True])
    display.open("Own", 20, 20)
    settles(lambda: target.events("focus")[-1]["has"], False)  # until then, Qt has no reason to ask for it
    display.point_at(100, 120)

    result = await computer("click", x=611, y=403)
    await told("took the person's keyboard focus, which was given back", result)
    await computer("type", text="你好 Qt")

    settles(target.text, "你好 Qt")
    assert display.active_title() == "Own"

    await desktop_client().close()  # or the next window would be taken for the action's doing
    display.open("Browser", 20, 400, title="Target", toolkit="chromium")
    result = await computer("move", x=620, y=410)
    assert "chromium ignores the person's keyboard" in result.text
    assert "Save your work" in farhand("desktop", "release", input="n\n", expect=1).stdout
    assert display.has_pair()
    assert target.process.poll() is None

    farhand("desktop", "release", "--yes")
    assert not display.has_pair()
    await desktop_client().close()
    display.open("Second", 500, 250, toolkit="qt")
    assert "Virtual input is not safe while both chromium and" in await refusal("click", x=611, y=403)
    assert not display.has_pair()


async def test_a_focus_that_cannot_be_given_back_is_told(display, monkeypatch):
    """Windows may ignore the request, which is scripted here."""
    monkeypatch.setattr("farhand.desktop.watch._GIVE_BACK_TRIES", 1)
    monkeypatch.setattr("farhand.desktop.x11.sentry.X11Sentry.give_back", lambda *_: None)
    target = display.open("Target", 500, 250, toolkit="qt")
    settles(lambda: [event["has"] for event in target.events("focus")][-1:], [True])
    display.open("Own", 20, 20)
    settles(lambda: target.events("focus")[-1]["has"], False)

    result = await computer("click", x=611, y=403)

    await told("it could not be given back", result)
    assert display.active_title() == "Target"
