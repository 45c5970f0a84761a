"""Coordinates, image sizes and key names, which need no display."""

import io
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from farhand.desktop import keys, screenshot
from farhand.desktop.geometry import Box, Point
from tests.desktop.acting import refusal

corners, edges = st.integers(-8000, 8000), st.integers(1, 12_000)
desktops, limits = st.builds(Box, corners, corners, edges, edges), st.integers(200, 4000)


@given(desktops, limits, st.data())
def test_each_pixel_of_a_screenshot_maps_into_what_it_shows_and_back(bounds, limit, data):
    frame = screenshot.fit(bounds, limit)
    pixel = Point(data.draw(st.integers(0, frame.width - 1)), data.draw(st.integers(0, frame.height - 1)))
    point = frame.to_desktop(pixel)

    assert max(frame.width, frame.height) <= limit
    assert frame.box_to_desktop(Box(*pixel, 1, 1)).holds(point)
    assert frame.box_to_desktop(Box(0, 0, frame.width, frame.height)) == bounds
    assert frame.to_image(point) == pixel


def test_a_monitor_to_the_left_has_negative_coordinates():
    frame = screenshot.fit(Box(-1920, -200, 3840, 1280), 2000)
    assert (frame.width, frame.height) == (1920, 640)
    assert frame.to_desktop(Point(0, 0)) == (-1919, -199)
    assert frame.to_desktop(Point(960, 100)) == (1, 1)


def test_noise_is_stepped_down_until_it_is_small_enough():
    bounds = Box(0, 0, 3000, 2400)
    noise = bytearray(random.Random(0).randbytes(3000 * 2400 * 4))
    jpeg, frame = screenshot.encode(noise, screenshot.fit(bounds, 3000))
    assert len(jpeg) < 3_500_000
    assert Image.open(io.BytesIO(jpeg)).size == (frame.width, frame.height) < (3000, 2400)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Ctrl+A", "ctrl+a"),
        (" control + Shift + Page_Down ", "ctrl+shift+pagedown"),
        ("A", "A"),
        ("ctrl++", "ctrl++"),
        ("+", "+"),
        ("cmd+plus", "super++"),
        ("ctrl+ctrl+F12", "ctrl+f12"),
        ("Return", "enter"),
    ],
)
def test_keys_as_models_write_them(written, meant):
    assert str(keys.parse(written)) == meant


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("key", {"keys": ""}, "No key is called ''"),
        ("key", {"keys": "ctrl+"}, "No key is called"),
        ("key", {"keys": "hyper+a"}, "No key is called 'hyper'"),
        ("key", {"keys": "a+b"}, "not one combination"),
        ("type", {"text": "a\x1b"}, "U+001B cannot be typed"),
        ("type", {"text": "a" * 10_001}, "text"),
        ("click", {"x": 1, "y": 1, "clicks": 4}, "clicks"),
        ("drag", {"path": [{"x": 1, "y": 1}]}, "path"),
        ("scroll", {"x": 1, "scroll_y": 1}, "both x and y"),
        ("scroll", {}, "give a distance"),
    ],
)
async def test_bad_arguments_are_refused_before_the_desktop_is_touched(action, arguments, message):
    assert message in await refusal(action, **arguments)
