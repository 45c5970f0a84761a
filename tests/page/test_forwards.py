"""A forwarded page, in the browser that is signed in to the harness."""

import base64
import hashlib
import subprocess
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect

from tests.support.cli import FARHAND


class Site(BaseHTTPRequestHandler):
    """It keeps the cookies that it gets, by the port in `Host`, and echoes one WebSocket message."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.cookies[int(self.headers["Host"].rpartition(":")[2])].append(self.headers["Cookie"])
        if key := self.headers["Sec-WebSocket-Key"]:
            return self._echo(key)
        self.send_response(200)
        self.send_header("Set-Cookie", "its-own=1")
        self.send_header("Content-Length", "8")
        self.end_headers()
        return self.wfile.write(b"the shop")

    def _echo(self, key):
        digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header("Sec-WebSocket-Accept", base64.b64encode(digest).decode())
        self.end_headers()
        length, mask = self.rfile.read(2)[1] & 127, self.rfile.read(4)
        text = bytes(byte ^ mask[index % 4] for index, byte in enumerate(self.rfile.read(length)))
        self.wfile.write(bytes([0x81, length]) + text)
        self.close_connection = True

    def log_message(self, *_):
        pass


@pytest.fixture
def site(server):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        site.cookies = defaultdict(list)
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        command = [*FARHAND, "forward", "box", str(site.server_port)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as forward:
            site.url = forward.stdout.readline().strip()
            yield site
            forward.terminate()
        site.shutdown()


def test_it_works_and_never_gets_the_harnesss_cookie(site, web, browser):
    page, port = browser.new_page(), urlsplit(site.url).port
    page.goto(web.url)
    page.goto(f"http://127.0.0.1:{site.server_port}")  # as a plain `ssh -L` would have offered it
    assert "dsh-auth-" in site.cookies[site.server_port][0]

    for _ in range(2):
        page.goto(site.url)
        expect(page.get_by_text("the shop")).to_be_visible()
    talk = """() => new Promise((resolve) => {
        const socket = new WebSocket(`ws://${location.host}`);
        socket.onopen = () => socket.send("ping");
        socket.onmessage = (event) => resolve(event.data);
    })"""
    assert page.evaluate(talk) == "ping"

    # The page may send the browser to other names of the same port.
    page.goto(web.url.replace("127.0.0.1", "localhost"))
    assert page.goto(f"http://localhost:{port}").status == 403
    with pytest.raises(Error, match="REFUSED"):
        page.goto(f"http://127.0.0.1:{port}")
    assert set(site.cookies[port]) == {None, "its-own=1"}
