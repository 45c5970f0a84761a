"""`remote_read` of logs, compressed files and images; and files in other encodings."""

import base64
import gzip
import io
import random

import pytest
from PIL import Image

from farhand import Client, FileError
from farhand.servers import registry
from farhand.workspace import lines
from tests.support.mcp import call, refusal, text_of
from tests.support.relay import Relay


async def read(client, path, **window):
    return text_of(await call(client, "remote_read", file_path=path, **window))


@pytest.mark.parametrize("kind", ["python", "busybox"])
async def test_a_window_of_a_large_log_is_found_on_the_server(start_server, connect, kind):
    server = start_server(kind)
    relay = Relay(server.port)
    server.register(port=relay.port)
    server.put("/srv/app/log", b"".join(b"%d %s\n" % (number, b"." * 1000) for number in range(1, 70_001)))
    async with connect() as client:
        middle = await read(client, "log", offset=35_000, limit=3)
        end = await read(client, "log", offset=-2)
        past = await refusal(client, "remote_read", file_path="log", offset=70_001)
    relay.close()

    assert middle.replace(".", "").startswith("35000: 35000 \n35001: 35001 \n35002: 35002 \n\n")
    assert middle.endswith("(Showing lines 35000-35002 of 70000. Use offset=35003 to continue.)")
    assert end.replace(".", "") == "69999: 69999 \n70000: 70000 \n\n(End of file - total 70000 lines)"
    assert "past its 70000 lines" in past
    assert relay.carried < 300_000


@pytest.mark.parametrize("kind", ["python", "busybox"])
async def test_the_server_finds_the_lines_that_this_machine_would(start_server, kind, monkeypatch):
    server, chance = start_server(kind).register(), random.Random(17)

    async def view(*arguments, small, counted=2**30):
        monkeypatch.setattr(lines, "SMALL_FILE", small)
        monkeypatch.setattr(lines, "_COUNTED_BYTES", counted)
        monkeypatch.setattr(lines, "_COUNTED_COMPRESSED_BYTES", counted)
        try:
            return (await client.files.view(*arguments))._replace(is_compressed=False)
        except lines.PastTheEndError:
            return None

    async with Client("box:/srv/app") as client:
        for _ in range(25):
            pieces = chance.choices(["a", "é", " ", "\n", "\n", "\r\n"], k=chance.randrange(1, 14))
            data = (chance.choice(["", "\ufeff"]) + "".join(pieces)).encode()
            server.put("/srv/app/f", data)
            server.put("/srv/app/f.gz", gzip.compress(data))
            window, name = (
                (chance.choice([-9, -3, -1, 1, 2, 5]), chance.randint(1, 3)),
                chance.choice(["f", "f.gz"]),
            )
            here = await view("f", *window, small=99)
            assert await view(name, *window, small=0) == here, (data, window, name)
            uncounted = await view(name, *window, small=0, counted=0)
            if here and window[0] > -here.total:
                assert (uncounted.lines, uncounted.has_more, uncounted.total) == (
                    here.lines,
                    here.has_more,
                    None,
                )


async def test_the_end_of_a_log_too_large_to_count(server, connect):
    with server.put("/srv/app/log", "").open("wb") as log:
        log.seek(100 * 2**30)
        log.write(b"\none\ntwo\nthree\n")
    async with connect() as client:
        assert await read(client, "log", offset=-2) == "-2: two\n-1: three\n\n(End of file)"
        assert (await read(client, "log", offset=-3, limit=2)).endswith(
            "-3 to -2. Use offset=-1 to continue.)"
        )
        assert "binary file" in await refusal(client, "remote_read", file_path="log")
        assert "from 1" in await refusal(client, "remote_read", file_path="log", offset=0)


async def test_long_lines_of_a_large_file_are_cut_and_none_is_skipped(server, connect):
    server.put("/srv/app/wide", "文" * 400_000 + "\n" + ("x" * 100_000 + "\n") * 3)
    async with connect() as client:
        assert (await read(client, "wide")).endswith(
            "characters)\n\n(Showing lines 1-1 of 4. Use offset=2 to continue.)"
        )
        assert (await read(client, "wide", offset=2)).endswith("2-3 of 4. Use offset=4 to continue.)")


async def test_a_compressed_file_is_read_but_not_written_over(server, connect):
    packed = gzip.compress("".join(f"{number}\n" for number in range(1, 50_001)).encode())
    file = server.put("/srv/app/log.GZ", packed)
    server.put("/srv/app/cut.gz", packed[:90_000])
    server.put("/srv/app/plain.gz", "not packed\n")
    async with connect() as client:
        assert await read(client, "log.GZ", offset=-1) == "50000: 50000\n\n(End of file - total 50000 lines)"
        assert "it is compressed" in await refusal(client, "remote_write", file_path="log.GZ", content="x")
        assert "unexpected end of file" in await read(client, "cut.gz", offset=-1)
        assert (await read(client, "plain.gz")).startswith("1: not packed")
    assert file.read_bytes() == packed


async def test_a_large_file_that_may_not_be_read(start_server, connect):
    start_server(unprivileged=True).register().put("/srv/app/log", "x\n" * 600_000).chmod(0)
    async with connect() as client:
        message = await refusal(client, "remote_read", file_path="log")
    assert message == 'cannot read "ssh://box/srv/app/log": permission denied'


def image(kind, size):
    Image.new("RGB", size, "red").save(file := io.BytesIO(), kind)
    return file.getvalue()


async def test_an_image_comes_as_an_image(server, connect):
    png = image("PNG", (30, 20))
    files = {
        "plot.PNG": png,
        "unnamed": png,
        "wide.bmp": image("BMP", (4000, 100)),
        "text.png": "a pointer\n",
    }
    for name, content in (files | {"cut.png": png[:50]}).items():
        server.put(f"/srv/app/{name}", content)
    async with connect() as client:
        plot, unnamed, wide, text = [await call(client, "remote_read", file_path=name) for name in files]
        assert "damaged" in await refusal(client, "remote_read", file_path="cut.png")

    for exact in (plot, unnamed):
        assert (exact.content[1].mime_type, base64.b64decode(exact.content[1].data)) == ("image/png", png)
        assert exact.structured_content is None
    assert text_of(wide) == "ssh://box/srv/app/wide.bmp is an image of 4000x100, shown at 2000x50 pixels."
    assert Image.open(io.BytesIO(base64.b64decode(wide.content[1].data))).size == (2000, 50)
    assert text_of(text).startswith("1: a pointer")


@pytest.mark.parametrize(
    ("encoding", "kept", "word"),
    [
        ("GBK", "中文\r\n".encode("gbk"), "汉字"),
        ("Shift-JIS", "ソ表\n".encode("shift-jis"), "能"),
        ("cp932", b"\x87\x90\xfa\x4a\n", "字"),  # each has another spelling, which an encoder would choose
        ("latin-1", b"caf\xe9\x85\n", "ÿ"),
        ("utf-16-le", "\ufeffé\r\n".encode("utf-16-le"), "字"),
    ],
)
async def test_an_edit_in_another_encoding_changes_no_other_byte(server, connect, encoding, kept, word):
    file = server.put("/srv/app/f", kept + "old".encode(encoding) + kept)
    edit = {"file_path": "f", "old_string": "old", "encoding": encoding}
    async with connect() as client:
        assert "`encoding`" in await refusal(client, "remote_read", file_path="f")
        assert kept.decode(encoding).strip("\ufeff\r\n") in await read(client, "f", encoding=encoding)
        if "utf" not in encoding:
            assert "has no character '😀'" in await refusal(client, "remote_edit", new_string="😀", **edit)
        await call(client, "remote_edit", new_string=word, **edit)
    assert file.read_bytes() == kept + word.encode(encoding) + kept


@pytest.mark.parametrize("hide", [[], ["rg"]], ids=["ripgrep", "finder"])
async def test_a_servers_encoding_holds_for_every_file_tool(start_server, hide):
    server = start_server(hide=hide).register()
    registry.update("box", encoding="gbk")
    server.put("/srv/app/large", "甲\n".encode("gbk") * 400_000 + "末".encode("gbk"))
    async with Client("box:/srv/app") as client:
        await client.files.write("new", "中文\n")
        assert (await client.changes.diff())[0].diff[-1] == "+中文"
        await client.files.write("other", "文\n", encoding="utf-8")
        assert (await client.files.view("large", -1)).lines == ["末"]
        assert (await client.search.grep("^中.$")).items == [("new", 1, "中文")]
        assert await client.files.read("other", encoding="utf-8") == "文\n"
        with pytest.raises(FileError, match="invalid GBK text"):
            await client.files.read("other")
    assert server.local("/srv/app/new").read_bytes() == "中文\n".encode("gbk")
