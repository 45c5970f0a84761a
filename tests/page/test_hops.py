"""Root and containers, as the page shows them."""

from playwright.sync_api import expect

from farhand.servers import config
from tests.page.clicks import button, composer, fill, item, open_files, open_folder, open_settings
from tests.support.machine import register_hop
from tests.support.model import use

CONF = "ssh://root@box/srv/root/app.conf"


def test_a_container_is_a_workspace_and_a_change_as_root_shows_its_diff(page, web, start_machine):
    machine = start_machine()
    machine.put("/srv/root/app.conf", "workers 2\nport 80\n")
    machine.run_container("app")
    register_hop("app", via="root@box", container="app")
    register_hop("gone", via="root@box", container="gone")

    open_settings(page, "Servers")
    button(item(page, "gone"), "Check").click()
    expect(item(page, "gone")).to_contain_text("Cannot enter the container")
    button(item(page, "app"), "Edit").click()
    expect(page.get_by_text("Entered as: container app on user root")).to_be_visible()
    fill(page, Tags="prod")
    button(page, "Save").click()
    expect(item(page, "app")).to_contain_text("prod")
    assert config.load().server("app").container == "app"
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
