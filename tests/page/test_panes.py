"""The server's side of the file pane, the terminal and `@file`."""

import asyncio
import subprocess

import pytest

from farhand.client import view
from farhand.errors import ConnectError
from farhand.harness import panes
from farhand.host import retries
from farhand.workspace import snapshot
from farhand.workspace.files import File
from farhand.workspace.place import Place
from tests.host.far import until
from tests.support.processes import program

APP = Place("box", "/srv/app")


@pytest.fixture
def quick_polls(monkeypatch):
    monkeypatch.setattr(view, "POLL_SECONDS", 0.01)


@pytest.mark.parametrize("kind", ["python", "busybox"])
async def test_completion(call, start_server, kind):
    server = start_server(kind).register()
    for path in ("src/main.py", "src/domain.py", "read me.md", ".env", "node_modules/main.js", "../main.c"):
        server.put(f"/srv/app/{path}", "")
    for query, expected in {
        "": ["node_modules", "src", "read me.md"],
        "MAIN": ["src/main.py", "src/domain.py"],
        "src/d": ["src/domain.py"],
        "rdme": ["read me.md"],
        ".en": [".env"],
        "../": [],
        "nowhere/": [],
    }.items():
        assert [each["path"] for each in await panes.complete(call, APP.mirror, query)] == expected


@pytest.mark.parametrize("shell", ["bash", "fish", "tcsh"])
async def test_the_terminal_starts_in_its_folder(call, start_server, shell):
    server = start_server(shell=program(shell)).register()
    folder = Place("box", "/srv/it's $(é) 100%!")
    server.put(f"{folder.path}/x", "")
    ssh = await panes.terminal(call, folder.mirror)
    subprocess.run(ssh["argv"], env=ssh["env"], input=b"touch here; exit\n", capture_output=True, check=True)
    assert server.local(f"{folder.path}/here").exists()


@pytest.mark.usefixtures("quick_polls")
@pytest.mark.parametrize("kind", ["python", "busybox"])
async def test_a_watch_sees_a_file_come_change_and_go(call, start_server, kind):
    server = start_server(kind).register()
    server.put("/srv/app/x", "")
    changes = call.client.view.changes(File(APP, "app"))
    await anext(changes)
    for content in ("1", "22"):
        file = server.put("/srv/app/new", content)
        await anext(changes)
        assert (await call.client.view.look(APP.at("new"))).stat.size == len(content)
    file.unlink()
    await anext(changes)
    assert (await call.client.view.look(APP.at("new"))).stat is None


async def test_a_change_just_before_a_watch_begins_is_not_missed(call, server, monkeypatch):
    monkeypatch.setattr(snapshot, "MAX_AGE", 600)
    news = APP.at("news")
    server.put(news.path, "1")
    await call.client.view.look(news)
    server.put(news.path, "22")
    await anext(call.client.view.changes(File(news, "news")))
    assert (await call.client.view.look(news)).stat.size == 2


async def test_the_badge_alone_brings_a_lost_link_back(call, ask, server):
    await call.client.view.look(APP)
    server.stop()
    server.start()
    await until(lambda: call.client.view.has_lost("box"))
    await ask("folders.workspace", path=APP.mirror, conversation="c")
    assert not (await ask("folders.place", path=APP.mirror))["lost"]


@pytest.mark.usefixtures("quick_polls")
async def test_no_pane_repeats_a_rejected_login(call, ask, server, fleet, monkeypatch):
    monkeypatch.setattr(retries, "SOON_SECONDS", 600)
    server.put("/srv/app/x", "")
    changes = call.client.view.changes(File(APP, "app"))
    await anext(changes)
    (server.folder / "account/.ssh/authorized_keys").write_text("")
    server.stop()
    server.start()
    await until(lambda: call.client.view.has_lost("box"))
    with pytest.raises(ConnectError, match="accepted no key"):
        await anext(changes)
    for _ in range(3):  # the calls with which the pane reads its folders again
        with pytest.raises(ConnectError):
            await call.client.view.look(APP)

    monkeypatch.setattr(retries, "SOON_SECONDS", 0)
    polls, check = [], fleet.check_may_retry
    monkeypatch.setattr(fleet, "check_may_retry", lambda server: polls.append(server) or check(server))
    waiting = asyncio.create_task(call.client.view.wait_out(APP))
    await until(lambda: len(polls) > 100)
    waiting.cancel()
    for unasked in (panes.complete(call, APP.mirror, "x"), ask("folders.reach", path=APP.mirror)):
        with pytest.raises(ConnectError):
            await unasked
    assert server.log.read_text().count("authenticating user") == 1

    with pytest.raises(ConnectError):
        await ask("folders.retry", path=APP.mirror)
    await until(lambda: server.log.read_text().count("authenticating user") == 2)
