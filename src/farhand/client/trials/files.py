"""Trials of the file tools, of search and of copies."""

import random
import tempfile
from pathlib import Path

from farhand.client.trials.bench import Bench, UntriedError, expect
from farhand.errors import FarhandError, FileError
from farhand.workspace.lines import Lines

_ODD_NAME = "it's a café"
_LINES = 300_000
_NUMBERS = f"awk 'BEGIN {{ for (n = 1; n <= {_LINES}; n++) print \"line\", n }}'"
_COPIED_BYTES = 256 * 1024


async def write_and_read(bench: Bench) -> str:
    files, path, text = bench.person.files, f"new/{_ODD_NAME}", "crème\r\n中文\n"
    await files.write(path, "first", encoding="utf-8")
    await files.write(path, text, encoding="utf-8")
    expect("The file's text", await files.read(path, encoding="utf-8"), text)
    expect("The folder's list", [each.name for each in await files.list("new")], [_ODD_NAME])
    return "one was made in a new folder, replaced, read back and listed"


async def edit(bench: Bench) -> str:
    files = bench.person.files
    await bench.shell(r"printf 'one\r\ntwo\n' >script && chmod 750 script")
    await files.read("script")
    await files.edit("script", "two", "three")
    expect("The edited file", await bench.shell("cat script"), "one\r\nthree\n")
    expect("Its mode", (await bench.shell("ls -l script"))[:10], "-rwxr-x---")
    await bench.shell("echo four >>script")
    try:
        await files.edit("script", "one", "five")
    except FileError as error:
        if error.code != "FS_STALE_VERSION":
            raise
        return "an edit kept the line ends and the mode, and one of a file that had changed was refused"
    raise FarhandError("A file that had changed since it was read was edited all the same.")


async def _read_numbers(bench: Bench, path: str) -> None:
    for offset, first in ((_LINES // 2, _LINES // 2), (-2, _LINES - 1)):
        found = await bench.person.files.view(path, offset, 2)
        assert isinstance(found, Lines)
        expect(f"The text at line {first}", found.lines, [f"line {first}", f"line {first + 1}"])


async def read_large(bench: Bench) -> str:
    await bench.shell(f"{_NUMBERS} >log")
    await _read_numbers(bench, "log")
    return f"the middle and the end of {_LINES:,} lines were read"


async def read_compressed(bench: Bench) -> str:
    if not await bench.has("gzip"):
        raise UntriedError("It needs gzip on the server.")
    await bench.shell(f"{_NUMBERS} | gzip >log.gz")
    await _read_numbers(bench, "log.gz")
    return "the middle and the end of a .gz were read"


async def search(bench: Bench) -> str:
    has_ripgrep = await bench.has("rg")
    if not (has_ripgrep or (await bench.host()).login.python):
        raise UntriedError("It needs ripgrep on the server, or else Python 3.8 and the driver `auto`.")
    await bench.shell(r"mkdir deep && printf 'hay\nneedle 42\n' >deep/found.txt && echo hay >other.log")
    matches = (await bench.person.search.grep(r"needle \d+")).items
    expect("What grep found", [tuple(each) for each in matches], [("deep/found.txt", 2, "needle 42")])
    expect("What glob found", list((await bench.person.search.glob("**/*.txt")).items), ["deep/found.txt"])
    return f"grep and glob found their file, with {'ripgrep' if has_ripgrep else 'Python'}"


async def upload(bench: Bench) -> str:
    data = random.randbytes(_COPIED_BYTES)
    with tempfile.TemporaryDirectory(prefix="farhand-doctor-") as local:
        source = Path(local, "tree")
        (source / "deep").mkdir(parents=True)
        (source / "deep" / _ODD_NAME).write_bytes(data)
        copies = [await bench.person.copy(str(source), bench.place.url) for _ in range(2)]
    _, arrived = await (await bench.host()).read(f"{bench.folder}/tree/deep/{_ODD_NAME}", 0, 2 * len(data))
    expect("The copy", arrived, data)
    expect("The number of files that two copies sent", [each.sent_files for each in copies], [1, 0])
    return "a folder arrived whole, and a second copy sent nothing"


async def download(bench: Bench) -> str:
    data = random.randbytes(_COPIED_BYTES)
    await (await bench.host()).write(f"{bench.folder}/tree/deep/{_ODD_NAME}", data, None)
    with tempfile.TemporaryDirectory(prefix="farhand-doctor-") as local:
        await bench.person.copy(bench.place.at("tree").url, local)
        expect("The copy", Path(local, "tree", "deep", _ODD_NAME).read_bytes(), data)
    return "a folder arrived whole"
