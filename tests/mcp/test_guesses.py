"""A write or a search is prepared on what was last seen, and still ends as if it had looked first."""

import shutil

import pytest

from farhand import Client, FileError, RefusedError
from farhand.gate import audit
from tests.host.far import Flights


@pytest.fixture(params=["python", "shell"])
def server(start_server, request):
    server = start_server(request.param).register()
    server.put("/srv/app/src/main.py", "one\n")
    server.put("/srv/home/.aws/main.py", "one secret\n")
    server.local("/srv/current").symlink_to("app")
    return server


@pytest.fixture
async def model(server):
    async with Client("box:/srv/current") as model:
        await model.files.read("src/main.py")
        yield model


def repoint(server, path, target):
    link = server.local(path)
    link.unlink() if link.is_symlink() else link.rename(server.local("/srv/moved"))
    link.symlink_to(target)


async def test_a_search_of_what_was_read_takes_one_flight(model, monkeypatch):
    one = Flights(monkeypatch).one
    assert (await one(model.search.grep("one", "src/main.py"))).total == 1
    assert (await one(model.search.glob("*.py", "src"))).items == ["src/main.py"]


async def test_a_folder_that_became_a_link_leads_nothing_past_the_gate(server, model):
    calls = [
        lambda: model.files.write("src/new.py", "x"),
        lambda: model.search.grep("one", "src/main.py"),
        lambda: model.search.grep("one", "src"),
    ]
    for call in calls:
        repoint(server, "/srv/app/src", "/srv/home/.aws")
        with pytest.raises(RefusedError):
            await call()
        server.local("/srv/app/src").unlink()
        server.local("/srv/moved").rename(server.local("/srv/app/src"))
        await model.files.read("src/main.py")

    assert [path.name for path in server.local("/srv/home/.aws").iterdir()] == ["main.py"]
    assert [record.outcome for record in audit.recent(9)] == ["nobody-to-ask"] * 3


async def test_a_workspace_that_was_repointed_is_followed(server, model):
    new = server.put("/srv/next/src/main.py", "one\n")
    await model.files.read("ssh://box/srv/app/src/main.py")
    repoint(server, "/srv/current", "next")

    with pytest.raises(RefusedError, match="outside the workspace"):
        await model.files.edit("ssh://box/srv/app/src/main.py", "one", "two")
    assert (await model.files.write("src/new.py", "x")).path == "ssh://box/srv/next/src/new.py"
    assert server.local("/srv/app/src/main.py").read_text() == new.read_text() == "one\n"


async def test_a_name_that_is_taken_meanwhile_is_not_written_over(server, model):
    theirs = server.put("/srv/app/src/new.py", "theirs")
    with pytest.raises(FileError, match="has not been read"):
        await model.files.write("src/new.py", "ours")
    assert theirs.read_text() == "theirs"
    assert (audit.recent(9), model.changes.list()) == ([], [])


async def test_a_folder_that_is_gone_is_made_again_and_undone_again(server, model):
    shutil.rmtree(server.local("/srv/app/src"))
    with pytest.raises(FileError, match="not found"):
        await model.search.grep("one", "src")
    await model.files.write("src/main.py", "two\n")
    await model.files.read("src/main.py")
    shutil.rmtree(server.local("/srv/app/src"))

    assert (await model.files.write("src/main.py", "three\n")).created
    assert [record.outcome for record in audit.recent(9)] == ["done", "done"]
    await model.undo()
    assert [*server.local("/srv/app").iterdir()] == []
