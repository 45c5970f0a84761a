"""The local desktop. Coordinates are pixels of the latest full screenshot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from farhand import limits
from farhand.client.actions import Part
from farhand.client.road import Road
from farhand.desktop import gestures, keys, platforms
from farhand.desktop.geometry import Box, Point
from farhand.desktop.protocol import Button, Window
from farhand.errors import InputError
from farhand.gate import effects
from farhand.gate.caller import Actor

if TYPE_CHECKING:
    from farhand.desktop.operator import Operator, Report
    from farhand.desktop.screenshot import Picture

DESKTOP = "(desktop)"
"""In the audit log's column of servers, where no alias can look like it."""


def _check(what: str, amount: int, least: int, most: int) -> None:
    if not least <= amount <= most:
        raise InputError(f"{what} must be from {least} to {most}.")


class Desktop:
    def __init__(self, road: Road) -> None:
        self._road = road

    async def screenshot(self, region: tuple[int, int, int, int] | None = None) -> tuple["Picture", "Report"]:
        """A JPEG of all monitors, or a closer look at (x, y, width, height)."""
        await self._clear_looking("take a screenshot")
        return await self._operator().screenshot(self._road.settings, Box(*region) if region else None)

    async def windows(self) -> tuple[list[Window], Window | None]:
        """Those on screen, the topmost first; and the one that has the person's keyboard."""
        await self._clear_looking("list the windows")
        return await self._operator().windows(self._road.settings)

    async def click(self, x: int, y: int, button: Button = "left", clicks: int = 1) -> "Report":
        _check("The number of clicks", clicks, 1, 3)
        return await self._perform(gestures.click(Point(x, y), button, clicks))

    async def move(self, x: int, y: int) -> "Report":
        return await self._perform(gestures.move(Point(x, y)))

    async def drag(self, path: Sequence[tuple[int, int]]) -> "Report":
        _check("The number of points", len(path), 2, limits.DRAG_POINTS)
        return await self._perform(gestures.drag([Point(*point) for point in path]))

    async def type(self, text: str) -> "Report":
        _check("The number of characters", len(text), 1, limits.TYPED_CHARACTERS)
        return await self._perform(gestures.write(text))

    async def key(self, combination: str) -> "Report":
        return await self._perform(gestures.press(keys.parse(combination)))

    async def scroll(self, right: int = 0, down: int = 0, at: tuple[int, int] | None = None) -> "Report":
        _check("The distance in pixels", max(abs(right), abs(down)), 1, limits.SCROLL_PIXELS)
        return await self._perform(gestures.scroll(Point(*at) if at else None, right, down))

    def has_own_devices(self) -> bool:
        """Whether virtual input has left its pointer and keyboard on the display."""
        return platforms.has_second_pair()

    def remove_own_devices(self) -> None:
        platforms.remove_second_pair()

    async def _clear_looking(self, summary: str) -> None:
        road = self._road
        part = Part(DESKTOP, (effects.SeeDesktop(road.settings.desktop_enabled),))
        await road.clear(road.propose("desktop", summary, [part]))

    async def _perform(self, gesture: gestures.Gesture) -> "Report":
        road, settings = self._road, self._road.settings
        part = Part(DESKTOP, (effects.Input(settings.desktop_enabled),))
        async with road.doing(road.propose("desktop", gesture.summary, [part])):
            return await self._operator().perform(settings, gesture)

    def _operator(self) -> "Operator":
        from farhand.desktop.operator import Operator  # brings in mss and Pillow

        state = self._road.state
        state.operator = state.operator or Operator(in_harness=self._road.caller.actor is Actor.HARNESS_MODEL)
        return state.operator
