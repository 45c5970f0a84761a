"""Root and containers, as the page shows them."""

import re

from playwright.sync_api import expect

from farhand.servers import config
from tests.page.clicks import button, composer, dialog, fill, item, open_files, open_folder, open_settings
from tests.support.machine import register_hop
from tests.support.model import use

CONF = "ssh://root@box/srv/root/app.conf"


def test_a_container_is_a_workspace_and_a_change_as_root_shows_its_diff(page, web, start_machine):
    machine = start_machine()
    machine.put("/srv/root/app.conf", "workers 2\nport 80\n")
    machine.run_container("app")
    register_hop("gone", via="root@box", container="gone")

    open_settings(page, "Servers")
    button(item(page, "gone"), "Check").click()
    expect(item(page, "gone")).to_contain_text("Cannot enter the container")
    add_a_container_from_those_offered(page)
    add_another_user_and_change_it_to_a_command(page)
    give_a_server_its_own_sandbox(page)
    page.keyboard.press("Escape")

    open_folder(page, "app", "/etc")
    web.harness.model.play(
        use("read", file_path=CONF), use("edit", file_path=CONF, old_string="80", new_string="<b>81</b>")
    )
    composer(page).fill("Go.")
    button(page, "Send message").click()
    card = page.get_by_role("group", name="Approval details")
    expect(card).to_contain_text("read as root on this server")
    button(page, "Allow once").click()
    expect(card.locator('[data-sign="-"], [data-sign="+"]')).to_have_text(["-port 80", "+port <b>81</b>"])
    button(page, "Allow once").click()
    open_files(page)
    expect(button(page, "passwd")).to_be_visible()


def choose(form, group, option):
    form.get_by_role("tablist", name=group, exact=True).get_by_role("tab", name=option, exact=True).click()


def begin_a_hop_from_box(page, kind):
    button(page, "Add server").click()
    form = dialog(page, "Add server")
    choose(form, "Way in", kind)
    button(form, "Save").click()
    expect(form.get_by_label("Entered from")).to_have_accessible_description("Choose… This is required.")
    form.get_by_label("Entered from").press("Enter")
    page.get_by_role("menuitem", name="box", exact=True).press("Enter")
    return form


def add_a_container_from_those_offered(page):
    form = begin_a_hop_from_box(page, "Container")
    offered = form.get_by_role("group", name="Running there")
    expect(offered).to_contain_text("None was found for this login")
    form.get_by_role("switch", name="As root").click()
    button(offered, "app").click()
    button(form, "Save").click()
    expect(item(page, "app")).to_contain_text("Reachable")

    button(item(page, "app"), "Edit").click()
    form = dialog(page, "Edit app")
    expect(form.get_by_role("switch", name="As root")).to_be_checked()
    expect(form.get_by_role("button", name="app", pressed=True)).to_be_visible()
    fill(form, Tags="prod")
    button(form, "Save").click()
    expect(item(page, "app")).to_contain_text("prod")
    app = config.load().server("app")
    assert (app.via, app.container) == ("root@box", "app")


def add_another_user_and_change_it_to_a_command(page):
    form, card = begin_a_hop_from_box(page, "Other user"), item(page, "site")
    fill(form, Alias="site", User_to_become="web")
    button(form, "Save").click()
    expect(card).to_contain_text(re.compile("user web on op@.*Reachable"))

    button(card, "Edit").click()
    form = dialog(page, "Edit site")
    choose(form, "Way in", "Command")
    fill(form, Command_that_leads_in="env -i")
    button(form, "Save").click()
    expect(card).to_contain_text(re.compile("`env -i` on op@.*Reachable"))


def give_a_server_its_own_sandbox(page):
    button(item(page, "box"), "Edit").click()
    form = dialog(page, "Edit box")
    choose(form, "Sandbox", "Offline")
    form.get_by_text("More settings for this server").click()
    choose(form, "Record changes", "Off")
    form.get_by_role("switch", name="Its own writable paths").click()
    fill(form, Also_writable="data")
    form.get_by_text("More settings for this server").click()
    button(form, "Save").click()
    expect(form.get_by_label("Also writable")).to_be_focused()
    fill(form, Also_writable="/srv/data\n~/out")
    button(form, "Save").click()
    own = item(page, "box").get_by_role("list", name="Its own settings").get_by_role("listitem")
    expect(own).to_have_text(["Sandbox: Offline", "Also writable: /srv/data · ~/out", "Record changes: Off"])
    box = config.load().server("box")
    assert (box.sandbox, box.sandbox_writable, box.checkpoints) == ("offline", ("/srv/data", "~/out"), False)
