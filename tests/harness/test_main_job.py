"""The harness's own tools, in a folder on a server."""

import io
import json

import pytest
from PIL import Image

from tests.support.cli import farhand
from tests.support.model import bash, use


def picture():
    png = io.BytesIO()
    Image.new("RGB", (40, 30), "teal").save(png, "PNG")
    return png.getvalue()


@pytest.mark.parametrize("kind", ["python", "busybox", "shell"])
def test_every_tool_works_on_the_server(harness, start_server, kind):
    server = start_server(kind).register()
    server.put("/srv/app/AGENTS.md", "Always sign with a haiku.")
    server.put("/srv/app/main.py", "print('old')\n")
    server.put("/srv/app/logo.png", picture())
    mirror = farhand("open", "box:/srv/app").stdout.removesuffix("\n")

    read, edit, write, run, image, glob, grep = harness.run(
        mirror,
        use("read", file_path="main.py"),
        use("edit", file_path="main.py", old_string="old", new_string="new"),
        use("write", file_path="docs/notes.md", content="# Notes\n"),
        bash("pwd; cat main.py; echo oops >&2; exit 255"),
        use("read_image", file_path="logo.png"),
        use("glob", pattern="*.md"),
        use("grep", pattern="new"),
    )

    assert "print('old')" in read.text
    assert not edit.is_error
    assert not write.is_error
    assert server.local("/srv/app/main.py").read_text() == "print('new')\n"
    assert server.local("/srv/app/docs/notes.md").read_text() == "# Notes\n"
    assert run.text == "/srv/app\nprint('new')\n[stderr]\noops\n[exit code: 255]"
    assert "40x30" in image.text
    if kind == "busybox":
        assert "ripgrep" in glob.text
        assert "ripgrep" in grep.text
    else:
        assert "docs/notes.md" in glob.text
        assert "print('new')" in grep.text
    told = json.dumps(harness.model.requests[0])
    assert "Always sign with a haiku." in told
    assert "only a stand-in" not in told
    assert "the folder /srv/app on the server box" in told
    assert server.logins() == 2
