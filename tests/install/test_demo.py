"""`scripts/demo`, and the scripted tour that it offers when there is no model key."""

import re
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from playwright.sync_api import expect

from tests.install.homes import contents
from tests.page.clicks import button, composer, dialog, open_files, open_settings
from tests.support import processes
from tests.support.browser import chromium, open_page
from tests.support.model import ScriptedModel

pytestmark = pytest.mark.linux

IN_THIS_CHECKOUT = [sys.executable, "-m", "demo"]


@pytest.fixture
def real(monkeypatch):
    """In DeepSeek's place."""
    with closing(ScriptedModel()) as model:
        monkeypatch.setenv("DEEPSEEK_BASE_URL", model.url)
        yield model


@pytest.fixture
def start_demo(isolated, tmp_path, temporary, real, monkeypatch):
    """Gives the page's address and what was printed. Once stopped, the demo must have left nothing."""
    log = tmp_path / "log"

    def is_the_server_s(process):
        return process.environ().get("FARHAND_PRACTICE_SERVER", "").startswith(str(temporary))

    @contextmanager
    def start(command):
        monkeypatch.setenv("TEST_DEMO", str(tmp_path))
        with log.open("w") as output:
            checkout = Path(__file__).parents[2]
            demo = subprocess.Popen([*command, "--no-open"], cwd=checkout, stdout=output, stderr=output)
        monkeypatch.delenv("TEST_DEMO")
        monkeypatch.delenv("TMPDIR")

        def address():
            assert demo.poll() is None, log.read_text()
            return re.search(r"(http://127\.0\.0\.1:\S+token=\S+)\s", log.read_text())

        try:
            yield processes.wait_until(address, seconds=500)[1], log.read_text()
        finally:
            demo.terminate()  # also after a failure, since only the demo can find its server's jobs
            with suppress(subprocess.TimeoutExpired):
                demo.wait(60)
            processes.end_tree(demo)
        assert demo.returncode == 0
        processes.wait_until(lambda: not processes.with_variable("TEST_DEMO", str(tmp_path)))
        processes.wait_until(lambda: not processes.those(psutil.process_iter(), is_the_server_s))
        assert contents(temporary) == {}
        for state in ("dsh", "farhand", "known_hosts", "home/.ssh", "home/.dsh", "home/.farhand"):
            assert not (isolated / state).exists()

    return start


def open_the_demo(browser, url):
    page = open_page(browser, url)
    page.add_locator_handler(button(page, "Continue"), lambda shown: shown.click())  # the harness's welcome
    expect(button(page, "Choose workspace")).to_have_text("practice: shop")
    return page


def send(page, text):
    composer(page).press_sequentially(text)
    button(page, "Send message").click()


def card(page):
    return page.get_by_role("group", name="Approval details")


def expect_part(page, number, words):
    expect(page.get_by_role("paragraph").filter(has_text=f"Scripted tour, {number} of 6")).to_contain_text(
        words
    )


@pytest.mark.timeout(600)
def test_the_tour_from_a_fresh_clone(start_demo, repository, uv_cache, tmp_path, temporary, monkeypatch):
    subprocess.run(["git", "clone", "--quiet", repository, tmp_path / "clone"], check=True)
    monkeypatch.setenv("UV_CACHE_DIR", uv_cache)
    with start_demo([tmp_path / "clone/scripts/demo"]) as (url, printed), chromium() as browser:
        assert "There is no model key" in printed
        page, [home] = open_the_demo(browser, url), temporary.glob("farhand-demo-*/server")

        a_read_runs_unasked(page)
        other_words_do_not_lose_the_place(page)
        other_permissions_halt_it(page)
        the_tests_run_confined(page, home)
        an_edit_gets_its_card(page)
        an_edit_beyond_asks_and_is_undone(page, home / "etc/nightly.conf")
        a_job_s_port_is_forwarded(page)
        the_files_are_there(page)


def a_read_runs_unasked(page):
    expect(page.get_by_text("Scripted tour (not an AI)")).to_be_visible()
    send(page, "Why does the report fail?")
    expect_part(page, 1, "one price is 8.90")
    expect(page.get_by_text("I am not an AI")).to_be_visible()


def other_words_do_not_lose_the_place(page):
    send(page, "<b>What next?</b>")
    expect(page.get_by_text("I am only a script")).to_contain_text("Send next for the tests")


def other_permissions_halt_it(page):
    def change(old, new):
        page.get_by_text(old, exact=True).last.click()
        page.get_by_role("menu").get_by_text(new, exact=True).click()
        expect(page.get_by_role("button").filter(has_text=new)).to_be_visible()

    change("Workspace Write", "Read Only")
    send(page, "next")
    expect(page.get_by_text("true only with the usual permissions")).to_be_visible()
    change("Read Only", "Workspace Write")


def the_tests_run_confined(page, home):
    send(page, " Next. ")
    expect_part(page, 2, re.compile("The tests fail.* confined.* the kernel denied it"))
    assert not (home / "etc/beyond").exists()


def an_edit_gets_its_card(page):
    send(page, "next")
    expect_part(page, 3, "The tests now pass")
    expect(page.get_by_role("region", name="Changed on servers")).to_contain_text("orders.csv")


def an_edit_beyond_asks_and_is_undone(page, settings):
    send(page, "next")
    expect(card(page).locator("[data-sign='+']")).to_have_text("+hour = 5")
    button(page, "Allow once").click()
    expect_part(page, 4, "the tour does nothing as root")
    assert "hour = 5" in settings.read_text()
    send(page, "next")
    button(page, "Allow once").click()
    expect_part(page, 5, "The edit is undone")
    assert "hour = 3" in settings.read_text()


def a_job_s_port_is_forwarded(page):
    send(page, "next")
    expect(card(page)).to_contain_text("forward port")
    button(page, "Allow once").click()
    url = page.get_by_role("link", name="http://").get_attribute("href")
    assert b"The shop is open" in build_opener(ProxyHandler({})).open(url).read()
    send(page, "next")
    expect(page.get_by_text("I am only a script").last).to_contain_text("The tour is over")


def the_files_are_there(page):
    open_files(page)
    button(page, "report.sh").click()
    expect(page.get_by_text("Print the day's takings")).to_be_visible()


def test_without_a_sandbox_it_says_so_and_it_takes_no_for_an_answer(start_demo, temporary, real, monkeypatch):
    monkeypatch.setenv("FARHAND_LANDLOCK_ABI", "0")
    with start_demo(IN_THIS_CHECKOUT) as (url, printed), chromium() as browser:
        assert "not enforced" in printed
        page, [home] = open_the_demo(browser, url), temporary.glob("farhand-demo-*/server")
        for number, answer, words in (
            (1, None, "without a question"),
            (2, "Allow once", "The sandbox cannot be enforced on this machine"),
            (3, "Reject", "The tests were not run again"),
            (4, "Reject", "You said no"),
            (5, None, "nothing to undo"),
            (6, "Reject", "You said no"),
        ):
            send(page, "next")
            if answer:
                button(page, answer).click()
            expect_part(page, number, words)
        assert "hour = 3" in (home / "etc/nightly.conf").read_text()

        a_key_that_is_added_leads_to_the_real_model(page, real)


def a_key_that_is_added_leads_to_the_real_model(page, real):
    assert real.requests == real.asides == []
    open_settings(page, "Models")
    button(page, "Edit DeepSeek (deepseek-official)").click()
    page.get_by_label("API key", exact=True).and_(page.locator("input")).fill("sk-made-up")
    button(page, "Apply").click()
    expect(page.get_by_role("img", name="API key configured")).to_have_count(2)
    button(dialog(page, "Settings"), "Close").click()
    page.get_by_text("New Session").first.click()
    page.get_by_text("Scripted tour (not an AI)").click()
    page.get_by_role("menuitem", name="Model").click()
    page.get_by_role("menuitemradio", name="DeepSeek").first.click()
    real.play("No script wrote this.")
    send(page, "Hello")
    expect(page.get_by_text("No script wrote this.")).to_be_visible()


def test_with_a_key_nothing_is_scripted(start_demo, temporary, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "a key")
    with start_demo(IN_THIS_CHECKOUT) as (_, printed):
        [profile] = temporary.glob("farhand-demo-*/dsh/profiles/web")
        patches = [profile / "cordis.patch.yml", profile.parents[2] / "patch.yml"]
        assert "tour" not in "".join([printed, *(each.read_text() for each in patches)]).lower()
