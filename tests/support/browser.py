"""The harness's web page, open in the system's Chromium or Firefox, which may reach nothing but loopback.

with closing(WebHarness(harness)) as web, chromium() as browser:
    page = open_page(browser, web.url)
"""

import re
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.support import processes

PATIENCE_MS = 60_000
"""Only keeps a broken test from hanging."""

_CHROMIUM_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE ::1, EXCLUDE localhost",
)
_FIREFOX_PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5}
_NOTICE_READ = {"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}}
"""What the harness stores once its first-run dialog has been dismissed."""


class WebHarness:
    """The `web` profile of a `Harness`. `url` carries the token that signs a browser in."""

    def __init__(self, harness, mode="workspace-write"):
        self.harness = harness
        self.mode = mode
        self.port = processes.free_port()
        self.log = harness.folder / "web.log"
        self.start()

    def start(self):
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                self.harness.command("web", "--no-open", "--port", str(self.port), patches=[_NOTICE_READ]),
                cwd=self.harness.folder / "home",
                env=self.harness.environment(self.mode),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.url = processes.wait_until(self._printed_url, seconds=120)

    def _printed_url(self):
        assert self._process.poll() is None, self.log.read_text()
        found = re.search(r"(http://127\.0\.0\.1:\d+/\S*token=\S+)\s", self.log.read_text())
        return found and found[1]

    def close(self):
        processes.end_tree(self._process)


@contextmanager
def _launched(launch):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, closing(launch(playwright)) as browser:
        yield browser


def chromium():
    program = processes.program("chromium")
    return _launched(
        lambda playwright: playwright.chromium.launch(executable_path=program, args=_CHROMIUM_FLAGS)
    )


def firefox():
    """As Mozilla ships it, over WebDriver BiDi."""
    options = {
        "executable_path": processes.program("firefox-esr"),
        "firefox_user_prefs": _FIREFOX_PREFERENCES,
    }
    return _launched(lambda playwright: playwright.firefox.launch(channel="moz-firefox", **options))


def open_page(browser, url, **options):
    """A signed-in page. `options` are those of Playwright's `new_context`."""
    usual = {"locale": "en-US", "viewport": {"width": 1280, "height": 800}}
    if browser.browser_type.name == "chromium":  # with no GPU, the harness's animations take much of a core
        usual["reduced_motion"] = "reduce"
    context = browser.new_context(**usual | options)
    context.set_default_timeout(PATIENCE_MS)
    context.route(lambda address: urlsplit(address).hostname != "127.0.0.1", lambda route: route.abort())
    page = context.new_page()
    page.goto(url)
    page.get_by_role("tree").wait_for()
    return page
