"""What the harness's own tools give in a remote workspace, beyond what they give in a local one."""

import gzip

from farhand.servers import registry
from tests.support.model import bash, use
from tests.tools.test_results import BAR, LAST


def test_output_large_files_and_names(harness, server, mirror):
    server.put("/srv/app/log", b"".join(b"%d %s\n" % (number, b"." * 1000) for number in range(1, 70_001)))
    server.put("/srv/app/old.gz", gzip.compress(b"one\ntwo\n"))
    server.put("/srv/app/medium", "x\n" * 600_000 + "last\n")
    server.put("/srv/etc/x", f"{mirror}\n")

    results = harness.run(
        mirror,
        bash(BAR),
        bash("seq 100000"),
        use("read", file_path="log", offset=35_000, limit=1),
        use("read", file_path="log", offset=-1),
        use("read", file_path="old.gz", offset=2),
        use("write", file_path="old.gz", content="x"),
        use("read", file_path="medium", offset=-1),
        use("edit", file_path="medium", old_string="last", new_string="end"),
        use("read", file_path="log", offset=70_001),
        use("read", file_path="../etc/x"),
        use("read", file_path="ssh://box/srv/etc/absent"),
        use("glob", pattern="x", path="ssh://box/srv/etc"),
        use("working_directory"),
    )

    bar, long, middle, end, packed, over, _, edited, past, other, absent, found, cwd = (
        each.text for each in results
    )
    assert bar == LAST
    assert long.startswith("1\n2\n")
    assert "\n100000\n" in long
    assert middle.startswith(
        "<path>ssh://box/srv/app/log</path>\n<type>file</type>\n<content>\n35000: 35000 ."
    )
    assert "(Showing lines 35000-35000 of 70000. Use offset=35001 to continue.)" in middle
    assert "\n70000: 70000 ." in end
    assert "2: two\n\n(End of file - total 2 lines)" in packed
    assert "has not been read" in over
    assert edited == "The file ssh://box/srv/app/medium has been updated successfully."
    assert past == 'Error: cannot read "ssh://box/srv/app/log": offset 70001 is past its 70000 lines'
    assert other.startswith("<path>ssh://box/srv/etc/x</path>")
    assert f"1: {mirror}\n" in other, "what a file holds is left as it is"
    assert absent == 'Error: cannot read "ssh://box/srv/etc/absent": not found'
    assert (found, cwd) == ("ssh://box/srv/etc/x", "ssh://box/srv/app")


def test_a_servers_encoding_and_a_guess_that_is_wrong(harness, server, mirror):
    registry.update("box", encoding="gbk")
    file = server.put("/srv/app/a/f", "甲乙\n".encode("gbk"))
    server.put("/srv/app/b/f", "")
    server.put("/srv/outside/f", "")
    link = server.local("/srv/app/link")
    link.symlink_to("a")

    def after_pointing_to(target, step):
        return lambda _: (link.unlink(), link.symlink_to(target), step)[-1]

    read, _, printed, found, written, edited, outside = harness.run(
        mirror,
        use("read", file_path="link/f"),
        use("edit", file_path="link/f", old_string="乙", new_string="丙"),
        bash("cat a/f"),
        use("grep", pattern="丙"),
        after_pointing_to("b", use("write", file_path="link/new", content="1")),
        use("edit", file_path="b/new", old_string="1", new_string="2"),
        after_pointing_to("../outside", use("write", file_path="link/other", content="")),
    )

    assert "1: 甲乙" in read.text
    assert file.read_bytes() == "甲丙\n".encode("gbk")
    assert (printed.text, found.text) == ("甲丙\n", "Found 1 match\n\na/f\nLine 1: 甲丙")
    assert "<path>ssh://box/srv/app/b/new</path>" in written.text
    assert not edited.is_error
    assert "access denied" in outside.text
    assert [path.name for path in server.local("/srv/outside").iterdir()] == ["f"]
