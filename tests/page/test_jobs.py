"""The jobs panel, in a browser."""

import re
import socket
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.jobs.watching import many_jobs, rejections
from tests.page.clicks import approval, button, dialog, item, open_folder, send
from tests.support.cli import farhand
from tests.support.model import use
from tests.support.processes import free_port, named, wait_until

DAEMON = "nohup sleep 300 & echo up"
FAILING = "echo '<b>first</b>'; seq 100000; echo last; exit 3"
LASTING = "seq 100000; sleep 300"
SHELL = "PS1='ready> ' bash --norc"


def test_what_goes_on_between_turns(page, web, start_machine):
    machine = start_machine()
    button(page, "Remote jobs").click()

    read_a_failed_job(page)
    follow_a_log(page, machine)
    stop_jobs(page)
    open_a_port(page, machine)
    share_a_terminal(page, machine)
    lose_the_server(page, machine)
    have_the_key_rejected(page, machine)
    revoke_what_is_remembered(page, machine, web.harness.model)
    stop_what_remains_among_many(page, machine)


def start(command, *flags):
    return farhand("job", "start", "box", command, *flags).stdout.strip()


def tab(page, name):
    return page.get_by_role("tab", name=name, exact=True)


def read_a_failed_job(page):
    start(FAILING)
    job = item(page, FAILING)
    expect(job).to_contain_text("Exit code 3")
    expect(job).to_contain_text("This is only the end.")
    button(job, "Log").click()
    view = dialog(page, "Log")
    lines, windows = view.get_by_role("log"), []
    for before in (r"3\d\d,\d{3}", r"\D6\d,\d{3}"):
        expect(view).to_contain_text(re.compile(f"{before} earlier bytes are not shown."))
        windows.insert(0, lines.inner_text())
        button(view, "Earlier").click()
    expect(lines).to_contain_text("<b>first</b>")
    expect(view).not_to_contain_text("earlier bytes")
    expect(view).to_contain_text("later bytes are not shown.")
    whole = ["<b>first</b>", *map(str, range(1, 100001)), "last"]
    assert "\n".join([lines.inner_text(), *windows]).split("\n") == whole
    page.keyboard.press("Escape")
    button(job, "Forget").click()


def follow_a_log(page, machine):
    feed = machine.put("/srv/feed", "".join(f"line {number}\n" for number in range(200)))
    start(command := "tail -n +1 -f /srv/feed")
    button(item(page, command), "Log").click()
    view = dialog(page, "Log")
    lines = view.get_by_role("log")
    expect(lines).to_contain_text("line 199")
    with feed.open("a", buffering=1) as writer:
        writer.write("followed\n")
        expect(lines).to_contain_text("followed")
        lines.press("Home")
        wait_until(lambda: lines.evaluate("lines => lines.scrollTop") == 0)
        writer.write("held\n")
    expect(view).to_contain_text("5 later bytes are not shown.")
    button(view, "End").click()
    expect(lines).to_contain_text("held")
    page.keyboard.press("Escape")


def refuse_to_stop(route):
    route.abort() if "jobs.stop" in route.request.post_data else route.fallback()


def stop_jobs(page):
    by_the_page, by_the_cli = item(page, "tail -n +1 -f /srv/feed"), item(page, "sleep 301")
    page.route("**/api/farhand/call", refuse_to_stop)
    button(by_the_page, "Stop").click()
    expect(by_the_page.get_by_role("alert")).to_be_visible()
    page.unroute("**/api/farhand/call")
    expect(page.get_by_role("alert")).to_have_count(0)  # since the harness answers again
    button(by_the_page, "Stop").click()
    farhand("job", "stop", start("sleep 301"))
    for job in (by_the_page, by_the_cli):
        expect(job.get_by_text("Stopped", exact=True)).to_be_visible()
        expect(job).not_to_contain_text("Exit code")
    start("kill $$")
    expect(item(page, "kill $$")).to_contain_text("Exit code 143")
    button(page, "Forget finished").click()
    expect(page.get_by_text("No jobs.")).to_be_visible()


def open_a_port(page, machine):
    machine.put("/srv/site/index.html", "the shop")
    port = free_port()
    start(command := f"python3 -m http.server -b 127.0.0.1 {port}", "--cwd", "/srv/site")
    page.context.route(lambda url: urlsplit(url).hostname == "::1", lambda route: route.continue_())
    with page.context.expect_page() as opened:
        item(page, command).get_by_role("link", name=f"Port {port}").press("Enter")
    shop = opened.value
    expect(shop.get_by_text("the shop")).to_be_visible()
    assert shop.evaluate("[window.opener, document.referrer]") == [None, ""]
    url = shop.url.removesuffix("/")
    shop.close()

    tab(page, "Forwards").click()
    forward = item(page, f"box:{port}")
    expect(forward.get_by_role("link")).to_have_attribute("href", url)
    button(forward, "Close").click()
    expect(page.get_by_text("No forward is open.")).to_be_visible()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("::1", urlsplit(url).port))
    tab(page, "Jobs").click()
    button(item(page, command), "Stop").click()


def share_a_terminal(page, machine):
    machine.put("/srv/long", "".join(f"line {number}.\n" for number in range(1, 200)))
    start(SHELL, "--terminal")
    view, job = dialog(page, "Terminal"), item(page, SHELL)
    screen, keys = view.locator(".xterm-rows"), view.get_by_role("textbox", name="Terminal")
    button(job, "Terminal").click()
    expect(screen).to_contain_text("ready>")
    expect(keys).to_be_focused()
    keys.press_sequentially("echo $USER é$((6 * 7))\nless /srv/long\n")
    expect(screen).to_contain_text("line 1.")
    keys.press("Escape")  # which is the program's, and not the dialog's
    keys.press("Control+c")
    keys.press("Shift+Escape")
    expect(button(view, "Close")).to_be_focused()
    page.keyboard.press("Enter")

    button(job, "Terminal").click()  # it finds `less` as it was left, and its cursor keys work
    expect(screen).to_contain_text("line 1.")
    keys.press("ArrowDown")
    expect(screen).not_to_contain_text("line 1.")
    keys.press("q")
    expect(screen).to_contain_text("op é42")
    machine.stop()
    machine.start()
    keys.press_sequentially("exit 5\n")
    expect(view).to_contain_text("Exit code 5")
    expect(view).to_contain_text("no longer attached")
    button(view, "Close").click()


def lose_the_server(page, machine):
    start(LASTING)
    job, view = item(page, LASTING), dialog(page, "Log")
    button(job, "Log").click()
    expect(view.get_by_role("log")).to_contain_text("100000")
    machine.stop()
    expect(view).to_contain_text("Unknown")
    button(view, "Start").click()
    expect(view.get_by_role("alert")).to_contain_text("refused")
    machine.start()
    expect(view).to_contain_text("later bytes are not shown.")
    page.keyboard.press("Escape")
    expect(job).to_contain_text("Running")
    expect(page.get_by_role("alert")).to_have_count(0)


def have_the_key_rejected(page, machine):
    job, keys = item(page, LASTING), machine.etc / "keys"
    accepted = keys.read_text()

    def after_some_polls():
        for _ in range(2):
            with page.expect_response(lambda response: "jobs.list" in (response.request.post_data or "")):
                pass
        return rejections(machine)

    keys.write_text("")
    machine.stop()
    machine.start()
    expect(job).to_contain_text("it accepted no key")
    assert after_some_polls() == 1
    button(job, "Try again").click()
    expect(job.get_by_role("alert")).to_be_visible()
    assert after_some_polls() == 3  # a click also tries whether ssh has a question for the person

    keys.write_text(accepted)
    farhand("exec", "box", "true")
    expect(job).to_contain_text("Running")
    expect(page.get_by_role("alert")).to_have_count(0)
    button(job, "Stop").click()


def revoke_what_is_remembered(page, machine, model):
    machine.register("db")
    machine.put("/srv/home/tool", "#!/bin/sh\n").chmod(0o755)
    calls = [use("remote_exec", server="db", command=each) for each in ("./tool sync", "sudo ls /srv/root")]
    card = approval(page)

    def let_the_model_ask(answer):
        model.play(*calls)
        send(page, "Sync the shop")
        card.get_by_role("checkbox").click()
        expect(card.get_by_role("checkbox")).to_be_checked()
        button(page, answer).click()
        expect(card).to_contain_text("read as root")
        button(page, answer).click()
        expect(card).to_have_count(0)
        expect(button(page, "Send message")).to_be_visible()

    open_folder(page, "box", "/srv/home")
    let_the_model_ask("Allow once")
    button(page, "Remote jobs").click()
    tab(page, "Jobs").press("End")
    for name in ("Run ./tool sync with any further arguments", "Read as root"):
        expect(item(page, name)).to_contain_text("Conversation: Sync the shop")
        button(item(page, name), "Revoke").click()
        expect(item(page, name)).to_have_count(0)
    expect(page.get_by_text("Nothing is remembered.")).to_be_visible()
    page.get_by_role("treeitem", name="Sync the shop").click()
    let_the_model_ask("Reject")
    button(page, "Remote jobs").click()


def stop_what_remains_among_many(page, machine):
    start(DAEMON)
    many_jobs(machine, 150)
    machine.inside("chown", "-R", "op", "/srv/home")

    job = item(page, DAEMON)
    expect(job.get_by_text("Processes remain", exact=True)).to_be_visible()
    expect(button(job, "Forget")).to_have_count(0)
    expect(item(page, "echo 149")).to_be_visible()
    expect(item(page, "echo 0")).to_have_count(0)
    button(page, "Show older jobs").click()
    expect(item(page, "echo 0")).to_be_visible()

    button(page, "Forget finished").click()
    expect(item(page, "echo 149")).to_have_count(0)
    button(job, "Stop").click()
    button(job, "Forget").click()
    expect(page.get_by_text("No jobs.")).to_be_visible()
    assert not named("sleep", machine.session_processes())
