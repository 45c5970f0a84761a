"""The agent at the desktop: one action at a time, each with a report of how things then stand."""

import asyncio
import atexit
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from farhand import store
from farhand.desktop import arranging, guard, launching, screenshot
from farhand.desktop.delivery import Delivery
from farhand.desktop.geometry import Box, Frame, Point
from farhand.desktop.gestures import Gesture
from farhand.desktop.own.display import OwnDisplay
from farhand.desktop.platforms import open_desktop
from farhand.desktop.protocol import Desktop, DesktopError, Window
from farhand.desktop.screenshot import Picture, Pixels
from farhand.desktop.view import View, in_image
from farhand.desktop.watch import Watch
from farhand.errors import FarhandError
from farhand.settings import Settings

T = TypeVar("T")

IDLE_SECONDS = 30
"""How long virtual input keeps its devices after an action, since a hover or an open menu may need them."""


@dataclass
class Report:
    """How things stand after an action. The cursor and the boxes of `opened` are in screenshot pixels."""

    cursor: Point
    target: Window | None
    foreground: Window | None
    warnings: list[str] = field(default_factory=list)
    sent: str = ""
    """The input, in words."""
    picture: Picture | None = None
    """If one was asked for."""
    opened: list[Window] = field(default_factory=list)
    """The windows that a launch, or a request to the window manager, brought up."""


class _Turn(NamedTuple):
    desktop: Desktop
    settings: Settings
    cancelled: threading.Event

    @property
    def is_own(self) -> bool:
        return self.settings.input_mode == "own"

    @property
    def is_virtual(self) -> bool:
        return self.settings.input_mode == "virtual"

    def guard(self, window: Window | None) -> None:
        guard.check(window, self.settings.blocked_processes)


class Operator:
    def __init__(self) -> None:
        self.own = OwnDisplay()
        self.view = View()
        # Always the same thread: that puts actions in order, and Windows ties input state to a thread.
        self._thread = ThreadPoolExecutor(1, "desktop")
        self._camera = screenshot.Camera()
        self._watch = Watch()
        self._idle: threading.Timer | None = None
        atexit.register(self._leave)

    async def screenshot(self, settings: Settings, region: Box | None) -> tuple[Picture, Report]:
        def work(turn: _Turn) -> tuple[Picture, Report]:
            bounds = turn.desktop.bounds()
            if region:
                box = self._frame(turn).box_to_desktop(region)
                zoom = screenshot.magnify(box, settings.max_image_dimension)
                picture = screenshot.encode(self._grab(turn, box), zoom)
            else:
                picture = self.view.show(self._grab(turn, bounds), bounds, settings)
            under = turn.desktop.window_at(self.view.pointer_on(bounds))
            return picture, self._report(turn, self._frame(turn), under)

        return await self._in_turn(settings, work)

    async def windows(self, settings: Settings) -> tuple[list[Window], Window | None]:
        """The windows, with boxes in screenshot pixels, and the one in the foreground."""

        def work(turn: _Turn) -> tuple[list[Window], Window | None]:
            frame = self._frame(turn)
            return [in_image(window, frame) for window in turn.desktop.windows()], turn.desktop.foreground()

        return await self._in_turn(settings, work)

    async def perform(self, settings: Settings, gesture: Gesture, *, look: bool) -> Report:
        def work(turn: _Turn) -> Report:
            desktop, frame = turn.desktop, self._frame(turn)
            path = [frame.to_desktop(point) for point in gesture.path] or [self.view.pointer_on(frame.bounds)]
            with self._acting(turn) as suspects, desktop.devices(virtual=turn.is_virtual) as devices:
                delivery = Delivery(desktop, devices, gesture, turn.guard, turn.is_virtual, suspects)
                try:
                    delivery.run(path, turn.cancelled)
                finally:
                    self.view.pointer = delivery.pointer or self.view.pointer
                    if turn.is_virtual:
                        self._withdraw_later()
                target, warnings = delivery.target, delivery.warnings
                if target and not desktop.catch_up(target):
                    warnings.append(f"{target} is not responding, so it may not have handled the input yet.")
                elif target and (warning := devices.finish(target)):
                    warnings.append(warning)
            return self._report(turn, frame, target, *warnings, sent=gesture.summary, look=look)

        return await self._in_turn(settings, work)

    async def arrange(
        self, settings: Settings, how: arranging.Arrangement, *, look: bool
    ) -> tuple[Window | None, Report]:
        """Also gives the window as it then is, with its box in screenshot pixels; None if it has closed."""

        def work(turn: _Turn) -> tuple[Window | None, Report]:
            frame, window = self._frame(turn), arranging.find(turn.desktop, how.id)
            turn.guard(window)
            with self._acting(turn) as suspects:
                suspects.update(filter(None, [window.pid]))
                now, opened, warning = arranging.arrange(
                    turn.desktop, window, how, frame, may_focus=not turn.is_virtual
                )
            report = self._report(turn, frame, window, warning, sent=how.summary, look=look, opened=opened)
            return now and in_image(now, frame), report

        return await self._in_turn(settings, work)

    async def launch(
        self, settings: Settings, command: str, folder: str, *, look: bool
    ) -> tuple[launching.Launched, Report]:
        def work(turn: _Turn) -> tuple[launching.Launched, Report]:
            desktop, frame = turn.desktop, self._frame(turn)
            start = self.own.start_program if turn.is_own else launching.start_for_the_person
            with self._acting(turn) as suspects:
                if turn.is_virtual:  # the program may be one that the agent's keyboard confuses
                    desktop.withdraw()
                if (front := desktop.foreground()) and front.pid:  # the command may hand over to it
                    suspects.add(front.pid)
                launched, opened = launching.launch(desktop, start, command, folder, suspects, turn.cancelled)
            return launched, self._report(turn, frame, next(iter(opened), None), look=look, opened=opened)

        return await self._in_turn(settings, work)

    async def relay(self, gesture: Gesture) -> None:
        """A person's own input to the agent's desktop, in its true pixels. No guard applies to them."""

        def work(cancelled: threading.Event) -> None:
            if not self.own.is_running:
                raise DesktopError("The agent's desktop is not running. It starts when the agent uses it.")
            with self.own.open() as desktop, desktop.devices(virtual=False) as devices:
                frame = Frame.unscaled(desktop.bounds())
                path = [frame.to_desktop(point) for point in gesture.path] or [frame.bounds.middle]
                Delivery(desktop, devices, gesture, lambda _: None).run(path, cancelled)

        await self._queue(work)

    def close(self) -> None:
        atexit.unregister(self._leave)
        self._thread.submit(self._camera.close)
        self._thread.shutdown()
        self._leave()

    def _leave(self) -> None:
        self._watch.end()
        self._withdraw()
        self.own.close()

    @contextmanager
    def _acting(self, turn: _Turn) -> Iterator[set[int]]:
        """Takes the ids of the processes that the action involves."""
        if turn.is_own:
            yield set()
            return
        with store.locked("desktop"):  # every Farhand process on a display shares one pointer
            if turn.is_virtual:
                with self._watch.over_an_action() as suspects:
                    yield suspects
            else:
                self._watch.end()
                yield set()

    def _report(
        self,
        turn: _Turn,
        frame: Frame,
        target: Window | None,
        *warnings: str | None,
        sent: str = "",
        look: bool = False,
        opened: Sequence[Window] = (),
    ) -> Report:
        picture, trouble = self._settled(turn) if look else (None, None)
        frame = picture.frame if picture else frame
        cursor = frame.to_image(self.view.pointer_on(frame.bounds))
        told = [warning for warning in (*warnings, *self._watch.notes(), trouble) if warning]
        new = [in_image(window, frame) for window in opened]
        return Report(cursor, target, turn.desktop.foreground(), told, sent, picture, new)

    def _settled(self, turn: _Turn) -> tuple[Picture | None, str | None]:
        """The action has been done by now, so what goes wrong here is only a warning."""
        try:
            bounds = turn.desktop.bounds()
            pixels, is_still = screenshot.once_still(lambda: self._grab(turn, bounds), turn.cancelled)
        except DesktopError as error:
            return None, str(error)
        picture = self.view.show(pixels, bounds, turn.settings)
        return picture, None if is_still else "The screen was still changing in the picture."

    def _grab(self, turn: _Turn, box: Box) -> Pixels:
        return self.own.grab(box) if turn.is_own else self._camera.grab(turn.desktop.bounds(), box)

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

    def _frame(self, turn: _Turn) -> Frame:
        return self.view.frame(turn.desktop.bounds(), turn.settings)

    async def _in_turn(self, settings: Settings, work: Callable[[_Turn], T]) -> T:
        def job(cancelled: threading.Event) -> T:
            if is_own := settings.input_mode == "own":
                self.own.start()
            with self.own.open() if is_own else open_desktop() as desktop:
                return work(_Turn(desktop, settings, cancelled))

        return await self._queue(job)

    async def _queue(self, job: Callable[[threading.Event], T]) -> T:
        cancelled = threading.Event()
        queued = self._thread.submit(job, cancelled)
        try:
            return await asyncio.wrap_future(queued)
        except asyncio.CancelledError:
            cancelled.set()
            if not queued.cancel():  # it has begun: let it lift what it holds before the process can exit
                await asyncio.gather(asyncio.wrap_future(queued), return_exceptions=True)
            raise
