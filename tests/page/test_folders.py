"""The folder dialog, and the badge of the workspace that it opens."""

import asyncio
import os
from contextlib import closing

import pytest
from playwright.sync_api import expect

from farhand.errors import FileError, InputError
from farhand.harness.admission import describe
from farhand.servers import registry
from farhand.workspace.mirrors import Workspaces
from tests.host.far import until
from tests.page.clicks import button, dialog, fill
from tests.support.cli import farhand
from tests.support.machine import OP
from tests.support.processes import wait_until
from tests.support.relay import Relay

LATIN_1 = os.fsdecode(b"caf\xe9")


@pytest.fixture
def machine(start_machine):
    machine = start_machine()
    for folder in ("home/one/two/three", f"home/{LATIN_1}", "releases/1", "releases/2", "shared", "private"):
        (machine.disk / folder).mkdir(parents=True)
    os.chown(machine.disk / "shared", OP, OP)
    (machine.disk / "private").chmod(0o700)
    (machine.disk / "current").symlink_to("releases/1")
    return machine


def test_from_the_dialog_to_the_badge(machine, page, configure):
    with closing(Relay(machine.port)) as link:
        registry.update("box", port=link.port)
        chooser = begin_to_type_before_the_listing_comes(page, link)
        double_click_a_folder(page, chooser)
        make_a_folder_in_a_typed_path(page, chooser, machine)
        open_what_cannot_be_a_workspace(chooser)
        cancel_a_slow_open(page, chooser, link)
        open_a_link_and_repoint_it(page, machine)
        change_the_sandbox(page, configure)


def choose(page):
    button(page, "Open a remote folder").click()
    chooser = dialog(page, "Open a remote folder")
    expect(chooser.get_by_label("Path")).to_have_value("/srv/home")
    return chooser


def begin_to_type_before_the_listing_comes(page, link):
    link.freeze()
    button(page, "Open a remote folder").click()
    chooser = dialog(page, "Open a remote folder")
    chooser.get_by_label("Path").select_text()
    link.thaw()
    expect(button(chooser, "one")).to_be_visible()
    page.keyboard.type("/srv")
    assert chooser.get_by_label("Path").input_value() == "/srv"
    return chooser


def double_click_a_folder(page, chooser):
    """As on a fast link, where the next listing is there before the second click."""
    button(chooser, "one").click()
    button(chooser, "two").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(button(chooser, "three")).to_be_visible()
    expect(chooser.get_by_label("Path")).to_have_value("/srv/home/one/two")


def make_a_folder_in_a_typed_path(page, chooser, machine):
    fill(chooser, Path="/srv/nowhere")
    button(chooser, "New folder").click()
    expect(chooser.get_by_role("alert")).to_contain_text("There is no such folder")
    fill(chooser, Path="  /srv/shared ")
    button(chooser, "New folder").click()
    form = dialog(page, "New folder")
    expect(form).to_contain_text("box:/srv/shared")
    fill(form, Folder_name="fresh")
    button(form, "Create").click()
    expect(chooser.get_by_label("Path")).to_have_value("/srv/shared/fresh")
    assert machine.local("/srv/shared/fresh").is_dir()


def open_what_cannot_be_a_workspace(chooser):
    fill(chooser, Path="/srv/private")
    button(chooser, "Open").click()
    expect(chooser.get_by_role("alert")).to_contain_text("Cannot open /srv/private on box: permission denied")
    fill(chooser, Path="~")
    chooser.get_by_label("Path").press("Enter")
    chooser.get_by_role("button", name="caf").click()
    expect(chooser.get_by_text("No folders in here.")).to_be_visible()
    button(chooser, "Open").click()
    expect(chooser.get_by_role("alert")).to_contain_text("must be UTF-8")


def cancel_a_slow_open(page, chooser, link):
    held = link.held
    link.freeze()
    fill(chooser, Path="/srv/shared")
    button(chooser, "Open").click()
    expect(chooser.get_by_text("Waiting for box")).to_be_visible()
    wait_until(lambda: link.held > held)
    with page.expect_response(lambda response: "folders.open" in (response.request.post_data or "")):
        button(chooser, "Cancel").click()
    link.thaw()


def note(page, text):
    return page.get_by_role("note").filter(has=page.get_by_text(text, exact=True))


def open_a_link_and_repoint_it(page, machine):
    chooser = choose(page)
    fill(chooser, Path=" /srv/current\u3000")
    chooser.get_by_label("Path").press("Enter")
    expect(chooser).to_contain_text("Through a link, this is /srv/releases/1")
    button(chooser, "Open").click()
    expect(button(page, "Choose workspace")).to_have_text("box: current → 1")
    expect(note(page, "Pinned")).to_be_visible()
    assert [folder.path for folder in Workspaces.load().folders] == ["/srv/releases/1"]
    expect(page.get_by_text("box: shared")).to_have_count(0)

    (machine.disk / "current").unlink()
    (machine.disk / "current").symlink_to("releases/2")
    note(page, "Link moved").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("/srv/current now leads to /srv/releases/2")


def change_the_sandbox(page, configure):
    expect(note(page, "Not confined")).to_be_visible()
    configure(sandbox="on")
    expect(note(page, "Confined")).to_be_visible()
    page.get_by_role("button", name="Access mode").click()
    page.get_by_role("menuitem", name="Read only").click()
    expect(page.get_by_role("note", name="They cannot write or use the network.")).to_be_visible()
    registry.update("box", driver="shell")
    expect(page.get_by_role("note", name="this server cannot enforce it")).to_have_text("Not confined")


@pytest.fixture
def open_folder(ask, call):
    async def add_workspace(*_):
        pass

    call.request = add_workspace
    return lambda path, **more: ask("folders.open", alias="box", path=path, **more)


@pytest.mark.parametrize("driver", ["auto", "shell"])
async def test_what_is_opened_and_what_is_refused(start_server, ask, open_folder, driver):
    server = start_server(unprivileged=True).register(driver=driver)
    for name in ("app", "app ", "unlisted", "unentered", LATIN_1):
        server.put(f"/srv/{name}/file", "")
    server.local("/srv/unlisted").chmod(0o300)
    server.local("/srv/unentered").chmod(0o600)
    server.local("/srv/cafe").symlink_to(LATIN_1)

    for typed, meant in {"/srv/app ": "/srv/app ", "\t/srv/app/ \r\n": "/srv/app"}.items():
        assert (await ask("folders.list", alias="box", path=typed))["path"] == meant
        assert (await open_folder(typed)).endswith(meant)
    for name in ("unlisted", "unentered"):
        with pytest.raises(FileError, match="permission denied"):
            await open_folder(f"/srv/{name}")
    for name in (LATIN_1, "cafe"):
        with pytest.raises(InputError, match="must be UTF-8"):
            await open_folder(f"/srv/{name}")
    assert await ask("folders.make", alias="box", parent=f"/srv/{LATIN_1}", name="new")
    assert len(Workspaces.load().folders) == 2


async def test_an_open_that_is_cancelled_during_its_login_leaves_nothing(start_server, ask, open_folder):
    server = start_server()
    with closing(Relay(server.port)) as link:
        server.register(port=link.port)
        link.freeze()
        opening = asyncio.create_task(open_folder("/srv", attempt="a"))
        await until(lambda: link.held)
        await ask("folders.cancel", attempt="a")
        link.thaw()
        with pytest.raises(asyncio.CancelledError):
            await opening
    assert Workspaces.load().folders == []


async def test_what_the_badge_says(server, ask, configure):
    server.put("/srv/releases/1/file", "")
    server.local("/srv/current").symlink_to("releases/1")
    opened = farhand("open", "box:/srv/current")
    assert "/srv/current leads to /srv/releases/1. The workspace stays there" in opened.stderr
    release, home = opened.stdout.strip(), farhand("open", "box:~").stdout.strip()

    async def about(path, preset="workspace-write"):
        return await ask("folders.workspace", path=path, conversation="c", preset=preset)

    assert await about(home) == {"sandbox": {"state": "off"}, "pin": None}
    configure(sandbox="offline")
    server.local("/srv/current").unlink()
    assert await about(release) == {
        "sandbox": {"state": "full", "mode": "offline", "gaps": []},
        "pin": {"link": "/srv/current", "moved_to": ""},
    }
    assert (await about(home))["sandbox"] == {"state": "partial", "mode": "offline", "gaps": ["home"]}
    for preset, state in {"danger-full-access": "lifted", "auto": "lifted", "their-own": "unknown"}.items():
        assert (await about(release, preset))["sandbox"] == {"state": state}
    registry.update("box", identity="/nowhere")
    assert (await about(release))["sandbox"] == {"state": "unknown"}


async def test_the_model_is_told_that_a_workspace_is_pinned(machine, call):
    linked, plain = [await call.client.folders.open("box", path) for path in ("/srv/current", "/srv/shared")]

    assert "It was opened as /srv/current, and stays here" in await describe(call, linked.mirror)
    assert "opened as" not in await describe(call, plain.mirror)
