"""Searching on a server that has no ripgrep."""

import pytest

from farhand.errors import FileError
from farhand.workspace.files import Files
from farhand.workspace.search import ripgrep
from tests.search.comparing import by_ripgrep, glob, grep, make_files, understood
from tests.support.cli import farhand
from tests.support.model import use

PROJECT = {
    ".git/HEAD": "",
    ".gitignore": "build/\n",
    "build/out.py": "needle\n",
    "src/café.py": "import os\r\nNeedle = 'é'\r\n",
    "src/json.py": "raise SystemExit('a needle that must not be imported')\n",
}


async def search(files, arguments, cwd="/srv/app"):
    output = {"stdout": bytearray(), "stderr": bytearray()}

    async def sink(stream, chunk):
        output[stream] += chunk

    outcome = await ripgrep(files, arguments, cwd, sink)
    return outcome.code, understood(arguments, output["stdout"]), output["stderr"].decode()


async def test_python_38_answers_as_ripgrep_would_and_writes_nothing(start_server, fleet, monkeypatch):
    server = start_server("python38", hide=["rg"], unprivileged=True).register()
    folder = make_files(server.local("/srv/app"), PROJECT)
    files = Files(host := await fleet.host("box"))
    before = sorted(server.disk.rglob("*"))
    runs, run = [], host.run
    monkeypatch.setattr(host, "run", lambda *args, **options: runs.append(args) or run(*args, **options))

    searches = [grep(r"(?i)\bneedle\b"), grep("'é'|$(id)", include="*.py"), grep("absent"), glob("*.py")]
    for arguments in searches:
        assert await search(files, arguments) == (*by_ripgrep(folder, arguments), "")
    assert len(runs) == len(searches) + 1, "only the first search looks for ripgrep by itself"
    assert (await search(files, grep("needle"), "/srv/app/src"))[0] == 0
    assert sorted(server.disk.rglob("*")) == before

    with pytest.raises(FileError, match=r"needed for the Unicode class \\p\{Greek\}.*apt install ripgrep"):
        await search(files, grep(r"\p{Greek}"))

    (folder / "src/json.py").chmod(0)
    code, matches, stderr = await search(files, grep("import"))
    assert (code, len(matches), stderr) == (2, 1, "rg: src/json.py: Permission denied (os error 13)\n")


async def test_ripgrep_is_used_as_soon_as_it_is_installed(start_server, fleet):
    server = start_server(hide=["rg"]).register()
    server.put("/srv/home/.bash_profile", "PATH=/srv/bin:$PATH\n")
    make_files(server.local("/srv/app"), PROJECT)
    files = Files(await fleet.host("box"))
    assert (await search(files, glob("out.py")))[1] == ["build/out.py"]
    server.put("/srv/bin/rg", "#!/bin/sh\necho installed\n").chmod(0o755)
    assert (await search(files, glob("out.py")))[1] == ["installed"]


async def test_with_neither_it_says_how_to_install_ripgrep(start_server, fleet):
    start_server("busybox").register()
    with pytest.raises(FileError, match=r"box has no ripgrep.*apt install ripgrep"):
        await search(Files(await fleet.host("box")), grep("x"), "/srv")


def test_the_harness_searches_without_ripgrep(harness, start_server):
    server = start_server(hide=["rg"]).register()
    make_files(server.local("/srv/app"), PROJECT)
    mirror = farhand("open", "box:/srv/app").stdout.removesuffix("\n")

    files, lines, absolute, invalid, unsupported = harness.run(
        mirror,
        use("glob", pattern="out.*"),
        use("grep", pattern="(?i)^needle"),
        use("grep", pattern="import os", path="ssh://box/srv/app/src"),
        use("grep", pattern="main("),
        use("grep", pattern=r"\pL"),
    )

    assert files.text == "build/out.py"
    assert lines.text == "Found 1 match\n\nsrc/café.py\nLine 2: Needle = 'é'"
    assert absolute.text == "Found 1 match\n\nsrc/café.py\nLine 1: import os"
    assert "pattern rejected" in invalid.text
    assert unsupported.is_error
    assert "apt install ripgrep" in unsupported.text
