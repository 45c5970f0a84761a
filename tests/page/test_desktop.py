"""The agent's own desktop on the page."""

import json
import shlex

import pytest
from playwright.sync_api import expect

from farhand import InputError
from farhand.desktop.protocol import DesktopError
from farhand.gate import audit
from tests.desktop.acting import Probe, clicked, settles
from tests.desktop.display import PROBES, SYSTEM_PYTHON
from tests.page.clicks import button, composer, dialog, open_folder, open_settings
from tests.support import processes
from tests.support.model import use

pytestmark = pytest.mark.linux

COLOUR_AT = """(image, [x, y]) => {
  const context = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
  context.drawImage(image, 0, 0);
  return [...context.getImageData(x, y, 1, 1).data.slice(0, 3)];
}"""


def test_the_person_switches_it_on_watches_it_and_uses_it(page, harness, server, tmp_path):
    panel = button(page, "Agent’s desktop")
    open_settings(page, "Farhand")
    for name in ("Desktop tools", "Give the agent its own desktop"):
        expect(panel).to_have_count(0)
        page.get_by_role("switch", name=name).click()
        expect(page.get_by_role("switch", name=name)).to_be_checked()
    expect(page.get_by_role("switch", name="Use my own mouse and keyboard")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(dialog(page, "Settings")).to_have_count(0)
    panel.click()
    expect(page.get_by_text("Not running. It starts when the agent first uses it.")).to_be_visible()

    window = Probe(None, tmp_path / "window.log")
    command = shlex.join([SYSTEM_PYTHON, str(PROBES / "tk_probe.py"), "Probe", "500", "250"])

    def launch_once_offered(model):
        if "computer_launch" in json.dumps(model.requests[-1]["tools"]):
            return use("computer_launch", command=f"{command} >{window.log}")
        model.steps.insert(0, launch_once_offered)
        return use("remote_server_info")

    harness.model.play(launch_once_offered, "It is open.")
    server.put("/srv/app/notes", "")
    open_folder(page, "box", "/srv/app")
    composer(page).fill("Open it.")
    composer(page).press("Enter")
    expect(page.get_by_text("it runs a command on this computer").last).to_be_visible()
    button(page, "Allow once").click()
    expect(page.get_by_text("It is open.")).to_be_visible()
    panel.click()
    picture = page.get_by_role("img", name="Agent’s desktop")
    settles(lambda: picture.evaluate(COLOUR_AT, [700, 500]), pytest.approx([255, 128, 0], abs=8))

    shown = picture.bounding_box()
    assert shown["width"] < 1280

    def at(x, y):
        return shown["x"] + (x + 0.5) * shown["width"] / 1280, shown["y"] + (y + 0.5) * shown["height"] / 800

    page.mouse.click(*at(600, 400), button="right")
    page.mouse.move(*at(650, 400))
    page.mouse.down()
    page.mouse.move(*at(750, 450))
    page.mouse.up()
    page.mouse.wheel(0, 100)
    page.keyboard.type("old")
    page.keyboard.press("Control+a")
    page.keyboard.type("Hi <b>")
    page.keyboard.press("Enter")
    page.keyboard.insert_text("你好")
    # Playwright lets the page's requests through only while it is being called.
    settles(lambda: page.title() and window.text(), "Hi <b>\n你好")
    expected = [*clicked(3, 600, 400), ("press", 1, 650, 400), ("release", 1, 750, 450)]
    assert window.buttons() == [pytest.approx(each, abs=2) for each in expected]
    assert window.wheel() == [(0, 1)]

    page.keyboard.press("Alt+F4")
    settles(lambda: picture.evaluate(COLOUR_AT, [700, 500]), [0, 0, 0])
    page.keyboard.press("Shift+Escape")
    expect(page.get_by_label("Type on the agent’s desktop")).not_to_be_focused()
    assert [record.tool for record in audit.recent(100, "(desktop)")] == ["computer_launch"]

    [python] = processes.those(harness.processes(), lambda each: "farhand.harness.bridge" in each.cmdline())
    python.terminate()
    expect(page.get_by_text("Not running.")).to_be_visible()
    settles(lambda: processes.named("Xvfb", harness.processes()), [])


async def test_a_picture_is_sent_only_when_it_is_new_and_looking_starts_nothing(ask, client, configure):
    configure(desktop_enabled=True, input_mode="own")
    assert await ask("desktop.look") is None
    with pytest.raises(DesktopError, match="not running"):
        await ask("desktop.click", at=[1, 1])

    await client.desktop.windows()
    first = await ask("desktop.look")

    assert first["jpeg"]
    assert await ask("desktop.look", seen=first["stamp"]) == {"stamp": first["stamp"], "jpeg": None}
    with pytest.raises(InputError, match="outside"):
        await ask("desktop.click", at=[1280, 0])


async def test_the_two_switches_are_one_setting(ask, client):
    for changes, mode in [
        ({"real_input": True}, "real"),
        ({"own_desktop": True}, "own"),
        ({"real_input": False}, "own"),
        ({"real_input": True}, "real"),
        ({"own_desktop": True}, "own"),
        ({"own_desktop": False}, "virtual"),
    ]:
        await ask("settings.change", changes=changes)
        assert client.config.settings.input_mode == mode
