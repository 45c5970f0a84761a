"""What the tests of both back ends share: calling the tools, and reading what a window received."""

import asyncio
import json
import re
import time
from functools import cache

import pytest

from farhand import Client
from farhand.errors import FarhandError
from farhand.gate.caller import Caller

PATIENCE_SECONDS = 40
"""Only keeps a broken test from hanging."""


@cache
def desktop_client():
    """One for a whole test, since it remembers the last screenshot and where its pointer is."""
    return Client(ask=lambda _: True)


async def computer(action, /, mode="workspace-write", **arguments):
    return await desktop_client().acting_for(Caller(mode=mode)).call_tool(f"computer_{action}", arguments)


async def refusal(action, /, **arguments):
    with pytest.raises(FarhandError) as raised:
        await computer(action, **arguments)
    return str(raised.value)


async def listed(title):
    """The one window with this in its title, once there is one."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        windows = (await computer("windows")).data["windows"]
        if found := [window for window in windows if title in window["title"]]:
            [window] = found
            return window
        assert time.monotonic() < deadline, f"{title!r} never came among {windows}"
        await asyncio.sleep(0.02)


async def told(words, result):
    """Wait for a warning, which comes with that result or with a later one."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    said = set()
    while words not in result.text:
        said.update(result.data["warnings"])
        assert time.monotonic() < deadline, f"no result said {words!r}, but only {said}"
        result = await computer("screenshot", region={"x": 0, "y": 0, "width": 8, "height": 8})


def path(*points):
    return [{"x": x, "y": y} for x, y in points]


def settles(read, expected, seconds=PATIENCE_SECONDS):
    """Wait for `read()` to give `expected`."""
    deadline = time.monotonic() + seconds
    while (found := read()) != expected:
        assert time.monotonic() < deadline, f"{found!r} never became {expected!r}"
        time.sleep(0.02)


class Probe:
    """A program with a window, which logs one line of JSON for each event."""

    def __init__(self, process, log):
        self.process = process
        self.log = log

    def events(self, *kinds):
        lines = re.findall(r'\{"kind".*\}', self.log.read_text(encoding="utf-8", errors="replace"))
        return [event for event in map(json.loads, lines) if event["kind"] in kinds]

    def wait_until_ready(self):
        settles(lambda: bool(self.events("ready")), True)

    def buttons(self):
        return [
            (event["kind"], event["button"], event["x"], event["y"])
            for event in self.events("press", "release")
        ]

    def modifiers(self):
        """Those that were held at each press and each notch."""
        return [event["held"] for event in self.events("press", "wheel")]

    def wheel(self):
        return [(event["right"], event["down"]) for event in self.events("wheel")]

    def keys(self):
        return [event["key"] for event in self.events("key")]

    def last_motion(self):
        return next(((event["x"], event["y"]) for event in reversed(self.events("motion"))), None)

    def text(self):
        return next((event["text"] for event in reversed(self.events("text"))), "")

    def everything(self):
        return self.events("press", "release", "motion", "wheel", "key", "text")


def clicked(button, x, y):
    return [("press", button, x, y), ("release", button, x, y)]


async def edit(target):
    """Click, type, select all and type again. Gives the click's result."""
    text = "Hé <World>! 你好，世界。天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收冬藏闰余成岁律吕 É€😀"
    result = await computer("click", x=611, y=403)
    settles(target.buttons, clicked(1, 611, 403))
    await computer("type", text=text)
    settles(target.text, text)
    await computer("key", keys="ctrl+a")
    await computer("type", text="中")
    await computer("key", keys="Enter")
    await computer("type", text="a\r\nb")
    settles(target.text, "中\na\nb")
    return result
