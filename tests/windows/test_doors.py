"""The CLI and the MCP server on Windows, against a real sshd."""

import importlib
import json
import os
import pkgutil
from pathlib import Path

import pytest
from distlib.scripts import ScriptMaker

import farhand as package
from farhand.errors import FileError
from farhand.workspace.mirrors import make_mirror
from farhand.workspace.place import Place, locate
from tests.desktop.acting import settles
from tests.support import mcp
from tests.support.cli import farhand

FOLDER = "/srv/a:b?/aux"
NOT_FOR_WINDOWS = ("farhand.__main__", "farhand.desktop.x11.", "farhand.host.python.", "farhand.jobs.pty.")


@pytest.fixture
def ssh_calls(tmp_path, monkeypatch, configure):
    """Registers `box`, and gives the command lines that ssh has had."""
    ScriptMaker(None, tmp_path).make("ssh = tests.windows.ssh:main")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)
    monkeypatch.setenv("TEST_SSH_LOG", str(tmp_path / "calls"))
    configure(connect_timeout_ms=120_000)
    farhand("server", "add", "box", os.environ["TEST_SSH_LOGIN"], "--port", os.environ["TEST_SSH_PORT"])
    return lambda: [json.loads(line) for line in (tmp_path / "calls").read_text().splitlines()]


def test_every_module_imports():
    names = [module.name for module in pkgutil.walk_packages(package.__path__, "farhand.")]
    assert [importlib.import_module(name) for name in names if not name.startswith(NOT_FOR_WINDOWS)]


def test_two_folders_that_differ_in_case_do_not_share_a_mirror():
    make_mirror(Place("box", "/srv/App"))
    make_mirror(Place("box", "/srv/App"))
    for other in (Place("box", "/srv/app"), Place("box", "/SRV/other"), Place("BOX", "/srv/App")):
        with pytest.raises(FileError, match="letter case"):
            make_mirror(other)


def test_the_cli_runs_copies_and_opens_with_no_control_master(ssh_calls, tmp_path):
    assert farhand("exec", "box", "printf '你好\\n'; exit 3", expect=3).stdout == "你好\n"

    farhand("cp", f"box:{FOLDER}/note.txt", tmp_path / "note.txt")
    assert (tmp_path / "note.txt").read_bytes() == "你好\n".encode()

    mirror = Path(farhand("open", f"box:{FOLDER}").stdout.strip())
    assert mirror.parts[-4:] == ("box", "srv", "a%3Ab%3F", "%61ux")
    assert (mirror / "AGENTS.md").is_file()
    assert locate(str(mirror / "note.txt")) == Place("box", f"{FOLDER}/note.txt")

    assert "ssh on Windows cannot keep a connection" in farhand("connect", "box", expect=1).stderr
    options = [word for call in ssh_calls() for word in call if word.startswith("-")]
    assert "-oBatchMode=yes" in options
    assert [option for option in options if "Control" in option or option in ("-M", "-S")] == []


async def test_the_mcp_server_reaches_a_server_and_the_desktop(ssh_calls, target, tmp_path):
    async with mcp.mcp_client(f"box:{FOLDER}", person=mcp.Person()) as client:
        assert "你好" in mcp.text_of(await mcp.call(client, "remote_read", file_path="note.txt"))
        (tmp_path / "raw").mkdir()
        (tmp_path / "raw/bytes").write_bytes(b"a\r\n\x1ab\n")  # which text mode would change, and cut short
        copy = {"source": str(tmp_path / "raw"), "destination": "."}
        sent = [
            (await mcp.call(client, "remote_copy", **copy)).structured_content["sent_files"] for _ in range(2)
        ]
        assert sent == [1, 0]
        dump = await mcp.call(client, "remote_exec", command="od -An -tx1 raw/bytes")
        assert "61 0d 0a 1a 62 0a" in mcp.text_of(dump)
        assert "Linux" in mcp.text_of(await mcp.call(client, "remote_exec", server="box", command="uname"))
        shot = await mcp.call(client, "computer_screenshot")
        assert "image" in [block.type for block in shot.content]
        await mcp.call(client, "computer_type", text="你好")
    settles(target.text, "你好")
