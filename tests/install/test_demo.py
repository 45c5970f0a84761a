"""`scripts/demo`, from a fresh clone and with no model key."""

import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from tests.install.homes import contents
from tests.page.clicks import button, dialog, open_files
from tests.support import processes
from tests.support.browser import chromium, open_page


@pytest.mark.linux
@pytest.mark.timeout(600)
def test_the_demo_shows_the_practice_server_s_files_and_leaves_nothing(
    repository, uv_cache, isolated, tmp_path, temporary, monkeypatch
):
    subprocess.run(["git", "clone", "--quiet", repository, tmp_path / "clone"], check=True)
    monkeypatch.setenv("UV_CACHE_DIR", uv_cache)
    monkeypatch.setenv("DEEPSEEK_BASE_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("TEST_DEMO", str(tmp_path))
    log = tmp_path / "log"
    with log.open("w") as output:
        demo = subprocess.Popen([tmp_path / "clone/scripts/demo", "--no-open"], stdout=output, stderr=output)
    monkeypatch.delenv("TEST_DEMO")
    monkeypatch.delenv("TMPDIR")

    def address():
        assert demo.poll() is None, log.read_text()
        return re.search(r"(http://127\.0\.0\.1:\S+token=\S+)\s", log.read_text())

    try:
        url = processes.wait_until(address, seconds=500)[1]
        assert "There is no model key" in log.read_text()
        with chromium() as browser:
            page = open_page(browser, url)
            # The harness's own welcome, and its offer to take a key, come when they please.
            for answer in (button(page, "Continue"), button(dialog(page, "Get started"), "Close")):
                page.add_locator_handler(answer, lambda shown: shown.click())
            expect(button(page, "Choose workspace")).to_have_text("practice: shop")
            open_files(page)
            button(page, "report.sh").click()
            expect(page.get_by_text("orders.csv").first).to_be_visible()
        demo.send_signal(signal.SIGTERM)
        assert demo.wait() == 0
        processes.wait_until(lambda: not processes.with_variable("TEST_DEMO", str(tmp_path)))
    finally:
        processes.end_tree(demo)

    assert contents(temporary) == {}
    for state in ("dsh", "farhand", "known_hosts", "home/.ssh", "home/.dsh", "home/.farhand"):
        assert not (isolated / state).exists()
