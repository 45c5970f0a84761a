"""The screens when things are many, odd, broken or switched off."""

import os

import pytest
from playwright.sync_api import expect

from farhand import store
from farhand.servers import config
from tests.page.clicks import button, composer, dialog, fill, item, open_files, open_folder, open_settings
from tests.support.browser import open_page
from tests.support.sshd import make_key

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def local_editor(isolated, monkeypatch):
    """Something for the harness's "Open in" button to offer."""
    program = isolated / "bin/code"
    program.parent.mkdir()
    program.write_text("#!/bin/sh\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.usefixtures("tailnet")
def test_the_servers_page(page, start_server, isolated):
    server = start_server().register(identity=str(make_key(isolated / "stranger")), description=MARKUP)
    with (store.folder() / "config.toml").open("a") as file:
        file.writelines(f'[servers.node-{n}]\nhost = "127.0.0.1"\nport = {server.port}\n' for n in range(499))
    (isolated / "hosts").write_text(f"Host box spare\n  HostName 127.0.0.1\n  Port {server.port}\n")

    open_settings(page, "Servers")
    box = item(page, "box")
    expect(box).to_contain_text(MARKUP)
    expect(box).to_contain_text("Not checked")
    button(box, "Check").click()
    expect(box.get_by_role("alert")).to_contain_text("Your key was rejected")
    expect(box.locator("code")).to_contain_text("ssh-copy-id -i")

    button(box, "Edit").press("Enter")
    form = dialog(page, "Edit box")
    fill(form, Key_file=server.key, Port="70000")
    page.keyboard.press("Escape")
    expect(button(form, "Discard")).to_be_focused()
    expect(form.get_by_role("status")).to_have_text("Unsaved changes")
    button(form, "Save").click()
    expect(form.get_by_label("Port")).to_have_accessible_description("The port is a number from 1 to 65535.")
    fill(form, Port=server.port)
    page.keyboard.press("Enter")
    expect(box).to_contain_text("Reachable")

    expect(button(page, "Show more (450)")).to_be_visible()
    page.get_by_role("searchbox").fill("node-498")
    button(item(page, "node-498"), "Remove").click()
    button(dialog(page, "Remove node-498?"), "Remove").click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    expect(button(page, "Add server")).to_be_focused()

    page.keyboard.press("Enter")
    form = dialog(page, "Add server")
    expect(form.get_by_role("button", name="attic")).to_contain_text("Offline")
    form.get_by_role("button", name="gpu").click()
    expect(form.get_by_label("Host")).to_have_value("gpu.example.ts.net")
    expect(form.get_by_role("tab", name="Tailscale SSH", selected=True)).to_be_visible()
    button(form, "Discard").click()

    button(page, "Import").click()
    form = dialog(page, "Import servers")
    fill(form, File_to_scan=isolated / "hosts")
    button(form, "Scan").click()
    expect(form.get_by_role("listitem").filter(has_text="box")).to_contain_text("Registered")
    form.get_by_text("spare", exact=True).click()
    button(form, "Import (1)").click()
    expect(form).to_have_count(0)
    expect(item(page, "spare")).to_be_in_viewport()
    assert config.load().servers.keys() & {"spare", "node-498", "gpu"} == {"spare"}

    (store.folder() / "config.toml").write_text("[servers")
    button(page, "Farhand").click()
    expect(dialog(page, "Settings").get_by_role("alert")).to_contain_text("The configuration cannot be used")


@pytest.mark.usefixtures("local_editor")
def test_remote_and_local_folders_side_by_side(server, web, page, browser, isolated):
    server.put(f"/srv/app/{MARKUP}/notes.txt", "")
    open_folder(page, "box", "/srv/app")
    open_files(page)
    expect(page.get_by_title("ssh://box/srv/app", exact=True)).to_be_visible()
    expect(button(page, MARKUP)).to_be_visible()
    expect(page.locator("[data-open-target]")).to_have_count(1)
    expect(button(page, "Open in VS Code")).to_have_count(0)

    server.stop()
    expect(page.get_by_text("Not connected").last).to_be_visible()
    server.start()
    server.put("/srv/app/back.txt", "")
    expect(button(page, "back.txt")).to_be_visible()

    open_settings(page, "Farhand")
    page.get_by_role("switch", name="Offer remote folders").click()
    expect(button(page, "Open a remote folder")).to_have_count(0)
    button(dialog(page, "Settings"), "Close").click()
    server.put("/srv/app/still.txt", "")
    expect(button(page, "still.txt")).to_be_visible()
    button(page, "Add workspace").click()
    button(dialog(page, "Select Workspace Directory"), "Cancel").click()

    button(page, "Plugins").click()
    page.get_by_text("Farhand", exact=True).click()
    page.get_by_role("switch", name="Offer remote folders").click()
    expect(button(page, "Open a remote folder")).to_be_visible()

    (isolated / "home/diary.txt").touch()
    button(page, "Add workspace").click()
    button(page, "This computer…").click()
    button(dialog(page, "Select Workspace Directory"), "Open").click()
    expect(button(page, "Choose workspace")).to_have_text("home")
    open_files(page)
    expect(button(page, "Open in VS Code")).to_be_visible()
    composer(page).press_sequentially("@dia")
    expect(page.get_by_role("option", name="diary.txt")).to_be_visible()

    page.context.close()
    expect(button(open_page(browser, web.url, locale="fr-CA"), "Tâches distantes")).to_be_visible()
