"""`farhand cp`, with the habits of `cp` and `scp`."""

import hashlib
import json

from tests.jobs.doors import at_a_terminal
from tests.support.cli import farhand
from tests.transfer.trees import make, texts


def test_only_a_terminal_gets_a_progress_bar(server, tmp_path):
    make(tmp_path, {"[b]file": bytes(5000)})
    plain = farhand("cp", "[b]file", "box:", cwd=tmp_path)
    assert (
        plain.stdout
        == f"Copied {tmp_path}/[b]file to box:/srv/home/[b]file: 1 file, 5,000 bytes, verified.\n"
    )
    assert plain.stderr == ""

    with at_a_terminal("cp", "box:[b]file", "back", cwd=tmp_path) as (copy, shown_until):
        assert b"[b]file" in shown_until(b"5.0/5.0 kB")
        shown_until(b"verified.")
        assert copy.wait() == 0


def test_several_sources_go_into_a_folder_and_a_missing_one_stops_no_other(server, tmp_path):
    make(tmp_path, {"a": "a", "folder/a": "inner"})
    for arguments, message in [
        (["a", "folder", "box:new"], "need an existing folder"),
        (["a", "folder/a", "box:"], "2 of the sources are called 'a'"),
    ]:
        assert message in farhand("cp", *arguments, cwd=tmp_path, expect=1).stderr
    assert texts(server.home) == {}

    ran = farhand("cp", "-rp", "a", "missing", "folder/", "box:", "--json", cwd=tmp_path, expect=1)

    assert texts(server.home) == texts(tmp_path)
    assert ran.stderr == f"farhand: There is no {tmp_path}/missing.\n"
    first, second = json.loads(ran.stdout)
    assert (first["sha256"], first["bytes"]) == (hashlib.sha256(b"a").hexdigest(), 1)
    assert (second["destination"], second["files"]) == ("box:/srv/home/folder", 1)
