"""Virtual input beside a person who is typing: real programs, and what they ask of the window manager."""

import shlex
import signal

import pytest

from tests.desktop.acting import computer, desktop_client, listed, path, refusal, settles, told
from tests.desktop.display import PROBES, chromium

GIVEN_BACK = "took the person's keyboard focus, which was given back"


@pytest.fixture
def start(launch):
    async def start(command, title, x=300, y=50):
        await told(GIVEN_BACK, await launch(command))
        window = await listed(title)
        return (await computer("window", action="move", id=window["id"], x=x, y=y)).data["window"]

    return start


@pytest.fixture
def start_chromium(start, tmp_path):
    """From (700, 50) to (1260, 550). The form's fields are at y = 325."""
    command = chromium(f"--user-data-dir={tmp_path}/profile", "--window-size=560,500", PROBES / "form.html")
    return lambda: start(shlex.join(command), "Form [small,]", x=700)


async def is_refused(what, action, /, **arguments):
    message = await refusal(action, **arguments)
    return what in message and "use computer_window" in message


async def test_alt_f4_closes_nothing_and_the_right_window_can_be_closed(display, person, start, configure):
    configure(blocked_processes=["xterm"])
    with person.typing():
        sheet = await start("gnumeric --no-splash", "Gnumeric")
        await computer("click", x=600, y=400)

        assert await is_refused("a shortcut of the window manager", "key", keys="alt+f4")
        assert "blocked_processes" in await refusal("window", action="close", id=(await listed("Mine"))["id"])
        await computer("window", action="close", id=sheet["id"])

        settles(lambda: display.person("search", "--onlyvisible", "--name", "Gnumeric"), "")
    assert person.xterm.process.poll() is None


async def test_no_dialog_and_no_new_program_keeps_the_focus(person, start, launch, tmp_path):
    document, shell = tmp_path / "notes.txt", tmp_path / "shell"
    document.write_text("")
    with person.typing():
        editor = await start(f"mousepad {document}", "notes.txt")
        await computer("click", x=600, y=300)
        await computer("type", text="draft")

        assert await is_refused("a window's frame", "click", x=300 + editor["width"] - 8, y=40)
        assert await is_refused("a shortcut", "key", keys="alt+tab")
        asked = await computer("window", action="close", id=editor["id"])
        assert "is still open. It may be asking about unsaved work" in asked.text
        await listed("Save Changes")
        await told(GIVEN_BACK, await launch(f"xterm -e 'cat >{shell}'"))
        settles(shell.exists, True)

    await listed("Save Changes")
    assert (document.read_text(), shell.read_text()) == ("", "")


async def test_frames_are_refused_and_a_first_click_into_chromium_takes_no_key(
    person, start_chromium, display
):
    with person.typing():
        await start_chromium()

        assert await is_refused("a window's frame", "drag", path=path((60, 720), (300, 600)))
        assert await is_refused("a window's frame", "click", x=0, y=760)
        assert await is_refused("a window's border", "click", x=701, y=300)
        assert await is_refused("the bare desktop", "click", x=400, y=400, button="right")
        assert await is_refused("the bare desktop", "scroll", x=400, y=400, scroll_y=100)
        await computer("click", x=890, y=325)
        await computer("type", text="agent")

        await listed("Form [small,agent]")


async def test_chromiums_tab_strip_is_not_dragged_and_its_popups_open(person, start_chromium, display):
    with person.typing():
        await start_chromium()
        for grip in ({"button": "right"}, {"clicks": 2}):
            assert await is_refused("a title bar", "click", x=1100, y=70, **grip)
        for x in (800, 1100):  # a tab, and the strip beside it
            assert await is_refused("a title bar", "drag", path=path((x, 70), (x, 300)))

        await told("holds the person's pointer", await computer("click", x=760, y=325))
        settles(lambda: len(display.popups()), 1)
        [(x, y, _, height)] = display.popups()
        await computer("screenshot")
        await computer("click", x=x + 20, y=y + height * 5 // 6)
        await listed("Form [large,]")

        await computer("click", x=1235, y=113, screenshot=True)
        settles(lambda: len(display.popups()), 1)
        await computer("key", keys="escape")
        settles(display.popups, [])


async def test_the_person_may_work_in_another_window_of_the_same_chromium(display, launch, tmp_path):
    theirs = display.open("Target", 20, 400, toolkit="chromium")
    command = chromium(f"--user-data-dir={tmp_path}/profile", "--new-window", PROBES / "form.html")
    await told(GIVEN_BACK, await launch(shlex.join(command)))
    window = await listed("Form [small,]")
    await computer(
        "window", action="move", id=window["id"], x=700, y=50, width=560, height=500, screenshot=True
    )
    display.person("mousemove", 200, 550, "click", 1, "type", "mine")
    settles(theirs.text, "mine")
    await desktop_client().close()  # or their click would be taken for the cause of the menu

    await told("so that was closed", await computer("click", x=1000, y=450, button="right"))

    display.person("type", " too")
    settles(theirs.text, "mine too")


async def test_a_menu_that_grabs_the_keyboard_gets_the_agents(person, start, display, tmp_path, configure):
    other = display.open("Other", 860, 450)
    display.person("mousemove", 50, 760, "click", 1)
    settles(display.active_title, "Mine")
    (tmp_path / "empty").mkdir()
    with person.typing():
        await start(f"pcmanfm {tmp_path}/empty", "empty", x=20)
        await computer("click", x=400, y=300, button="right")
        settles(lambda: len(display.popups()), 1)

        # The menu would get these, wherever they are aimed.
        configure(blocked_processes=["pcmanfm"])
        assert "pcmanfm is in blocked_processes" in await refusal("click", x=1100, y=600)
        configure(blocked_processes=[])
        await computer("move", x=1100, y=600)
        result = await computer("key", keys="escape")

        assert result.data["target"]["process"] == "pcmanfm"
        settles(display.popups, [])
    assert other.keys() == []


async def test_a_gtk_menu_is_closed_before_the_pair_goes_and_its_program_lives(
    display, person, start, start_chromium
):
    editor = await start("mousepad", "Mousepad", x=20)
    await computer("click", x=300, y=300, button="right")
    settles(lambda: len(display.popups()), 1)

    await start_chromium()  # a launch removes the pair
    settles(display.popups, [])
    with person.typing():
        for _ in range(3):
            result = await computer("click", x=40, y=62)
            assert "A menu of mousepad opened, and was closed again" in result.text

    assert (display.popups(), display.has_pair()) == ([], False)
    assert (await listed("Mousepad"))["id"] == editor["id"]


async def test_a_window_that_comes_a_second_later_gets_none_of_the_persons_keys(display, target, person):
    with person.typing():
        result = await computer("key", keys="f7")
        await told(f'"Late" (Target) {GIVEN_BACK}', result)
    assert target.keys() == []

    # Its program had the loan of the agent's pair, which must end although that window does.
    await computer("move", x=1050, y=120)
    await computer("key", keys="f9")
    assert display.pointer_of((await listed("Target"))["id"]) == "Virtual core pointer"


async def test_the_persons_shortcuts_stay_with_their_window_when_a_program_focuses_itself(
    display, target, person
):
    with person.typing():
        for _ in range(3):
            await computer("key", keys="f8")
            await computer("move", x=600, y=400)
    display.person("key", "alt+F4")
    person.xterm.process.wait()
    assert target.process.poll() is None


async def test_the_person_may_move_their_own_focus_meanwhile(display, target, person):
    await computer("move", x=600, y=400)
    display.person("mousemove", 800, 500, "click", 1)
    settles(display.active_title, "Target")
    display.person("type", "mine")
    settles(target.text, "mine")

    display.person("keydown", "alt", "key", "Tab")
    settles(lambda: bool(display.popups()), True)
    display.person("keyup", "alt")
    settles(display.active_title, "Mine")
    with person.typing():
        result = await computer("move", x=610, y=400)
    assert "given back" not in result.text


async def test_a_late_grab_of_the_persons_devices_is_ended_or_reported(display, person):
    program = display.open("Target", 500, 250, toolkit="gtk")
    display.person("click", 1)
    settles(display.active_title, "Mine")

    async def provoke(number, words):
        result = await computer("click", x=600, y=400)
        program.process.send_signal(number)
        await told(words, result)

    await provoke(signal.SIGUSR1, "Target took the person's keyboard, as for a menu, so that was closed")
    settles(lambda: len(program.events("menu closed")), 1)
    await provoke(signal.SIGHUP, "asked to be dragged with the person's pointer, which was stopped")
    await computer("move", x=600, y=400)
    display.person("click", 1)
    settles(display.active_title, "Mine")
    with person.typing():
        await computer("move", x=600, y=400)


async def test_a_grab_that_cannot_be_ended_is_reported_and_guarded(display, configure):
    program = display.open("Target", 500, 250, toolkit="gtk")
    display.open("Other", 20, 20)
    result = await computer("click", x=600, y=400)

    program.process.send_signal(signal.SIGUSR2)
    await told("has taken the person's keyboard. Tell them", result)

    configure(input_mode="real", blocked_processes=["target"])
    assert "could be one of blocked_processes" in await refusal("type", text="secret")


async def test_alt_and_a_drag_go_to_the_program_and_not_to_the_window_manager(target, person):
    before = await listed("Target")
    with person.typing():
        await computer("drag", path=path((600, 400), (700, 450)), modifiers=["alt"])
    settles(target.modifiers, [["alt"]])
    assert await listed("Target") == before
