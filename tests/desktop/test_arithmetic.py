"""Coordinates, image sizes and key names, which need no display."""

import ctypes
import io
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from farhand.desktop import keys, screenshot
from farhand.desktop.geometry import Box, Point
from farhand.errors import InputError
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
        ("KP_0", "kp_0"),
        ("Control_L+KP_Enter", "ctrl+kp_enter"),
        ("Shift_R+Next", "shift+pagedown"),
        ("KP_Home", "home"),
        ("ctrl+ISO_Left_Tab", "ctrl+shift+tab"),
        ("ctrl+bracketleft", "ctrl+["),
        ("asciitilde", "~"),
        ("Ntilde", "Ñ"),
        ("U20AC", "€"),
        ("XF86AudioMute", "xf86audiomute"),
    ],
)
def test_keys_as_models_write_them(written, meant):
    assert str(keys.parse(written)) == meant


words = st.sampled_from([*keys.NAMED, "Control_L", "eacute", "plus", "U0000", "UD800"]) | st.text(max_size=3)


@given(st.lists(words, max_size=4).map("+".join))
def test_any_combination_is_refused_or_is_read_back_the_same(written):
    try:
        chord = keys.parse(written)
    except InputError:
        return
    assert chord.key in keys.NAMED or (len(chord.key) == 1 and chord.key.isprintable())
    assert keys.parse(str(chord)) == chord


@pytest.mark.linux
def test_the_keysyms_are_those_of_xlib():
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XKeysymToString.restype = ctypes.c_char_p
    for name, codes in keys.NAMED.items():
        assert keys.parse(xlib.XKeysymToString(codes.keysym).decode()).key == name
    for character in string.punctuation + "éÀñüçåß":
        assert keys.parse(xlib.XKeysymToString(ord(character)).decode()).key == character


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
        ("click", {"x": 1, "y": 1, "modifiers": ["a"]}, "'a' is not a modifier"),
        ("window", {"action": "shake", "id": 1}, "action"),
        ("window", {"action": "move", "id": 1}, "A move needs x, y or both"),
        ("window", {"action": "resize", "id": 1, "x": 5}, "A resize needs width"),
        ("window", {"action": "resize", "id": 1, "width": 0}, "width must be from 1 to 10000"),
        ("window", {"action": "close", "id": 1, "x": 5}, "Only move and resize take x"),
        ("launch", {"command": " "}, "from 1 to 8000 characters"),
        ("launch", {"command": "a" * 8001}, "command"),
        ("launch", {"command": "a\0b"}, "holds a NUL"),
    ],
)
async def test_bad_arguments_are_refused_before_the_desktop_is_touched(action, arguments, message):
    assert message in await refusal(action, **arguments)
