import io
import json
from contextlib import closing
from pathlib import Path

import pytest

from farhand.harness.page import methods
from farhand.harness.wire import Call, Wire
from tests.support.browser import WebHarness, chromium, open_page


@pytest.fixture
def web(harness):
    with closing(WebHarness(harness)) as web:
        yield web


@pytest.fixture
def browser(request):
    """Chromium, unless the test gives another as an indirect parameter."""
    with getattr(request, "param", chromium)() as browser:
        yield browser


@pytest.fixture
def page(web, browser):
    """Signed in. No script on it may throw."""
    page, errors = open_page(browser, web.url), []
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield page
    assert errors == []


@pytest.fixture
def call(client):
    return Call(Wire({}, client, io.BytesIO()), 1)


@pytest.fixture
def ask(call):
    """Call one of the page's methods without a browser."""

    async def ask(method, **params):
        return json.loads(json.dumps(await methods.answer(call, method, params)))

    return ask


@pytest.fixture
def tailnet(isolated):
    """A scripted `tailscale`, with a peer that offers Tailscale SSH and one that is offline."""
    peers = {
        "a": {"DNSName": "attic.example.ts.net.", "Online": False},
        "g": {"DNSName": "gpu.example.ts.net.", "Online": True, "sshHostKeys": ["ssh-ed25519 AAAA"]},
    }
    program = Path(isolated, "no_tailscale")
    program.write_text(f"#!/bin/sh\necho '{json.dumps({'BackendState': 'Running', 'Peer': peers})}'\n")
    program.chmod(0o755)
