"""The agent's own desktop."""

import gzip
import json
import os
import re
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from farhand import Client, FarhandError, RefusedError
from farhand.desktop import gestures
from tests.desktop.acting import computer, desktop_client, listed, path, refusal, settles
from tests.desktop.display import PROBES, SYSTEM_PYTHON, chromium
from tests.support import processes
from tests.support.cli import farhand
from tests.support.model import use

pytestmark = pytest.mark.usefixtures("own")

WINDOW = shlex.join([SYSTEM_PYTHON, str(PROBES / "tk_probe.py"), "Probe", "500", "250"])


def started_here():
    """All that has this test's home, and a runtime folder of an agent's desktop."""
    ours = processes.with_variable("HOME", os.environ["HOME"])
    return processes.those(ours, lambda each: "farhand-desktop" in each.environ().get("XDG_RUNTIME_DIR", ""))


def desktops_variables():
    [server] = processes.named("Xvfb", started_here())
    return server.environ()


async def test_it_starts_on_first_use_beside_wayland_and_behind_a_cookie(monkeypatch, launch, tmp_path):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "hunter2")
    assert started_here() == []

    result = await computer("screenshot")

    assert "The whole desktop, 1280x800." in result.text
    assert "This desktop is your own" in result.text
    theirs = desktops_variables()
    assert not {"WAYLAND_DISPLAY", "DEEPSEEK_API_KEY"} & theirs.keys()
    assert Path(theirs["XAUTHORITY"]).parent.stat().st_mode & 0o077 == 0

    def can_connect(variables):
        asked = subprocess.run(
            [processes.program("xdotool"), "getmouselocation"], env=variables, capture_output=True
        )
        return asked.returncode == 0

    assert (can_connect(theirs), can_connect(theirs | {"XAUTHORITY": os.devnull})) == (True, False)


async def test_input_is_real_and_nothing_reaches_the_person(display, person, launch, tmp_path):
    theirs = display.open("Theirs", 500, 250)
    display.person("type", "private")
    display.person("key", "ctrl+a", "ctrl+c")
    settles(lambda: theirs.keys()[-1], "c")
    display.person("mousemove", 50, 760, "click", 1)
    settles(display.active_title, "Mine")
    log = tmp_path / "own.log"

    with person.typing():
        await launch(f"{WINDOW} >{log}")
        await computer("key", keys="ctrl+v")
        await computer("type", text="its own 你好")
        for keys in ("ctrl+a", "ctrl+c"):
            await computer("key", keys=keys)
        before = await listed("Probe")
        await computer("drag", path=path((700, before["y"] - 8), (600, before["y"] + 42)))
        assert (await listed("Probe"))["x"] < before["x"]
        await launch("xterm -T Second")
        assert (await computer("key", keys="alt+tab")).data["foreground"]["title"] == "Probe"
        await computer("click", x=10, y=10, button="right")  # there is no menu that starts programs
        await computer("key", keys="alt+f4")

    settles(lambda: processes.those(started_here(), lambda each: "Probe" in each.cmdline()), [])
    texts = [event["text"] for event in map(json.loads, log.read_text().splitlines()) if "text" in event]
    assert texts[-1] == "its own 你好"
    assert not display.has_pair()
    display.person("mousemove", 800, 500, "click", 1)
    settles(display.active_title, "Theirs")
    display.person("key", "ctrl+v")
    settles(theirs.text, "privateprivate")


async def test_a_program_starts_there_and_not_in_the_instance_that_the_person_has_open(
    display, launch, monkeypatch, tmp_path
):
    """Mousepad finds its instance over the session bus, and Chromium by a lock among its settings."""
    bus = display.variables["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={tmp_path}/bus"
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus)
    display.spawn("bus", processes.program("dbus-daemon"), "--session", "--nofork", "--address", bus)
    settles((tmp_path / "bus").exists, True)
    commands = [[processes.program("mousepad")], chromium("about:blank")]

    def persons_windows():
        return display.person("search", "--onlyvisible", "--name", " - (Mousepad|Chromium)$").split()

    for number, command in enumerate(commands):
        display.spawn(f"theirs{number}", *command)
    settles(lambda: len(persons_windows()), 2)

    opened = [(await launch(shlex.join(command))).data["opened"] for command in commands]

    assert [window["process"] for [window] in opened] == ["mousepad", "chromium"]
    assert len(persons_windows()) == 2


async def test_two_clients_have_two_desktops_and_each_ends_with_its_own(launch):
    await launch(f"sleep 1000 & {WINDOW}")
    mine = desktops_variables()
    async with Client() as other:
        assert await other.desktop.windows() == ([], None)
        profiles = {each.environ()["XDG_CONFIG_HOME"] for each in processes.named("Xvfb", started_here())}
        assert len(profiles) == 2
    assert desktops_variables() == mine

    await desktop_client().close()

    settles(started_here, [])
    assert not Path(mine["XDG_RUNTIME_DIR"]).exists()


def test_it_ends_when_farhand_is_killed():
    script = f"""
import asyncio, farhand, sys
client = farhand.Client(gated=False)
asyncio.run(client.desktop.launch({f"sleep 1000 & {WINDOW}"!r}))
print(flush=True)
sys.stdin.read()
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as it:
        it.stdout.readline()
        runtime = Path(desktops_variables()["XDG_RUNTIME_DIR"])
        assert processes.named("sleep", started_here())
        it.kill()
    settles(lambda: (started_here(), runtime.exists()), ([], False))


async def test_one_that_has_died_starts_afresh():
    await computer("screenshot")
    [server] = processes.named("Xvfb", started_here())
    server.terminate()
    settles(lambda: processes.is_running(server), False)
    assert (await computer("screenshot")).jpeg


async def test_coordinates_do_not_carry_over_to_the_persons_desktop(target, configure):
    await computer("screenshot")
    configure(input_mode="real")
    assert "not the desktop of the last screenshot" in await refusal("click", x=611, y=403)
    await computer("screenshot")
    await computer("click", x=700, y=450)
    settles(lambda: [press[2:] for press in target.buttons()], [(700, 450)] * 2)


async def test_a_model_cannot_use_the_persons_way_past_the_guards():
    with pytest.raises(RefusedError, match="only a person"):
        await desktop_client().desktop.visit.send(gestures.write("x"))


async def test_a_missing_package_is_named_with_its_install_command(monkeypatch, tmp_path, asked):
    for name in ("dbus-daemon", "ssh"):
        (tmp_path / name).symlink_to(processes.program(name))
    monkeypatch.setenv("PATH", f"{tmp_path}:{Path(sys.executable).parent}")
    assert "needs Xvfb and openbox" in await refusal("screenshot")
    assert "sudo apt-get install xvfb openbox" in farhand("doctor", expect=1).stdout

    (tmp_path / "pacman").symlink_to(sys.executable)
    async with Client(ask=asked) as client:
        with pytest.raises(FarhandError, match="sudo pacman -S xorg-server-xvfb openbox"):
            await client.desktop.launch("true")
    assert asked == []


async def test_a_part_that_fails_is_named_and_leaves_nothing_behind(monkeypatch, tmp_path):
    (tmp_path / "openbox").write_text("#!/bin/sh\necho no theme >&2\n")
    (tmp_path / "openbox").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert "did not start: openbox failed. no theme" in await refusal("screenshot")
    settles(started_here, [])


@pytest.fixture
def shop(tmp_path):
    """The address of a form, which is stored in `order` when it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self, page):
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(page)

        def do_GET(self):
            self.answer((PROBES / "form.html").read_bytes())

        def do_POST(self):
            (tmp_path / "order").write_bytes(self.rfile.read(int(self.headers["content-length"])))
            self.answer(b"<title>Thanks</title>")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_a_model_fills_in_a_form_and_edits_and_saves_a_spreadsheet(harness, shop, tmp_path):
    (tmp_path / "sales.csv").write_text("1,2\n3,4\n5,6\n7,8\n")

    def shown(title):
        command = [processes.program("xdotool"), "search", "--onlyvisible", "--name", title]
        return subprocess.run(command, env=desktops_variables(), capture_output=True).stdout

    def once(condition, step):
        """The script cannot see, so it waits where a model would look again."""
        return lambda model: processes.wait_until(condition) and (step(model) if callable(step) else step)

    def window(action, **more):
        def step(model):
            *_, number = re.findall(r"Opened: .*, id (\d+)", "\n".join(each.text for each in model.results))
            return use("computer_window", action=action, id=int(number), **more)

        return step

    def click(x, y, **more):
        return use("computer_click", x=x, y=y, **more)

    results = harness.run(
        tmp_path,
        use("computer_launch", command=shlex.join(chromium(shop))),
        once(lambda: shown("^Form"), window("move", x=0, y=0, width=800, height=600, screenshot=True)),
        click(60, 375, screenshot=True),
        click(40, 456),
        once(lambda: shown("large"), click(190, 375)),
        use("computer_type", text="Zoë"),
        click(320, 375),
        once(lambda: shown("^Thanks"), window("close")),
        use("computer_launch", command="gnumeric --no-splash sales.csv"),
        once(lambda: shown("sales.csv"), window("move", x=0, y=20, width=900, height=600, screenshot=True)),
        click(95, 238),
        click(175, 256, modifiers=["shift"]),
        use("computer_key", keys="Delete"),
        use("computer_key", keys="ctrl+shift+s", screenshot=True),
        once(lambda: shown("^Save the"), use("computer_key", keys="ctrl+a")),
        use("computer_type", text="kept.gnumeric\n"),
        once(lambda: shown("^kept.gnumeric"), window("close")),
        once(lambda: not shown("Gnumeric"), use("computer_windows")),
        answers=["allowed-once"] * 2,
    )

    assert [result.text for result in results if result.is_error] == []
    assert results[2].blocks[-1]["type"] == "image"
    assert results[-1].text == "No window is on screen."
    assert len(harness.questions) == 2
    assert (tmp_path / "order").read_text() == "size=large&name=Zo%C3%AB"
    sheet = gzip.decompress((tmp_path / "kept.gnumeric").read_bytes()).decode()
    assert re.findall(r"<gnm:Cell [^>]*>(\d)<", sheet) == ["1", "2", "7", "8"]
    settles(started_here, [])
