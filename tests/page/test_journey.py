"""A new user's first hour, in Chromium and in Firefox, against the real harness and a real sshd."""

import json

import pytest
from playwright.sync_api import expect

from farhand.servers import registry
from tests.page.clicks import approval, button, composer, dialog, fill, item, open_files, open_settings, send
from tests.support.browser import chromium, firefox, open_page
from tests.support.model import use

APPROVED = "mkdir out &&\n  echo '<b>built</b>' > out/log"
JOB = "echo '<i>started</i>' | tee out/job; sleep 600"


@pytest.mark.parametrize("browser", [chromium, firefox], indirect=True)
def test_from_no_server_to_a_stopped_job(page, web, browser, start_server):
    server, model = start_server(), web.harness.model
    server.put("/srv/shop/app/prices.py", "VAT = 19\n")

    add_the_server(page, server)
    open_the_folder(page)
    let_the_model_work(page, server, model)
    undo_and_redo(page, server)
    follow_a_file(page, server)
    use_the_terminal(page, server)
    have_a_yes_remembered(page, server, model)

    page.context.close()
    web.close()
    web.start()
    page = open_page(browser, web.url)
    stop_the_job(page)
    switch_language(page)


def add_the_server(page, server):
    open_settings(page, "Servers")
    expect(page.get_by_text("No servers yet")).to_be_visible()
    button(page, "Add server").click()
    form = dialog(page, "Add server")
    expect(form.get_by_label("Alias")).to_be_focused()
    fill(form, Alias="web", Host="127.0.0.1", Port=server.port, Key_file=server.key, Tags="prod")
    button(form, "Save").click()
    expect(item(page, "web")).to_contain_text("Reachable")
    expect(item(page, "web").get_by_role("meter")).to_have_count(2)
    button(dialog(page, "Settings"), "Close").click()


def open_the_folder(page):
    button(page, "Add workspace").click()
    chooser = dialog(page, "Open a folder")
    button(chooser, "web").click()
    expect(chooser.get_by_label("Path")).to_have_value("/srv/home")
    button(chooser, "Parent folder").click()
    button(chooser, "shop").click()
    expect(button(chooser, "app")).to_be_visible()
    button(chooser, "Open").click()
    expect(button(page, "Choose workspace")).to_have_text("web: shop")


def let_the_model_work(page, server, model):
    registry.update("web", always_ask=True, checkpoints=True)
    model.play(
        use("read", file_path="app/prices.py"),
        use("edit", file_path="app/prices.py", old_string="19", new_string="20"),
        use("remote_exec", server="web", command=APPROVED),
        use("remote_exec", server="web", command="touch unwanted"),
        use("remote_job", action="start", server="web", command=JOB),
    )
    composer(page).press_sequentially("Fix @pric")
    page.get_by_role("option", name="prices.py").click()
    composer(page).press_sequentially("on @tag:pr")
    page.get_by_role("option", name="tag:prod").click()
    button(page, "Send message").click()

    card = approval(page)
    expect(card.get_by_role("term")).to_have_text(["Server", "Folder", "Asked because"])
    expect(card.get_by_role("definition")).to_contain_text(["web", "/srv/shop"])
    assert card.locator("pre").inner_text() == APPROVED
    assert card.inner_text().count("out/log") == 1
    for command, answer in ((APPROVED, "Allow once"), ("touch unwanted", "Reject"), (JOB, "Allow once")):
        expect(card.locator("pre")).to_have_text(command)
        button(page, answer).click()
    expect(summary(page)).to_contain_text("web:/srv/shop/app/prices.py")
    registry.update("web", always_ask=None)

    assert "Fix @app/prices.py on [remote servers tag:prod]" in json.dumps(model.requests[0]["messages"])
    assert [result.is_error for result in model.results] == [False, False, False, True, False]
    assert server.local("/srv/shop/app/prices.py").read_text() == "VAT = 20\n"
    assert server.local("/srv/shop/out/log").read_text() == "<b>built</b>\n"
    assert not server.local("/srv/shop/unwanted").exists()


def summary(page):
    return page.get_by_role("region", name="Changed on servers")


def undo_and_redo(page, server):
    card, prices = summary(page), server.local("/srv/shop/app/prices.py")
    card.get_by_text("web:/srv/shop/app/prices.py").click()
    card.get_by_text("web:/srv/shop/out/log").click()
    expect(card.locator("[data-sign='+']")).to_have_text(["+VAT = 20", "+<b>built</b>"])
    for action, content in (("Undo", "VAT = 19\n"), ("Redo", "VAT = 20\n")):
        button(card, action).click()
        expect(dialog(page, action)).to_contain_text("changed web:/srv/shop/app/prices.py")
        button(dialog(page, action), action).click()
        expect(card.get_by_role("status")).to_have_text("Undone" if action == "Undo" else "")
        assert (prices.read_text(), server.local("/srv/shop/out/log").exists()) == (content, action == "Redo")


def have_a_yes_remembered(page, server, model):
    server.register("db")
    server.put("/srv/home/tool", '#!/bin/sh\necho "$@" >>ran\n').chmod(0o755)
    commands = ("./tool sync 1", "./tool sync 2", "./tool sync 3 2>&1 | tail", "./tool wipe")
    model.play(*(use("remote_exec", server="db", command=each) for each in commands))
    send(page, "Sync it")

    card = approval(page)
    tick = card.get_by_role("checkbox", name="Remember for the rest of this conversation")
    expect(card).to_contain_text(
        f"`./tool sync` with any further arguments, on db as {server.user} in /srv/home"
    )
    button(page, "Allow once").click()
    for command, answer in ((commands[1], "Allow once"), (commands[3], "Reject")):
        expect(card.locator("pre")).to_have_text(command)
        expect(tick).not_to_be_checked()
        tick.click()
        expect(tick).to_be_checked()
        button(page, answer).click()
    expect(card).to_have_count(0)
    assert server.local("/srv/home/ran").read_text() == "sync 1\nsync 2\nsync 3\n"


def follow_a_file(page, server):
    open_files(page)
    expect(page.get_by_title("ssh://web/srv/shop", exact=True)).to_be_visible()
    expect(page.locator("[data-path-label]:visible")).to_have_count(1)  # and not the mirror's too
    expect(button(page, "out")).to_be_visible()
    expect(button(page, "AGENTS.md")).to_have_count(0)
    server.put("/srv/shop/news.txt", "first edition\n")
    button(page, "news.txt").click()
    expect(page.get_by_text("first edition")).to_be_visible()
    server.put("/srv/shop/news.txt", "the second edition\n")
    expect(page.get_by_text("the second edition")).to_be_visible()


def use_the_terminal(page, server):
    button(page, "New tab").click()
    page.get_by_role("button", name="New terminal").click()
    expect(page.locator(".xterm")).to_contain_text("/srv/shop")
    page.get_by_role("textbox", name="Terminal").press_sequentially("pwd > here; echo $((6 * 7))nd\n")
    expect(page.locator(".xterm")).to_contain_text("42nd")
    assert server.local("/srv/shop/here").read_text() == "/srv/shop\n"


def stop_the_job(page):
    button(page, "Remote jobs").click()
    job = item(page, JOB)
    expect(job).to_contain_text("Running")
    expect(job.locator("pre")).to_have_text("<i>started</i>")
    button(job, "Stop").click()
    expect(button(job, "Forget")).to_be_visible()
    button(page, "Forget finished").click()
    expect(page.get_by_text("No jobs.")).to_be_visible()


def switch_language(page):
    open_settings(page, "Audit log")
    expect(page.get_by_role("listitem").filter(has_text="touch unwanted")).to_contain_text("Declined")
    expect(page.get_by_role("listitem").filter(has_text="mkdir out")).to_contain_text("Approved")
    button(page, "General").click()
    button(page, "English").click()
    page.get_by_role("menuitem", name="Français").click()
    expect(button(page, "Ouvrir un dossier distant")).to_be_visible()
    button(page, "Français").click()
    page.get_by_role("menuitem", name="中文").click()
    button(page, "服务器").click()
    expect(item(page, "web")).to_contain_text("可连接")
