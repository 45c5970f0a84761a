"""The parts of the Windows API that the back end calls, with their signatures."""

import ctypes
from ctypes import POINTER, Structure, Union, c_int, c_size_t, c_ssize_t, c_void_p
from ctypes.wintypes import (
    BOOL,
    DWORD,
    HANDLE,
    HWND,
    LONG,
    LPARAM,
    POINT,
    RECT,
    SHORT,
    UINT,
    WCHAR,
    WORD,
    WPARAM,
)
from typing import Any

# These names exist only on Windows. Through `Any`, the rest of the back end is type-checked everywhere.
_ctypes: Any = ctypes
user32, kernel32, advapi32, dwmapi, wtsapi32 = (
    _ctypes.WinDLL(name, use_last_error=True)
    for name in ("user32", "kernel32", "advapi32", "dwmapi", "wtsapi32")
)
EachWindow = _ctypes.WINFUNCTYPE(BOOL, HWND, LPARAM)


def last_error() -> str:
    return str(_ctypes.FormatError(_ctypes.get_last_error())).strip()


class MouseInput(Structure):
    _fields_ = (
        ("dx", LONG),
        ("dy", LONG),
        ("data", LONG),
        ("flags", DWORD),
        ("time", DWORD),
        ("extra", c_size_t),
    )


class KeyInput(Structure):
    _fields_ = (("key", WORD), ("scan", WORD), ("flags", DWORD), ("time", DWORD), ("extra", c_size_t))


class AnyInput(Union):
    _fields_ = (("mouse", MouseInput), ("keyboard", KeyInput))


class Input(Structure):
    _fields_ = (("type", DWORD), ("input", AnyInput))


class ThreadInfo(Structure):
    _fields_ = (
        ("size", DWORD),
        ("flags", DWORD),
        *((name, HWND) for name in ("active", "focus", "capture", "menu_owner", "moving", "caret")),
        ("caret_box", RECT),
    )


class Placement(Structure):
    _fields_ = (
        *((name, UINT) for name in ("size", "flags", "show")),
        ("minimised", POINT),
        ("maximised", POINT),
        ("normal", RECT),
    )


class SessionInfo(Structure):
    """The start of WTSINFOEXW. Its union holds 64-bit times, and so begins at the eighth byte."""

    _fields_ = (("level", DWORD), ("padding", DWORD), ("id", DWORD), ("state", c_int), ("flags", LONG))


def _declare(library: Any, **signatures: tuple[Any, ...]) -> None:
    """Each signature is the result's type, then the arguments'."""
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments


_declare(
    user32,
    AttachThreadInput=(BOOL, DWORD, DWORD, BOOL),
    ChildWindowFromPointEx=(HWND, HWND, POINT, UINT),
    CloseDesktop=(BOOL, HANDLE),
    EnumWindows=(BOOL, EachWindow, LPARAM),
    GetAncestor=(HWND, HWND, UINT),
    GetAsyncKeyState=(SHORT, c_int),
    GetClassLongW=(DWORD, HWND, c_int),
    GetClassNameW=(c_int, HWND, c_void_p, c_int),
    GetForegroundWindow=(HWND,),
    GetGUIThreadInfo=(BOOL, DWORD, POINTER(ThreadInfo)),
    GetKeyboardLayout=(HANDLE, DWORD),
    GetKeyboardState=(BOOL, c_void_p),
    GetSystemMetrics=(c_int, c_int),
    GetUserObjectInformationW=(BOOL, HANDLE, c_int, c_void_p, DWORD, c_void_p),
    GetWindowDpiAwarenessContext=(HANDLE, HWND),
    GetWindowLongW=(LONG, HWND, c_int),
    GetWindowPlacement=(BOOL, HWND, POINTER(Placement)),
    GetWindowRect=(BOOL, HWND, POINTER(RECT)),
    GetWindowTextW=(c_int, HWND, c_void_p, c_int),
    GetWindowThreadProcessId=(DWORD, HWND, POINTER(DWORD)),
    IsIconic=(BOOL, HWND),
    IsWindow=(BOOL, HWND),
    IsWindowEnabled=(BOOL, HWND),
    IsWindowVisible=(BOOL, HWND),
    IsZoomed=(BOOL, HWND),
    MapVirtualKeyW=(UINT, UINT, UINT),
    MonitorFromPoint=(HANDLE, POINT, DWORD),
    OpenInputDesktop=(HANDLE, DWORD, BOOL, DWORD),
    PhysicalToLogicalPointForPerMonitorDPI=(BOOL, HWND, POINTER(POINT)),
    PostMessageW=(BOOL, HWND, UINT, WPARAM, LPARAM),
    ScreenToClient=(BOOL, HWND, POINTER(POINT)),
    SendInput=(UINT, UINT, POINTER(Input), c_int),
    SendMessageTimeoutW=(c_ssize_t, HWND, UINT, WPARAM, LPARAM, UINT, UINT, POINTER(c_ssize_t)),
    SetForegroundWindow=(BOOL, HWND),
    SetKeyboardState=(BOOL, c_void_p),
    SetThreadDpiAwarenessContext=(HANDLE, HANDLE),
    SetWindowPos=(BOOL, HWND, HWND, c_int, c_int, c_int, c_int, UINT),
    ShowWindowAsync=(BOOL, HWND, c_int),
    VkKeyScanExW=(SHORT, WCHAR, HANDLE),
    WindowFromPoint=(HWND, POINT),
)
_declare(
    kernel32,
    CloseHandle=(BOOL, HANDLE),
    GetCurrentThreadId=(DWORD,),
    OpenProcess=(HANDLE, DWORD, BOOL, DWORD),
    QueryFullProcessImageNameW=(BOOL, HANDLE, DWORD, c_void_p, POINTER(DWORD)),
)
_declare(
    advapi32,
    GetTokenInformation=(BOOL, HANDLE, c_int, c_void_p, DWORD, POINTER(DWORD)),
    OpenProcessToken=(BOOL, HANDLE, DWORD, POINTER(HANDLE)),
)
_declare(
    wtsapi32,
    WTSFreeMemory=(None, c_void_p),
    WTSQuerySessionInformationW=(BOOL, HANDLE, DWORD, c_int, POINTER(POINTER(SessionInfo)), POINTER(DWORD)),
)
_declare(dwmapi, DwmGetWindowAttribute=(LONG, HWND, DWORD, c_void_p, DWORD))
