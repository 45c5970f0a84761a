"""The agent's own desktop, which the person can watch and use. Coordinates are its true pixels."""

import base64
from typing import Annotated, Any

from pydantic import Field

from farhand.desktop import gestures, keys
from farhand.desktop.geometry import Point
from farhand.desktop.protocol import Button
from farhand.harness.wire import Call, Method

_Pair = Annotated[list[int], Field(min_length=2, max_length=2)]


async def look(call: Call, seen: int | None = None) -> dict[str, Any] | None:
    """`jpeg` is None if the screen is as it was at the stamp `seen`."""
    if not (sight := await call.client.desktop.visit.look(seen)):
        return None
    return {"stamp": sight.stamp, "jpeg": sight.picture and base64.b64encode(sight.picture.jpeg).decode()}


async def click(call: Call, at: _Pair, button: Button = "left", modifiers: list[str] | None = None) -> None:
    await call.client.desktop.visit.send(gestures.click(Point(*at), button, 1).holding(modifiers or ()))


async def drag(call: Call, path: list[_Pair], modifiers: list[str] | None = None) -> None:
    gesture = gestures.drag([Point(*point) for point in path])
    await call.client.desktop.visit.send(gesture.holding(modifiers or ()))


async def scroll(call: Call, at: _Pair, right: int, down: int, modifiers: list[str] | None = None) -> None:
    await call.client.desktop.visit.send(gestures.scroll(Point(*at), right, down).holding(modifiers or ()))


async def write(call: Call, text: str) -> None:
    await call.client.desktop.visit.send(gestures.write(text))


async def press(call: Call, combination: str) -> None:
    await call.client.desktop.visit.send(gestures.press(keys.parse(combination)))


METHODS: dict[str, Method] = {
    "desktop.look": look,
    "desktop.click": click,
    "desktop.drag": drag,
    "desktop.scroll": scroll,
    "desktop.type": write,
    "desktop.key": press,
}
