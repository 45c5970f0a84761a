"""What is particular to the Win32 back end."""

import os
import sys
from ctypes import create_unicode_buffer, windll

import win32con
import win32gui

from farhand.desktop.win32 import session, windows
from farhand.desktop.win32.api import SessionInfo
from tests.desktop.acting import computer, edit, refusal, settles


async def test_virtual_input_arrives_and_the_person_keeps_their_pointer_and_focus(display, target):
    own = display.open("Own", 20, 20)
    display.point_at(100, 120)

    result = await edit(target)

    assert (display.pointer(), display.active_title(), display.held()) == ((100, 120), "Own", [])
    assert result.data["target"] == {"process": "Target.exe", "title": "Target"}
    assert result.data["foreground"] == {"process": "Own.exe", "title": "Own"}
    assert own.events("key", "press") == []


async def test_real_input_arrives_through_the_persons_pointer(display, target, configure):
    configure(input_mode="real")
    display.open("Own", 20, 20)

    await edit(target)

    assert (display.pointer(), display.active_title()) == ((611, 403), "Target")


async def test_notepad_takes_text_and_its_own_shortcut(display):
    display.start("Untitled - Notepad", "notepad.exe")
    field = win32gui.FindWindowEx(win32gui.GetForegroundWindow(), 0, "Edit", None)
    left, top, _, _ = win32gui.GetWindowRect(field)
    display.open("Own", 860, 470)

    def text():
        buffer = create_unicode_buffer(100)
        windll.user32.SendMessageW(field, win32con.WM_GETTEXT, len(buffer), buffer)
        return buffer.value

    await computer("click", x=left + 50, y=top + 50)
    await computer("type", text="old")
    await computer("key", keys="ctrl+a")
    await computer("type", text="你好\n😀")

    settles(text, "你好\r\n😀")
    assert display.active_title() == "Own"


async def test_a_toolkit_that_drops_posted_keys_is_named(display):
    script = "import tkinter; root = tkinter.Tk(); root.geometry('400x300+500+250'); root.mainloop()"
    display.start("tk", sys.executable, "-c", script)
    assert "Tk windows are known to ignore virtual keyboard input" in (await computer("type", text="x")).text


async def test_what_only_the_real_devices_can_do_is_refused(target):
    assert "is for Windows itself" in await refusal("key", keys="win+r")
    assert "use computer_window" in await refusal("key", keys="alt+tab")
    assert "is for Windows itself" in await refusal("click", x=700, y=400, modifiers=["win"])
    assert "takes no virtual click" in await refusal("click", x=700, y=260)
    assert target.events("key", "press") == []


async def test_a_number_pad_key_is_itself(target, input_mode):
    await computer("key", keys="KP_0")
    settles(target.keys, [win32con.VK_NUMPAD0])


async def test_a_desktop_of_its_own_needs_linux(configure):
    configure(input_mode="own")
    assert "works only on Linux" in await refusal("screenshot")


async def test_a_locked_or_disconnected_session_is_an_error_whatever_its_input_desktop(target, monkeypatch):
    """Wine does not tell a session's state, so Windows' answers are scripted."""
    monkeypatch.setattr(session, "information", lambda: SessionInfo(state=0, flags=0))
    assert "The screen is locked" in await refusal("click", x=611, y=403)
    monkeypatch.setattr(session, "information", lambda: SessionInfo(state=4, flags=1))
    assert "not on a screen" in await refusal("click", x=611, y=403)
    assert target.buttons() == []

    monkeypatch.setattr(session, "information", lambda: SessionInfo(state=0, flags=1))
    await edit(target)


async def test_an_elevated_window_and_a_locked_screen_are_errors(target, input_mode, monkeypatch):
    """Wine has neither, so Windows' answers are scripted."""
    monkeypatch.setattr(windows, "is_elevated", lambda pid: pid != os.getpid())
    assert "runs elevated" in await refusal("click", x=611, y=403)
    monkeypatch.setattr(session, "input_desktop", lambda: "")
    assert "The screen is locked" in await refusal("click", x=611, y=403)
    assert target.buttons() == []
