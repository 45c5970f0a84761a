"""The routes under /api/farhand/, as the real harness serves them."""

from playwright.sync_api import sync_playwright

from farhand.servers import config

ADDING = {"method": "servers.save", "params": {"edits": {"alias": "box", "host": "127.0.0.1"}}}
JSON = {"content-type": "application/json; charset=utf-8"}


def test_only_the_signed_in_page_is_answered(web):
    with sync_playwright() as playwright:
        client = playwright.request.new_context(base_url=f"http://127.0.0.1:{web.port}/api/farhand/")
        assert client.post("call", data=ADDING).status == 401
        assert client.get("client/main.js").status == 401

        client.get(web.url)
        assert client.post("call", data=ADDING, headers={"origin": "http://other.invalid"}).status == 403
        assert client.post("call", form={"method": "servers.list"}).status == 415
        for body in (b"{", b"null", b"{}"):
            assert client.post("call", data=body, headers=JSON).status == 400
        assert client.get("client/..%2Flaunch.json").status == 404
        assert config.load().servers == {}

        # The bridge's other methods are the harness's, not the page's.
        assert client.post("call", data={"method": "fs.read"}).json()["error"]["code"] == "FARHAND_BAD_INPUT"
        assert client.get("client/main.js").headers["content-type"].startswith("text/javascript")
        answer = client.post("call", data=ADDING, headers=JSON)
        assert answer.json() == {"result": "box"}
        assert answer.headers["cache-control"] == "no-store"
