"""A workspace's panes, badge and `@file` while its server comes and goes, in Chromium."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from farhand.servers import registry
from tests.page.clicks import button, clear_composer, composer, dialog, open_files, open_folder
from tests.support.cli import farhand
from tests.support.relay import Relay


@pytest.fixture
def machine(start_machine):
    return start_machine()


@pytest.fixture
def link(machine):
    with closing(Relay(machine.port)) as link:
        registry.update("box", port=link.port)
        yield link


def test_the_panes_tell_the_truth_through_outages(machine, link, page):
    machine.put("/srv/app/docs/guide.txt", "")
    machine.put("/srv/app/news.txt", "first edition\n")
    open_folder(page, "box", "/srv/app")

    open_the_workspace_while_down(page, link)
    complete_a_file_while_down(page)
    restore_the_link_and_reload(page, machine, link)
    have_the_key_rejected(page, machine, link)
    edit_and_remove_the_server(page, machine, link)
    open_a_folder_and_a_file_while_down(page, machine, link)
    reload_a_preview_while_down(page, machine, link)


def failures(page):
    return page.get_by_text("Read failed:").filter(visible=True)


def not_connected(page):
    return button(page, "Not connected")


def see_it_recover(page):
    expect(failures(page)).to_have_count(0)
    expect(not_connected(page)).to_have_count(0)


def open_the_workspace_while_down(page, link):
    link.go_down()
    expect(not_connected(page)).to_have_count(1)
    open_files(page)
    expect(failures(page)).to_contain_text("Cannot connect to box")


def complete_a_file_while_down(page):
    composer(page).press_sequentially("@new")
    expect(page.get_by_text("The files on box cannot be listed")).to_be_visible()
    expect(page.get_by_role("option").first).to_contain_text("The connection was refused")
    clear_composer(page)


def restore_the_link_and_reload(page, machine, link):
    link.come_back()
    button(page, "Reload").click()
    expect(button(page, "news.txt")).to_be_visible()
    machine.put("/srv/app/later.txt", "")
    composer(page).press_sequentially("@new")
    expect(page.get_by_role("option")).to_have_text(["news.txt"])
    clear_composer(page)
    expect(button(page, "later.txt")).to_be_visible()
    see_it_recover(page)


def have_the_key_rejected(page, machine, link):
    keys = machine.etc / "keys"
    accepted = keys.read_text()
    keys.write_text("")
    link.cut()
    expect(failures(page)).to_contain_text("accepted no key")
    not_connected(page).last.click()
    reason = dialog(page, "box is not connected")
    expect(reason).to_contain_text("Your key was rejected")
    button(reason, "Close").click()

    keys.write_text(accepted)
    farhand("exec", "box", "true")
    see_it_recover(page)


def edit_and_remove_the_server(page, machine, link):
    registry.update("box", port=machine.port)
    expect(failures(page)).to_contain_text(f"but box is now op@127.0.0.1:{machine.port}")
    expect(not_connected(page)).to_have_count(2)
    registry.remove("box")
    expect(failures(page)).to_contain_text("No server is called 'box'")
    machine.register(port=link.port)
    see_it_recover(page)


def open_a_folder_and_a_file_while_down(page, machine, link):
    link.go_down()
    expect(failures(page)).to_have_count(1)
    button(page, "docs").click()
    expect(failures(page)).to_have_count(2)
    button(page, "news.txt").click()
    button(page, "Retry").click()
    expect(failures(page)).to_have_count(1)
    link.come_back()
    expect(page.get_by_text("first edition")).to_be_visible()
    page.get_by_role("tab", name="Files").click()
    expect(button(page, "guide.txt")).to_be_visible()
    machine.put("/srv/app/docs/more.txt", "")
    expect(button(page, "more.txt")).to_be_visible()
    see_it_recover(page)


def reload_a_preview_while_down(page, machine, link):
    page.get_by_role("tab", name="news.txt").click()
    expect(page.get_by_text("first edition")).to_be_visible()
    link.go_down()
    expect(failures(page)).to_have_count(1)
    button(page, "Read the file again").click()
    expect(page.get_by_text("first edition")).to_have_count(0)
    link.come_back()
    expect(page.get_by_text("first edition")).to_be_visible()
    machine.put("/srv/app/news.txt", "the second edition\n")
    expect(page.get_by_text("the second edition")).to_be_visible()
    see_it_recover(page)
