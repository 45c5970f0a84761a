"""Each action, in both modes. tests/windows runs these too."""

import asyncio
import io
import sys

import pytest
from PIL import Image

from tests.desktop.acting import clicked, computer, path, refusal, settles

ORANGE = pytest.approx((255, 128, 0), abs=8)


async def test_clicks_hovers_drags_and_the_wheel(display, target, input_mode):
    await computer("click", x=600, y=400, button="middle")
    await computer("click", x=620, y=410, button="right")
    assert target.events("double") == []
    await computer("click", x=640, y=420, clicks=2)
    await computer("click", x=700, y=440, clicks=3)
    await computer("drag", path=path((560, 330), (800, 340), (810, 500)))
    settles(
        target.buttons,
        [
            *clicked(2, 600, 400),
            *clicked(3, 620, 410),
            *clicked(1, 640, 420) * 2,
            *clicked(1, 700, 440) * 3,
            ("press", 1, 560, 330),
            ("release", 1, 810, 500),
        ],
    )
    assert target.events("double")
    assert (800, 340) in [(event["x"], event["y"]) for event in target.events("motion")]

    result = await computer("move", x=555, y=444)
    settles(target.last_motion, (555, 444))
    assert result.data["cursor"] == {"x": 555, "y": 444}

    await computer("scroll", scroll_y=200)
    await computer("scroll", x=700, y=400, scroll_x=1, scroll_y=-100)
    await computer("scroll", scroll_x=-100)
    settles(target.wheel, [(0, 1), (0, 1), (0, -1), (1, 0), (-1, 0)])
    assert display.held() == []


async def test_modifiers_are_held_for_a_click_a_drag_and_the_wheel(display, target, input_mode):
    route = path((650, 400), (700, 420))
    if sys.platform == "win32":  # after each move, Wine takes its keys from X, where none is down
        route = path((600, 400), (600, 400))
    await computer("move", x=600, y=400)
    settles(target.last_motion, (600, 400))
    result = await computer("click", x=600, y=400, modifiers=["Shift"])
    await computer("drag", path=route, modifiers=["control", "shift"])
    await computer("scroll", scroll_y=100, modifiers=["ctrl"])
    await computer("click", x=750, y=450)

    settles(target.modifiers, [["shift"], ["ctrl", "shift"], ["ctrl"], []])
    assert "Sent: click the left button at (600, 400), holding shift." in result.text
    assert display.held() == []


async def test_an_action_can_return_the_picture_that_sets_the_coordinates(target, configure):
    assert (await computer("move", x=600, y=400)).jpeg is None
    configure(max_image_dimension=640)

    result = await computer("type", text="seen", screenshot=True)

    image = Image.open(io.BytesIO(result.jpeg))
    assert (image.size, image.getpixel((350, 200))) == ((640, 400), ORANGE)
    assert (result.data["width"], result.data["cursor"]) == (640, {"x": 300, "y": 200})
    assert "The whole desktop, 640x400." in result.text


async def test_keys_and_combinations(display, target, input_mode):
    await computer("type", text="bc")
    for keys in (
        "home",
        "A",
        "end",
        "shift+left",
        "!",
        "eacute",
        "中",
        "space",
        "BackSpace",
        "KP_Add",
    ):
        await computer("key", keys=keys)
    settles(target.text, "Ab!é中+")
    assert display.held() == []


async def test_keys_follow_the_agents_pointer_from_mid_screen(display, target):
    other = display.open("Other", 20, 20)
    await computer("type", text="middle")
    await computer("move", x=100, y=150)
    await computer("type", text="corner")
    settles(lambda: (target.text(), other.text()), ("middle", "corner"))


async def test_actions_run_one_at_a_time(target):
    await asyncio.gather(*(computer("type", text=letter * 40) for letter in "abc"))
    settles(target.text, "a" * 40 + "b" * 40 + "c" * 40)


async def test_a_cancelled_drag_lifts_its_button(display, target, input_mode):
    dragging = asyncio.create_task(computer("drag", path=path(*((600 + n, 400) for n in range(200)))))
    await asyncio.to_thread(settles, lambda: bool(target.buttons()), True)
    dragging.cancel()
    with pytest.raises(asyncio.CancelledError):
        await dragging

    settles(lambda: [event[0] for event in target.buttons()], ["press", "release"])
    assert display.held() == []


async def test_a_screenshot_sets_the_coordinates_and_a_zoom_leaves_them(target, configure):
    configure(max_image_dimension=640)
    whole = await computer("screenshot")
    image = Image.open(io.BytesIO(whole.jpeg))
    assert (image.format, image.size) == ("JPEG", (640, 400))
    assert image.getpixel((350, 200)) == ORANGE
    assert image.getpixel((100, 100)) != ORANGE
    assert whole.data["cursor"] == {"x": 320, "y": 200}

    zoomed = await computer("screenshot", region={"x": 300, "y": 180, "width": 40, "height": 20})
    image = Image.open(io.BytesIO(zoomed.jpeg))
    assert (image.size, image.getpixel((5, 5))) == ((320, 160), ORANGE)

    [window] = (await computer("windows")).data["windows"]
    assert (window["title"], window["foreground"]) == ("Target", True)
    assert [window[name] for name in ("x", "y", "width", "height")] == pytest.approx(
        [250, 125, 200, 150], abs=15
    )

    assert "outside the screenshot: x runs from 0 to 639" in await refusal("click", x=640, y=10)
    assert "outside" in await refusal("drag", path=path((350, 200), (350, -1)))
    assert "outside" in await refusal("screenshot", region={"x": 600, "y": 0, "width": 41, "height": 1})
    await computer("click", x=350, y=200)
    settles(target.buttons, clicked(1, 701, 401))
