"""One gesture, with a check before each of its steps: any of them may bring up another window."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from farhand.desktop.geometry import Point
from farhand.desktop.gestures import Gesture
from farhand.desktop.protocol import Desktop, DesktopError, InputDevices, Window, device_for
from farhand.errors import FarhandError


@dataclass
class Delivery:
    desktop: Desktop
    devices: InputDevices
    gesture: Gesture
    guard: Callable[[Window | None], None]
    """Raises unless input may go to that window."""
    keys_follow_pointer: bool = False
    suspects: set[int] = field(default_factory=set)
    """Gains each process that is about to get input."""
    target: Window | None = None
    pointer: Point | None = None
    warnings: list[str] = field(default_factory=list)

    def run(self, path: Sequence[Point], cancelled: threading.Event) -> None:
        kind = self.gesture.kind
        self.target, *_ = [self._recipient(point) for point in path]
        with ExitStack() as held, closing(self.gesture.steps(self.devices, path)) as route:
            for done, point in enumerate(route):
                if cancelled.is_set():
                    return
                try:
                    self._prepare(self._recipient(point) if done else self.target, point)
                    if kind != "keys" or self.keys_follow_pointer:
                        self.devices.move(point)
                        self.pointer = point
                    if not done and self.gesture.modifiers:
                        held.enter_context(self.devices.modifying(self.gesture.modifiers))
                except FarhandError as error:
                    raise (
                        DesktopError(f"Stopped part of the way through. {error}") if done else error
                    ) from None

    def _recipient(self, point: Point) -> Window | None:
        by_keys = self.gesture.kind == "keys"
        window = self.devices.key_target(point) if by_keys else self.desktop.window_at(point)
        grabbers = self.devices.grabbers(device_for(self.gesture.kind))
        for each in (window, *grabbers):
            self.guard(each)
        if grabbers and grabbers[0].pid and not (window and window.pid == grabbers[0].pid):
            return grabbers[0]
        if by_keys and not window:
            raise DesktopError("No window is there to take the keys. Click one first.")
        return window

    def _prepare(self, window: Window | None, point: Point) -> None:
        warning = self.devices.vet(window, point, self.gesture.kind)
        if warning and warning not in self.warnings:
            self.warnings.append(warning)
        if window and window.pid:
            self.suspects.add(window.pid)
