"""Whether another program has grabbed a device or a key. X11 tells that only by refusing us the same grab."""

from collections.abc import Iterable

from xcffib import xinput, xproto

from farhand.desktop.x11.connection import Connection


def is_grabbed(x: Connection, device: int) -> bool:
    """A window that is not shown can have no grab, but the server looks for a rival first."""
    mode = xinput.GrabMode22.Async
    status = x.xinput.XIGrabDevice(x.hidden_window, 0, 0, device, mode, mode, False, 0, []).reply().status
    return bool(status == xproto.GrabStatus.AlreadyGrabbed)


def is_shortcut(x: Connection, keyboard: int, windows: Iterable[int], code: int, modifiers: int) -> bool:
    """Whether that key would go to a program that has claimed it on one of these windows."""
    return any(
        _has_core_claim(x, window, code, modifiers) or _has_xinput_claim(x, keyboard, window, code, modifiers)
        for window in windows
    )


def _has_core_claim(x: Connection, window: int, code: int, modifiers: int) -> bool:
    """Ours would catch the person's key too. Should they press it in that instant, it is passed on."""
    claim = x.core.GrabKey(
        False, window, modifiers, code, xproto.GrabMode.Async, xproto.GrabMode.Sync, is_checked=True
    )
    x.core.UngrabKey(code, window, modifiers, is_checked=True).discard_reply()
    x.core.AllowEvents(xproto.Allow.ReplayKeyboard, 0)
    try:
        claim.check()
    except xproto.AccessError:
        return True
    return False


def _has_xinput_claim(x: Connection, keyboard: int, window: int, code: int, modifiers: int) -> bool:
    kind, mode = xinput.GrabType.Keycode, xinput.GrabMode22.Async
    refused = x.xinput.XIPassiveGrabDevice(
        0, window, 0, code, keyboard, 1, 0, kind, mode, mode, False, [], [modifiers]
    ).reply()
    x.xinput.XIPassiveUngrabDevice(window, code, keyboard, 1, kind, [modifiers], is_checked=True).check()
    return bool(refused.num_modifiers)


def intercept(x: Connection, device: int, window: int, kind: int, detail: int = 0) -> None:
    """Freeze the device at a press of a button or key (0 is any) in that window, until `replay`."""
    event = xinput.XIEventMask.ButtonPress if kind == xinput.GrabType.Button else xinput.XIEventMask.KeyPress
    frozen, running, modifiers = xinput.GrabMode22.Sync, xinput.GrabMode22.Async, [xinput.ModifierMask.Any]
    x.xinput.XIPassiveGrabDevice(
        0, window, 0, detail, device, 1, 1, kind, frozen, running, False, [event], modifiers
    ).discard_reply()  # the window may have closed


def stop_intercepting(x: Connection, device: int, window: int, kind: int, detail: int = 0) -> None:
    modifiers = [xinput.ModifierMask.Any]
    x.xinput.XIPassiveUngrabDevice(
        window, detail, device, 1, kind, modifiers, is_checked=True
    ).discard_reply()


def replay(x: Connection, device: int) -> None:
    """Deliver the press that was caught, as if no program had a grab on that window or those around it."""
    x.xinput.XIAllowEvents(0, device, xinput.EventMode.ReplayDevice, 0, 0, is_checked=True).check()
