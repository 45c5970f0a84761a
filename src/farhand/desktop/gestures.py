"""What each action is, as steps that are the same on every platform."""

import re
import time
import unicodedata
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from farhand import limits
from farhand.desktop import keys
from farhand.desktop.geometry import Point
from farhand.desktop.keys import Chord
from farhand.desktop.protocol import Button, InputDevices, Kind
from farhand.errors import InputError

PIXELS_PER_NOTCH = 100
_DRAG_STEPS = 8
_DRAG_PAUSE_SECONDS = 0.015
_KEY_OF = {"\n": Chord((), "enter"), "\t": Chord((), "tab")}

Route = Generator[Point, None, None]
"""Yields where the next input goes. It is resumed once that is allowed and the pointer is there."""


@dataclass(frozen=True)
class Gesture:
    summary: str
    """For the audit log, so never the text that is typed."""
    kind: Kind
    path: Sequence[Point]
    """In screenshot pixels. Empty for where the pointer is."""
    steps: Callable[[InputDevices, Sequence[Point]], Route]
    modifiers: tuple[str, ...] = ()

    def holding(self, modifiers: Iterable[str]) -> "Gesture":
        names = keys.modifiers(modifiers)
        summary = f"{self.summary}, holding {'+'.join(names)}" if names else self.summary
        return replace(self, summary=summary, modifiers=names)


def _check(what: str, amount: int, least: int, most: int) -> None:
    if not least <= amount <= most:
        raise InputError(f"{what} must be from {least} to {most}.")


def _at(point: Point) -> str:
    return f"({point.x}, {point.y})"


def move(point: Point) -> Gesture:
    def steps(devices: InputDevices, path: Sequence[Point]) -> Route:
        yield path[0]

    return Gesture(f"move to {_at(point)}", "move", [point], steps)


def click(point: Point, button: Button, clicks: int) -> Gesture:
    _check("The number of clicks", clicks, 1, 3)

    def steps(devices: InputDevices, path: Sequence[Point]) -> Route:
        for nth in range(1, clicks + 1):
            yield path[0]
            with devices.holding(button, nth):
                pass

    name = ("", "double-", "triple-")[clicks - 1] + "click"
    kind: Kind = "click" if (button, clicks) == ("left", 1) else "grip"
    return Gesture(f"{name} the {button} button at {_at(point)}", kind, [point], steps)


def drag(points: Sequence[Point]) -> Gesture:
    _check("The number of points", len(points), 2, limits.DRAG_POINTS)

    def steps(devices: InputDevices, path: Sequence[Point]) -> Route:
        yield path[0]
        with devices.holding("left"):
            for point in path[1:]:
                time.sleep(_DRAG_PAUSE_SECONDS)
                yield point
            time.sleep(_DRAG_PAUSE_SECONDS)

    # Toolkits begin a drag at one motion and look for a drop target at the next, so one jump is not enough.
    parts = max(1, _DRAG_STEPS // (len(points) - 1))
    between = [
        Point(start.x + (end.x - start.x) * part // parts, start.y + (end.y - start.y) * part // parts)
        for start, end in pairwise(points)
        for part in range(1, parts + 1)
    ]
    return Gesture(f"drag from {_at(points[0])} to {_at(points[-1])}", "grip", [points[0], *between], steps)


def _notches(pixels: int) -> list[int]:
    count = max(1, round(abs(pixels) / PIXELS_PER_NOTCH)) if pixels else 0
    return [1 if pixels > 0 else -1] * count


def scroll(point: Point | None, right: int, down: int) -> Gesture:
    _check("The distance in pixels", max(abs(right), abs(down)), 1, limits.SCROLL_PIXELS)

    def steps(devices: InputDevices, path: Sequence[Point]) -> Route:
        for turn in [(0, notch) for notch in _notches(down)] + [(notch, 0) for notch in _notches(right)]:
            yield path[0]
            devices.turn_wheel(*turn)

    where = f" at {_at(point)}" if point else ""
    return Gesture(f"scroll by ({right}, {down}){where}", "scroll", [point] if point else [], steps)


def press(chord: Chord) -> Gesture:
    def steps(devices: InputDevices, path: Sequence[Point]) -> Route:
        yield path[0]
        devices.press(chord)

    spells_text = (len(chord.key) == 1 or chord.key in keys.NUMBER_PAD) and set(chord.modifiers) <= {"shift"}
    return Gesture("press a character's key" if spells_text else f"press {chord}", "keys", [], steps)


def write(text: str) -> Gesture:
    _check("The number of characters", len(text), 1, limits.TYPED_CHARACTERS)
    text = re.sub(r"\r\n?", "\n", text)
    for char in set(text) - set(_KEY_OF):
        if unicodedata.category(char) in ("Cc", "Cs"):
            raise InputError(f"U+{ord(char):04X} cannot be typed. To press a key, use computer_key.")

    def steps(devices: InputDevices, path: Sequence[Point]) -> Route:
        for piece in re.findall(r"[\n\t]|[^\n\t]{1,32}", text):
            yield path[0]
            if piece in _KEY_OF:
                devices.press(_KEY_OF[piece])
            else:
                devices.write(piece)

    return Gesture(f"type {len(text)} character{'s' * (len(text) != 1)}", "keys", [], steps)
