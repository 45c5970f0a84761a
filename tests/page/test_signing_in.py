"""A passphrase, a password, a code and sudo's password, typed in the page wherever they are needed."""

import json

from playwright.sync_api import expect

from farhand.errors import FailureKind
from farhand.servers import config, registry, sudo_passwords
from tests.page.clicks import button, dialog, fill, item, open_settings, send
from tests.page.test_strings import ENGLISH
from tests.support import processes
from tests.support.cli import farhand
from tests.support.machine import PASSWORD, WITH_PASSWORD
from tests.support.model import bash, use
from tests.support.signing_in import CODES, PASSPHRASE, files_with, locked_copy, require_a_code


def asking(page):
    return dialog(page, "Sign in to box")


def answer(page, label, text):
    """From the keyboard: the field has the focus by itself."""
    field = asking(page).get_by_label(label, exact=True)
    expect(field).to_have_value("")
    expect(field).to_be_focused()
    expect(field).to_have_attribute("type", "password")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def checking_all_asks_nothing_and_buttons_come_before_commands(page, address):
    page.get_by_role("button", name="Check all").click()
    expect(item(page, "twin").get_by_role("alert").get_by_role("button")).to_have_text(
        ["Try again", "Sign in", "Edit the server", "Copy"]
    )
    with page.context.expect_event("request", lambda request: request.url == address):
        button(item(page, "proxied"), "Open the sign-in page").click()
    page.bring_to_front()


def a_failure_offers_to_edit_the_server(page, machine):
    card = item(page, "box")
    expect(card).to_contain_text("The connection was refused")
    button(card, "Edit the server").click()
    fill(page, Port=machine.port)
    button(page, "Save").click()


def escape_cancels_and_the_card_offers_to_sign_in(page):
    expect(asking(page)).to_contain_text("op@127.0.0.1")
    expect(asking(page)).to_contain_text("<b>key")
    page.keyboard.press("Escape")
    expect(item(page, "box")).to_contain_text("The sign-in to box was cancelled")
    button(item(page, "box"), "Sign in").click()


def a_wrong_answer_is_asked_for_again(page):
    answer(page, "Passphrase", "wrong")
    expect(asking(page).get_by_role("alert")).to_contain_text("That was not accepted")
    expect(asking(page).get_by_role("checkbox")).to_have_count(0)
    answer(page, "Passphrase", PASSPHRASE)
    expect(asking(page).get_by_role("checkbox", name="Store this password")).not_to_be_checked()
    answer(page, "Password", PASSWORD)
    expect(asking(page)).to_contain_text("The server asks, in its own words:One-time password (OATH)")
    answer(page, "Answer", CODES[0])
    expect(item(page, "box")).to_contain_text("Memory")
    expect(asking(page)).to_have_count(0)
    assert not registry.has_password("box")
    page.keyboard.press("Escape")


def sign_in_again(page, code):
    answer(page, "Passphrase", PASSPHRASE)
    answer(page, "Password", PASSWORD)
    answer(page, "Answer", code)


def the_folder_dialog_asks(page):
    farhand("connect", "box", "--close")
    button(page, "Open a remote folder").click()
    chooser = dialog(page, "Open a remote folder")
    button(chooser, "twin").wait_for()
    registry.remove("twin")
    button(chooser, "twin").click()
    button(chooser, "Add it").click()
    button(dialog(page, "Add server"), "Cancel").click()
    button(chooser, "box").click()
    button(asking(page), "Cancel").click()
    button(chooser, "Sign in").click()
    sign_in_again(page, CODES[1])
    expect(chooser.get_by_label("Path", exact=True)).to_have_value("/srv/home")
    button(chooser, "Open").click()
    button(page, "Choose workspace").filter(has_text="box: ").wait_for()


def a_cancelled_sign_in_ends_the_turn(page):
    farhand("connect", "box", "--close")
    send(page, "Hello.")
    button(asking(page), "Cancel").click()
    expect(page.get_by_text("The sign-in to box was cancelled").first).to_be_visible()


def a_turn_waits_for_the_sign_in_and_for_sudo(page, model, machine):
    model.play(bash("pwd"), use("remote_exec", server="root@box", command="id -un"), "All done.")
    send(page, "Go.")
    sign_in_again(page, CODES[2])
    button(page, "Allow once").click()
    answer(page, "sudo password", "wrong")
    expect(asking(page).get_by_role("alert")).to_contain_text("That was not accepted")
    assert machine.wrong_passwords() == 1
    asking(page).get_by_text("Store this password").click()
    fill(asking(page), sudo_password=PASSWORD)
    button(asking(page), "Continue").click()
    expect(page.get_by_text("All done.")).to_be_visible()
    assert ["/srv/home" in model.results[0].text, "root" in model.results[1].text] == [True, True]
    assert sudo_passwords.of(config.load().server("box"))


def no_answer_was_kept_or_passed_on(model, isolated):
    for secret in (PASSPHRASE, "c0rrect", *CODES):
        assert secret not in json.dumps(model.requests)
        assert files_with(secret, isolated / "farhand") == ["passwords.json"] * (secret == "c0rrect")


def removing_the_server_ends_its_sign_in(page, machine):
    assert machine.connections()
    open_settings(page, "Servers")
    button(item(page, "box"), "Remove").click()
    button(page.get_by_role("dialog").last, "Remove").click()
    processes.wait_until(lambda: not machine.connections())


def test_signing_in(page, web, start_machine, isolated):
    machine = start_machine(sudoers=WITH_PASSWORD)
    require_a_code(machine)
    key, address = (
        locked_copy(machine.key, isolated / "<b>key"),
        f"https://127.0.0.1:{processes.free_port()}/in",
    )
    registry.update("box", identity=key, port=processes.free_port())
    machine.register("twin", identity=key)
    machine.register("proxied", options=[f"ProxyCommand=sh -c 'echo Log in at {address} >&2'"])

    open_settings(page, "Servers")
    checking_all_asks_nothing_and_buttons_come_before_commands(page, address)
    a_failure_offers_to_edit_the_server(page, machine)
    escape_cancels_and_the_card_offers_to_sign_in(page)
    a_wrong_answer_is_asked_for_again(page)
    the_folder_dialog_asks(page)
    a_cancelled_sign_in_ends_the_turn(page)
    a_turn_waits_for_the_sign_in_and_for_sudo(page, web.harness.model, machine)
    no_answer_was_kept_or_passed_on(web.harness.model, isolated)
    removing_the_server_ends_its_sign_in(page, machine)


def test_every_failure_of_a_login_has_a_heading():
    assert {f"failure.{kind}" for kind in FailureKind} <= ENGLISH.keys()
