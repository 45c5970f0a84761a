"""The agent at the desktop: what it last saw, where its pointer is, and one action at a time."""

import asyncio
import atexit
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from farhand import store
from farhand.desktop import guard, screenshot
from farhand.desktop.geometry import Box, Frame, Point
from farhand.desktop.gestures import Gesture
from farhand.desktop.platforms import open_desktop
from farhand.desktop.protocol import Desktop, DesktopError, InputDevices, Window
from farhand.errors import FarhandError, InputError
from farhand.settings import Settings

T = TypeVar("T")

_FOCUS_SECONDS = 0.05
"""How long a window manager is given to move the focus."""
IDLE_SECONDS = 30
"""How long virtual input keeps its devices after an action, since a hover or an open menu may need them."""


@dataclass
class Report:
    """How things stand after an action. The cursor is in screenshot pixels."""

    cursor: Point
    target: Window | None
    foreground: Window | None
    warnings: list[str] = field(default_factory=list)
    sent: str = ""
    """The input, in words."""


class Operator:
    def __init__(self, *, in_harness: bool) -> None:
        self._in_harness = in_harness
        # Always the same thread: that puts actions in order, and Windows ties input state to a thread.
        self._thread = ThreadPoolExecutor(1, "desktop")
        self._camera = screenshot.Camera()
        self._seen: Frame | None = None
        self._pointer: Point | None = None
        self._idle: threading.Timer | None = None
        atexit.register(self._withdraw)

    async def screenshot(self, settings: Settings, region: Box | None) -> tuple[screenshot.Picture, Report]:
        def work(desktop: Desktop, _: threading.Event) -> tuple[screenshot.Picture, Report]:
            bounds = desktop.bounds()
            if region:
                box = self._frame(desktop, settings).box_to_desktop(region)
                picture = self._camera.take(bounds, screenshot.magnify(box, settings.max_image_dimension))
            else:
                picture = self._camera.take(bounds, self._fit(bounds, settings))
                self._seen = picture.frame
            pointer = self._pointer_on(bounds)
            cursor = self._frame(desktop, settings).to_image(pointer)
            return picture, Report(cursor, desktop.window_at(pointer), desktop.foreground())

        return await self._in_turn(work)

    async def windows(self, settings: Settings) -> tuple[list[Window], Window | None]:
        """The windows, with boxes in screenshot pixels, and the one in the foreground."""

        def work(desktop: Desktop, _: threading.Event) -> tuple[list[Window], Window | None]:
            frame = self._frame(desktop, settings)
            found = [replace(window, box=frame.box_to_image(window.box)) for window in desktop.windows()]
            return found, desktop.foreground()

        return await self._in_turn(work)

    async def perform(self, settings: Settings, gesture: Gesture) -> Report:
        def work(desktop: Desktop, cancelled: threading.Event) -> Report:
            frame = self._frame(desktop, settings)
            path = [frame.to_desktop(point) for point in gesture.path] or [self._pointer_on(frame.bounds)]
            virtual = settings.input_mode == "virtual"
            # Every Farhand process on a display shares one pointer.
            with store.locked("desktop"), desktop.devices(virtual=virtual) as devices:
                delivery = _Delivery(desktop, devices, gesture, settings)
                before = desktop.foreground()
                try:
                    delivery.run(path, cancelled)
                finally:
                    self._pointer = delivery.pointer or self._pointer
                    if virtual:
                        self._withdraw_later()
                target, warnings = delivery.target, delivery.warnings
                if target and not desktop.catch_up(target):
                    warnings.append(f"{target} is not responding, so it may not have handled the input yet.")
                if virtual:
                    warnings += _keep_focus(desktop, before, target)
            cursor = frame.to_image(self._pointer_on(frame.bounds))
            return Report(cursor, target, desktop.foreground(), warnings, gesture.summary)

        return await self._in_turn(work)

    def close(self) -> None:
        atexit.unregister(self._withdraw)
        self._thread.submit(self._camera.close)
        self._thread.shutdown()
        self._withdraw()

    def _withdraw_later(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._idle = threading.Timer(IDLE_SECONDS, self._withdraw)
        self._idle.daemon = True
        self._idle.start()

    def _withdraw(self) -> None:
        idle, self._idle = self._idle, None
        if idle:
            idle.cancel()
            with suppress(FarhandError), store.locked("desktop"), open_desktop() as desktop:
                desktop.withdraw()

    def _frame(self, desktop: Desktop, settings: Settings) -> Frame:
        """That of the latest full screenshot, or of the one to come."""
        bounds = desktop.bounds()
        if self._seen and self._seen.bounds != bounds:
            raise InputError("The desktop has changed size since the last screenshot. Take a full one first.")
        return self._seen or self._fit(bounds, settings)

    def _fit(self, bounds: Box, settings: Settings) -> Frame:
        limit = settings.max_image_dimension
        return screenshot.fit(bounds, screenshot.harness_limit(bounds, limit) if self._in_harness else limit)

    def _pointer_on(self, bounds: Box) -> Point:
        return self._pointer if self._pointer and bounds.holds(self._pointer) else bounds.middle

    async def _in_turn(self, work: Callable[[Desktop, threading.Event], T]) -> T:
        cancelled = threading.Event()

        def job() -> T:
            with open_desktop() as desktop:
                return work(desktop, cancelled)

        queued = self._thread.submit(job)
        try:
            return await asyncio.wrap_future(queued)
        except asyncio.CancelledError:
            cancelled.set()
            if not queued.cancel():  # it has begun: let it lift what it holds before the process can exit
                await asyncio.gather(asyncio.wrap_future(queued), return_exceptions=True)
            raise


@dataclass
class _Delivery:
    """One gesture, with a check before each of its steps: any of them may bring up another window."""

    desktop: Desktop
    devices: InputDevices
    gesture: Gesture
    settings: Settings
    target: Window | None = None
    pointer: Point | None = None
    warnings: list[str] = field(default_factory=list)

    def run(self, path: Sequence[Point], cancelled: threading.Event) -> None:
        self.target, *_ = [self._check(point) for point in path]
        if self.target and (warning := self.devices.vet(self.target, self.gesture.device)):
            self.warnings.append(warning)
        moves = self.gesture.device == "pointer" or self.settings.input_mode == "virtual"
        with closing(self.gesture.steps(self.devices, path)) as route:
            for done, point in enumerate(route):
                if cancelled.is_set():
                    return
                try:
                    if done and (window := self._check(point)):
                        self.devices.vet(window, self.gesture.device)
                    if moves:
                        self.devices.move(point)
                        self.pointer = point
                except FarhandError as error:
                    raise (
                        DesktopError(f"Stopped part of the way through. {error}") if done else error
                    ) from None

    def _check(self, point: Point) -> Window | None:
        by_keys = self.gesture.device == "keyboard"
        window = self.devices.key_target(point) if by_keys else self.desktop.window_at(point)
        guard.check(window, self.settings.blocked_processes)
        if by_keys and not window:
            raise DesktopError("No window is there to take the keys. Click one first.")
        return window


def _id(window: Window | None) -> int | None:
    return window.id if window else None


def _keep_focus(desktop: Desktop, before: Window | None, target: Window | None) -> list[str]:
    """Undo a move of the focus to the target. Any other move may be the person's own, and is only told."""
    time.sleep(_FOCUS_SECONDS)
    now = desktop.foreground()
    if _id(now) == _id(before):
        return []
    if before and target and _id(now) == target.id:
        desktop.activate(before)
        for _ in range(20):
            time.sleep(_FOCUS_SECONDS)
            if _id(desktop.foreground()) == before.id:
                return [f"{target} took the person's keyboard focus, which was given back."]
        return [f"{target} took the person's keyboard focus from {before}, and it could not be given back."]
    return [f"The person's keyboard focus moved from {before or 'no window'} to {now or 'no window'}."]
