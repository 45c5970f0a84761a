"""Approval cards, commands' rows and the @ menu, in a conversation on a server with an ordinary login."""

import re

from playwright.sync_api import expect

from farhand.servers import registry
from tests.page.clicks import approval, button, clear_composer, composer, open_folder, send
from tests.support.model import bash, use

SECRET = "ghp_" + "a1B2" * 9
WIDER = {"sandbox_permissions": "danger-full-access", "justification": f"I hold {SECRET}."}


def test_cards_rows_and_mentions(page, web, start_machine):
    machine, model = start_machine(), web.harness.model
    machine.inside("install", "-d", "-o", "op", "/srv/home/app", "/srv/home/kept")
    machine.register("db")
    open_folder(page, "box", "/srv/home/app")

    double_click_allow(page, machine, model)
    read_a_long_card(page, model)
    weigh_a_wider_permission(page, machine, model)
    look_at_the_rows(page, model)
    mention_servers(page, machine)


def on_db(command, **more):
    return use("remote_exec", server="db", command=command, **more)


def shown(page, part="command"):
    return approval(page).locator(f"[data-part={part}] pre")


def reject(page):
    """And let the turn end."""
    button(page, "Reject").click()
    button(page, "Send message").wait_for()


def double_click_allow(page, machine, model):
    model.play(on_db("touch first"), on_db("rm -rf kept"))
    send(page, "Tidy up")
    button(page, "Allow once").click(trial=True)
    animations = page.context.new_cdp_session(page)
    animations.send("Animation.setPlaybackRate", {"playbackRate": 0})
    button(page, "Allow once").click()
    expect(shown(page)).to_have_text("rm -rf kept")

    def click_again(count):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("[data-approval-key]")).to_have_attribute("aria-busy", "false")

    click_again(1)  # while the card is new, no click counts
    animations.send("Animation.setPlaybackRate", {"playbackRate": 1})
    expect(button(page, "Allow once")).to_have_css("pointer-events", "auto")
    click_again(2)  # and a double click's second never does, however slow
    reject(page)
    assert {"first", "kept"} <= {path.name for path in machine.home.iterdir()}


def read_a_long_card(page, model):
    command = f"cd /srv &&\n\texport TOKEN={SECRET} &&\n  printf 'a\\n' |\n  ./deploy"
    model.play(on_db(command, stdin="".join(f"line {number} ·\n" for number in range(60))))
    send(page, "Deploy")

    expect(shown(page)).to_be_in_viewport(ratio=1)
    lines = shown(page).inner_text().split("\n")
    assert (lines[0], lines[1][:14], *lines[2:]) == (
        "cd /srv &&",
        "\texport TOKEN=",
        "  printf 'a\\n' |",
        "  ./deploy",
    )
    expect(page.locator(".fh-call").last).to_contain_text("./deploy")
    assert SECRET not in approval(page).text_content() + page.locator(".fh-call").last.text_content()
    expect(approval(page).locator("figcaption")).to_have_text(["remote_exec, 4 lines", "Input, 60 lines"])
    assert shown(page, "input").inner_text().count("\n") == 59
    reject(page)


def weigh_a_wider_permission(page, machine, model):
    registry.update("box", sandbox="on")
    model.play(
        bash(f"TOKEN={SECRET} rm -rf /srv/home/kept", **WIDER),
        use("write", file_path="../new.env", content=f"DEBUG=1\nTOKEN={SECRET}\n", **WIDER),
    )
    send(page, "Go further")
    facts = approval(page).get_by_role("definition")

    expect(facts).to_contain_text(["box", "/srv/home/app", "outside the sandbox", "I hold"])
    expect(approval(page).locator("[data-fact=reason]")).to_contain_text("`rm")
    assert SECRET not in approval(page).text_content()
    button(page, "Reject").click()
    expect(shown(page)).to_contain_text("create /srv/home/new.env")
    expect(facts).to_contain_text(["box", "outside the workspace"])
    expect(approval(page).locator("[data-sign='+']")).to_have_text(["+DEBUG=1", "+TOKEN=[redacted]"])
    assert SECRET not in approval(page).text_content()
    reject(page)
    assert not (machine.home / "new.env").exists()


def look_at_the_rows(page, model):
    model.play(
        on_db("echo '<b>out</b>'; ls /nowhere"),
        use("remote_exec", command="whoami"),
        use("remote_exec", server="db,box", command="ls ../kept"),
        bash("pwd", workdir="ssh://db/srv/home/kept"),
        "Looked.",
    )
    send(page, "Look")
    page.get_by_text("Looked.").wait_for()
    page.get_by_role("button", name="Completed in").last.click()
    page.get_by_role("button", name="ran commands").last.click()
    rows = page.locator(".fh-call:visible")
    expect(rows.locator(".fh-call-server")).to_have_text(["db", "box", "1 of 2 servers faileddb,box", "db"])
    failed, passed, several, elsewhere = rows.all()
    for row, state in ((failed, "error"), (passed, "ok"), (several, "error"), (elsewhere, "ok")):
        expect(row.locator("[data-state]").first).to_have_attribute("data-state", state)
        row.get_by_role("button").first.click()
    expect(failed.get_by_role("button").first).to_contain_text(re.compile("ls /nowhere.*exit code 2", re.I))
    expect(failed.get_by_text("<b>out</b>", exact=True)).to_be_visible()
    expect(several).to_contain_text("2 servers: 1 succeeded, 1 failed (db)")
    expect(elsewhere.get_by_text("kept", exact=True)).to_be_visible()
    expect(failed.get_by_text("app", exact=True)).to_have_count(0)
    assert not any('"command"' in row.inner_text() for row in rows.all())


def mention_servers(page, machine):
    names = [*(f"web{number}" for number in range(1, 13)), "mail-server"]
    for name in names:
        machine.register(name)
    for number in range(16):
        (machine.home / f"app/web1-notes-{number}").touch()
    options = page.get_by_role("option")

    composer(page).press_sequentially("@web1")
    expect(options.filter(has_text="web1-notes-15")).to_have_count(1)
    expect(options.first).to_contain_text("web1op@")
    expect(options.first).to_be_in_viewport()
    clear_composer(page)
    composer(page).press_sequentially("@server")
    expect(options.filter(has_text="op@127.0.0.1")).to_have_count(len(names) + 2)
    expect(options.first).to_contain_text("mail-server")
