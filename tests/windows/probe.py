"""A Win32 window with an edit control, which logs what it receives. Arguments: log, title, x, y."""

import json
import sys
from ctypes import byref, c_short, create_unicode_buffer, windll
from ctypes.wintypes import MSG

import win32api
import win32con as con
import win32gui as gui

log, title, x, y = sys.argv[1:]
user32 = windll.user32
BUTTONS = {con.WM_LBUTTONDOWN: 1, con.WM_MBUTTONDOWN: 2, con.WM_RBUTTONDOWN: 3}
"""After each press's number come those of its release and its double click."""


def tell(kind, **details):
    with open(log, "a") as file:
        print(json.dumps({"kind": kind, **details}), file=file)


def words(number):
    return c_short(number).value, c_short(number >> 16).value


def observe(message):
    """Whether the control should have it too. Its context menu would take over the message loop."""
    kind, (_, turn) = message.message, words(message.wParam)
    keys = ("ctrl", con.MK_CONTROL, con.VK_CONTROL), ("shift", con.MK_SHIFT, con.VK_SHIFT)
    held = [name for name, flag, key in keys if message.wParam & flag and user32.GetKeyState(key) & 0x8000]
    held += ["alt"] * bool(user32.GetKeyState(con.VK_MENU) & 0x8000)
    if kind == con.WM_TIMER and message.hWnd == window:
        user32.KillTimer(window, message.wParam)
        user32.SetForegroundWindow(open_another("Late", 0))
        tell("dialog")
    elif kind == con.WM_KEYDOWN:
        tell("key", key=message.wParam)
        if message.wParam == con.VK_F6:
            open_another("Helper", con.WS_EX_TOOLWINDOW)
            tell("helpers")
        if message.wParam == con.VK_F7:
            user32.SetTimer(window, 1, 1000, None)
        if message.wParam == ord("A") and user32.GetKeyState(con.VK_CONTROL) & 0x8000:
            gui.SendMessage(field, con.EM_SETSEL, 0, -1)
            return False
    elif kind == con.WM_MOUSEWHEEL:
        tell("wheel", right=0, down=-turn // 120, held=held)
    elif kind == con.WM_MOUSEWHEEL + 4:
        tell("wheel", right=turn // 120, down=0, held=held)
    elif con.WM_MOUSEMOVE <= kind < con.WM_MOUSEWHEEL:
        place = dict(zip("xy", gui.ClientToScreen(message.hWnd, words(message.lParam)), strict=True))
        if kind == con.WM_MOUSEMOVE:
            tell("motion", **place)
        for press, button in BUTTONS.items():
            if kind == press + 2:
                tell("double")
            if press <= kind <= press + 2:
                tell("release" if kind == press + 1 else "press", button=button, held=held, **place)
                return button == 1
    return True


def open_another(title, extended_style):
    style = con.WS_OVERLAPPEDWINDOW | con.WS_VISIBLE
    return gui.CreateWindowEx(extended_style, "Static", title, style, 950, 50, 200, 100, 0, 0, 0, None)


def text():
    buffer = create_unicode_buffer(4096)
    user32.GetWindowTextW(field, buffer, len(buffer))
    return buffer.value.replace("\r\n", "\n")


def colour(window, message, context, control):
    gui.SetBkColor(context, orange)
    return int(brush)


orange = win32api.RGB(255, 128, 0)
brush = gui.CreateSolidBrush(orange)
kind = gui.WNDCLASS()
kind.lpszClassName = "Probe"
kind.lpfnWndProc = {
    con.WM_CTLCOLOREDIT: colour,
    con.WM_SETFOCUS: lambda *_: user32.SetFocus(field),
    con.WM_DESTROY: lambda *_: gui.PostQuitMessage(0),
}
gui.RegisterClass(kind)
window = gui.CreateWindow("Probe", title, con.WS_OVERLAPPEDWINDOW, int(x), int(y), 400, 300, 0, 0, 0, None)
style = con.WS_CHILD | con.WS_VISIBLE | con.ES_MULTILINE | con.ES_AUTOVSCROLL
field = user32.CreateWindowExW(0, "Edit", "", style, *gui.GetClientRect(window), window, 0, 0, None)
gui.ShowWindow(window, con.SW_SHOW)
gui.UpdateWindow(window)
gui.UpdateWindow(field)
tell("ready")

message, shown = MSG(), ""
while user32.GetMessageW(byref(message), None, 0, 0):
    if observe(message):
        user32.TranslateMessage(byref(message))
        user32.DispatchMessageW(byref(message))
    if shown != (shown := text()):
        tell("text", text=shown)
