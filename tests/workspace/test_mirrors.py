import shutil
import unicodedata
from pathlib import Path

import pytest

from farhand.errors import FileError
from farhand.servers import registry
from farhand.workspace.mirrors import Workspaces
from farhand.workspace.place import mirrors_root

TWINS = [("/srv/App", "/srv/app"), ("/srv/App/a", "/srv/app/b"), ("/srv/caf\u00e9", "/srv/cafe\u0301")]


@pytest.fixture
def like_macos(monkeypatch):
    """Linux's file systems tell these names apart, so the mirrors' is scripted. Wine's is a real one."""
    mkdir = Path.mkdir

    def folded(path):
        return unicodedata.normalize("NFD", path.name).casefold()

    def unless_there(path, *arguments, **options):
        is_mirror = path.parent.is_relative_to(mirrors_root())
        if not (is_mirror and folded(path) in map(folded, path.parent.iterdir())):
            mkdir(path, *arguments, **options)

    monkeypatch.setattr(Path, "mkdir", unless_there)


@pytest.mark.parametrize("paths", TWINS)
async def test_each_folder_has_its_own_mirror_where_the_names_differ(server, client, paths):
    for path in paths:
        server.put(f"{path}/file", "")
        place = await client.folders.open("box", path)
        assert f"ssh://box{path}," in Path(place.mirror, "AGENTS.md").read_text()


@pytest.mark.usefixtures("like_macos")
@pytest.mark.parametrize(("first", "second"), TWINS)
async def test_two_folders_never_share_a_mirror(server, client, first, second):
    server.register("again")
    for path in (first, second):
        server.put(f"{path}/file", "")
    await client.folders.open("box", first)

    for _ in ("while the first mirror is there", "after it was deleted"):
        with pytest.raises(FileError, match="second alias"):
            await client.folders.open("box", second)
        shutil.rmtree(mirrors_root())

    await client.folders.open("again", second)
    await client.folders.open("box", first)
    assert [(each.alias, each.path) for each in Workspaces.load().folders] == [
        ("again", second),
        ("box", first),
    ]


@pytest.mark.usefixtures("like_macos")
async def test_nor_do_two_aliases(server, client):
    await client.folders.open("box", "/srv")
    registry.remove("box")
    server.register("Box")
    with pytest.raises(FileError, match="letter case"):
        await client.folders.open("Box", "/srv")
