"""The local desktop, or the agent's own. Coordinates are pixels of the latest full screenshot."""

import asyncio
import os
import zlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from farhand import limits, store
from farhand.client.actions import Part
from farhand.client.road import Road
from farhand.desktop import gestures, keys, platforms
from farhand.desktop.arranging import Arrangement, WindowAction
from farhand.desktop.geometry import Box, Frame, Point
from farhand.desktop.protocol import Button, Window
from farhand.errors import InputError
from farhand.gate import effects
from farhand.gate.caller import Actor
from farhand.text import well_formed
from farhand.workspace.place import locate

if TYPE_CHECKING:
    from farhand.desktop.launching import Launched
    from farhand.desktop.operator import Operator, Report
    from farhand.desktop.screenshot import Picture

DESKTOP = "(desktop)"
"""In the audit log's column of servers, where no alias can look like it."""


def _operator(road: Road) -> "Operator":
    from farhand.desktop.operator import Operator  # brings in mss and Pillow

    road.state.operator = road.state.operator or Operator()
    road.state.operator.view.in_harness |= road.caller.actor is Actor.HARNESS_MODEL
    return road.state.operator


class Desktop:
    """With `screenshot`, an action's report has a `picture` of the screen once that has settled."""

    def __init__(self, road: Road) -> None:
        self._road = road

    async def screenshot(self, region: tuple[int, int, int, int] | None = None) -> tuple["Picture", "Report"]:
        """A JPEG of all monitors, or a closer look at (x, y, width, height)."""
        await self._clear_looking("take a screenshot")
        return await _operator(self._road).screenshot(self._road.settings, Box(*region) if region else None)

    async def windows(self) -> tuple[list[Window], Window | None]:
        """All of them, the topmost first; and the one that has the keyboard."""
        await self._clear_looking("list the windows")
        return await _operator(self._road).windows(self._road.settings)

    async def click(
        self,
        x: int,
        y: int,
        button: Button = "left",
        clicks: int = 1,
        *,
        modifiers: Iterable[str] = (),
        screenshot: bool = False,
    ) -> "Report":
        return await self._perform(gestures.click(Point(x, y), button, clicks).holding(modifiers), screenshot)

    async def move(self, x: int, y: int, *, screenshot: bool = False) -> "Report":
        return await self._perform(gestures.move(Point(x, y)), screenshot)

    async def drag(
        self, path: Sequence[tuple[int, int]], *, modifiers: Iterable[str] = (), screenshot: bool = False
    ) -> "Report":
        gesture = gestures.drag([Point(*point) for point in path])
        return await self._perform(gesture.holding(modifiers), screenshot)

    async def type(self, text: str, *, screenshot: bool = False) -> "Report":
        return await self._perform(gestures.write(text), screenshot)

    async def key(self, combination: str, *, screenshot: bool = False) -> "Report":
        return await self._perform(gestures.press(keys.parse(combination)), screenshot)

    async def scroll(
        self,
        right: int = 0,
        down: int = 0,
        at: tuple[int, int] | None = None,
        *,
        modifiers: Iterable[str] = (),
        screenshot: bool = False,
    ) -> "Report":
        gesture = gestures.scroll(Point(*at) if at else None, right, down)
        return await self._perform(gesture.holding(modifiers), screenshot)

    async def window(
        self,
        action: WindowAction,
        id: int,
        x: int | None = None,
        y: int | None = None,
        width: int | None = None,
        height: int | None = None,
        *,
        screenshot: bool = False,
    ) -> tuple[Window | None, "Report"]:
        """Ask the window manager. Gives the window as it then is, or None if it has closed."""
        road, settings, how = self._road, self._road.settings, Arrangement(action, id, x, y, width, height)
        part = Part(DESKTOP, (effects.Input(settings.desktop_enabled),))
        async with road.doing(road.propose("desktop", how.summary, [part])):
            return await _operator(road).arrange(settings, how, look=screenshot)

    async def launch(self, command: str, *, screenshot: bool = False) -> tuple["Launched", "Report"]:
        """Start a program with a command line of this machine's shell, and wait for its window."""
        if not command.strip() or len(command) > limits.LAUNCH_CHARACTERS:
            raise InputError(f"The command must have from 1 to {limits.LAUNCH_CHARACTERS} characters.")
        if "\0" in command or well_formed(command) != command:
            raise InputError("The command holds a NUL, or a character that is not Unicode.")
        road, settings, folder = self._road, self._road.settings, self._local_folder()
        part = Part(DESKTOP, (effects.Launch(settings.desktop_enabled),), folder=folder)
        action = road.propose("desktop", command, [part])
        if action.asks:  # nobody is asked about a program that would have nowhere to appear
            await _operator(road).windows(settings)
        async with road.doing(action) as attempt:
            launched, report = await _operator(road).launch(settings, command, folder, look=screenshot)
            attempt.exit_code = launched.exit_code
            return launched, report

    @property
    def visit(self) -> "Visit":
        return Visit(self._road)

    def has_own_devices(self) -> bool:
        """Whether virtual input has left its pointer and keyboard on the display."""
        return platforms.has_second_pair()

    def remove_own_devices(self) -> None:
        platforms.remove_second_pair()

    def _local_folder(self) -> str:
        """The caller's, unless that is on a server."""
        cwd = self._road.caller.cwd
        return cwd if cwd and not locate(cwd) and os.path.isdir(cwd) else str(store.expand("~"))

    async def _clear_looking(self, summary: str) -> None:
        road = self._road
        part = Part(DESKTOP, (effects.SeeDesktop(road.settings.desktop_enabled),))
        await road.clear(road.propose("desktop", summary, [part]))

    async def _perform(self, gesture: gestures.Gesture, look: bool) -> "Report":
        road, settings = self._road, self._road.settings
        part = Part(DESKTOP, (effects.Input(settings.desktop_enabled),))
        async with road.doing(road.propose("desktop", gesture.summary, [part])):
            return await _operator(road).perform(settings, gesture, look=look)


class Sight(NamedTuple):
    stamp: int
    """Differs when the screen does."""
    picture: "Picture | None"
    """None if the visitor has seen just this."""


class Visit:
    """A person at the agent's own desktop. It starts nothing, and changes nothing that the agent has seen."""

    def __init__(self, road: Road) -> None:
        self._road = road

    async def look(self, seen: int | None = None) -> Sight | None:
        """In true pixels, and without waiting for an action to end. None while there is no such desktop."""
        await self._clear("watch the agent's desktop")
        operator = self._road.state.operator
        if not (operator and operator.own.is_running):
            return None

        def work() -> Sight:
            from farhand.desktop.screenshot import encode

            pixels = operator.own.grab(operator.own.bounds)
            stamp = zlib.crc32(pixels)
            return Sight(
                stamp, None if stamp == seen else encode(pixels, Frame.unscaled(operator.own.bounds))
            )

        return await asyncio.to_thread(work)

    async def send(self, gesture: gestures.Gesture) -> None:
        await self._clear(gesture.summary)
        await _operator(self._road).relay(gesture)

    async def _clear(self, summary: str) -> None:
        road = self._road
        await road.clear(road.propose("desktop", summary, [Part(DESKTOP, (effects.VisitDesktop(),))]))
