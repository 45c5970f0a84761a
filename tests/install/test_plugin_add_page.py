"""The web page on the first start after `dsh plugin add`."""

import os
import sys
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.install.added import UV
from tests.page.clicks import button, dialog, item, open_folder, open_settings, send
from tests.support.browser import WebHarness, chromium, open_page
from tests.support.cli import farhand
from tests.support.model import bash

pytestmark = [pytest.mark.harness, pytest.mark.timeout(600)]

WORKSPACE = Path(__file__).parents[2] / "demo/workspace.mjs"


def card(page):
    return page.get_by_role("region", name="Setting up Farhand")


def says_what_is_missing(page):
    expect(card(page).get_by_role("alert")).to_contain_text("Farhand needs uv or a recent Python")
    expect(card(page)).to_contain_text("Install uv, or Python 3.11 or newer")


def says_why_the_packages_did_not_come(page, added):
    added.provide("uv", f"{UV} --offline --no-cache")
    (added.programs / "python3").symlink_to(os.path.realpath(sys.executable))

    button(card(page), "Try again").click()

    expect(card(page).get_by_role("alert")).to_contain_text("Farhand could not be set up")
    expect(card(page)).to_contain_text("the network was disabled")
    assert not added.environment.exists()


def tries_again_and_shows_its_progress(page, added):
    added.provide("uv", UV)

    button(card(page), "Try again").press("Enter")

    expect(card(page).get_by_role("status")).to_contain_text("Waiting for a set-up that is already under way")


def works_locally_meanwhile(page, harness):
    for _ in range(8):  # each asks Python, and a browser has six connections
        page.evaluate("dispatchEvent(new Event('focus'))")
    for workspace in ("remote", "local"):  # what the first asks of Python has to wait
        button(page, "Choose workspace").click()
        page.get_by_role("menuitem", name=workspace, exact=True).click()
        expect(button(page, "Choose workspace")).to_contain_text(workspace)
    harness.model.play(bash("echo local"), "That ran here.")

    send(page, "Go.")

    expect(page.get_by_text("That ran here.")).to_be_visible()
    assert harness.model.results[0].text == "local\n"
    expect(card(page)).to_be_visible()


def the_list_of_servers_waits(page, let_go):
    with page.expect_response(lambda response: "servers.list" in (response.request.post_data or "")):
        open_settings(page, "Servers")
    expect(dialog(page, "Settings").get_by_role("alert")).to_have_count(0)

    let_go()

    expect(item(page, "box")).to_be_visible()
    page.keyboard.press("Escape")


def opens_a_remote_folder_with_no_reload(page, harness):
    expect(card(page)).to_be_hidden()
    open_folder(page, "box", "/srv/home")
    harness.model.play(bash("id -un"), "That ran there.")

    send(page, "Go.")

    expect(page.get_by_text("That ran there.")).to_be_visible()
    assert harness.model.results[0].text == "op\n"


def test_from_a_missing_python_to_a_remote_folder(add, bare_harness, start_machine, tmp_path):
    start_machine()
    harness = bare_harness
    workspaces = {"remote": farhand("open", "box:/srv").stdout.strip(), "local": str(tmp_path)}
    for title, path in workspaces.items():
        config = {"path": path, "title": title}
        harness.patches.append({"insert": [{"id": title, "name": str(WORKSPACE), "config": config}]})
    with chromium() as browser:
        added = add("web")
        with closing(WebHarness(harness)) as web:
            page, errors = open_page(browser, web.url), []
            page.on("pageerror", lambda error: errors.append(error.stack))

            says_what_is_missing(page)
            says_why_the_packages_did_not_come(page, added)
            with added.held_up() as let_go:
                tries_again_and_shows_its_progress(page, added)
                works_locally_meanwhile(page, harness)
                the_list_of_servers_waits(page, let_go)
            opens_a_remote_folder_with_no_reload(page, harness)

    assert errors == []
