"""A tab that stays open while `farhand web` is stopped and started."""

from playwright.sync_api import expect

from tests.page.clicks import button, composer, open_folder, send
from tests.support.model import bash


def test_the_page_comes_back_with_its_conversation_and_draft(start_machine, harness, web, page):
    start_machine()
    open_folder(page, "box", "/srv/home")
    harness.model.play("Before the restart.")
    send(page, "Hello")
    expect(page.get_by_text("Before the restart.")).to_be_visible()
    composer(page).press_sequentially("Who am I?")

    web.close()
    with page.expect_event("load"):
        web.start()

    expect(page.get_by_text("Before the restart.")).to_be_visible()
    expect(composer(page)).to_have_text("Who am I?")
    expect(button(page, "Open a remote folder")).to_be_visible()
    harness.model.play(bash("id -un"), "After the restart.")
    button(page, "Send message").click()
    expect(page.get_by_text("After the restart.")).to_be_visible()
    assert harness.model.results[0].text == "op\n"
