"""What is typed, and what a server sends, as names."""

import io
import ntpath
import os
import subprocess
import tarfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand import limits
from farhand.errors import CopyError
from farhand.transfer import archive, ends, local_stage
from farhand.transfer.ends import End, Side
from farhand.transfer.members import CHUNK, Member, confined
from farhand.workspace.place import Place
from tests.transfer.trees import make, texts

FOLDER, FILE, SYMLINK, HARDLINK = tarfile.DIRTYPE, tarfile.REGTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE


def tar_of(*entries):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, kind, *link in entries:
            info = tarfile.TarInfo(name)
            info.type, info.linkname, info.mode = kind, "".join(link), 0o755
            tar.addfile(info)
    return packed.getvalue()


def accepted(packed, root="."):
    return confined(archive.decode(io.BytesIO(packed), root), is_folder=root == ".", sender="box")


@pytest.mark.parametrize(
    "entries",
    [
        [("../x", FILE)],
        [("/x", FILE)],
        [(".//x", FILE)],
        [("./a", FOLDER), ("./a/../../x", FILE)],
        [("./a", SYMLINK, ".."), ("./a/x", FILE)],
        [("./a", SYMLINK, "../x"), ("./a", FILE)],
        [("./a", FOLDER), ("./a", SYMLINK, "..")],
        [("./a", HARDLINK, "../x")],
        [("./a", SYMLINK, ".."), ("./b", HARDLINK, "./a/x")],
        [(".", SYMLINK, "..")],
    ],
)
def test_a_name_that_leads_out_is_refused(entries):
    with pytest.raises(CopyError, match="no part of what was asked for"):
        list(accepted(tar_of((".", FOLDER), *entries)))


@pytest.mark.parametrize(
    "entries",
    [[("./other", FILE)], [("./f", FILE), ("./g", FILE)], [("./f", SYMLINK, "x")], [("./f", FOLDER)]],
)
def test_one_file_was_asked_for_and_only_it_is_taken(entries):
    with pytest.raises(CopyError, match="no part of what was asked for"):
        list(accepted(tar_of(*entries), "f"))


@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(["a", "b", "..", ".", ""]), min_size=1, max_size=3).map("/".join),
            st.sampled_from([FOLDER, FILE, SYMLINK, HARDLINK]),
            st.sampled_from(["a", "a/b", "..", "../..", "../../../a"]),
        ),
        max_size=5,
    )
)
def test_whatever_is_accepted_lies_in_a_real_folder_of_the_copy(entries):
    kinds = {}
    with suppress(CopyError):
        for member in accepted(tar_of((".", FOLDER), *entries)):
            for name in filter(None, [member.name, member.link * (member.kind == "hardlink")]):
                assert not {"", ".", ".."} & set(name.split("/"))
                assert kinds[os.path.dirname(name)] == "folder"
                assert kinds.get(name) not in ("folder", "symlink")
            kinds[member.name] = member.kind
    assert kinds[""] == "folder"


@given(st.text(st.characters(exclude_characters="/\0", codec="utf-8"), min_size=3), st.binary(), st.data())
def test_a_file_survives_the_archive_and_a_cut_is_noticed(name, content, data):
    member = Member("", "file", 0o640, 1234, len(content), content=[content])
    packed = b"".join(archive.encode(member, f"./{name}", ""))

    def unpacked(stream):
        return [each._replace(content=[b"".join(each.content)]) for each in accepted(stream, name)]

    assert unpacked(packed + archive.END) == [member]
    with pytest.raises(archive.BrokenArchiveError):
        unpacked(packed[: data.draw(st.integers(0, len(packed)))])


@pytest.mark.linux
@pytest.mark.parametrize(
    "options", ["--format=gnu", "--format=pax", "--format=ustar", "--format=pax -S", "-S"]
)
def test_each_dialect_of_tar_is_read(tmp_path, options):
    files = {"plain": b"x" * 513, f"{'d' * 90}/{'n' * 90}": b"long", "holes": b"start"}
    with (make(tmp_path, files) / "holes").open("r+b") as file:
        file.seek(2 * CHUNK)
        file.write(b"end")
    files["holes"] = (tmp_path / "holes").read_bytes()
    packed = subprocess.check_output(["tar", *options.split(), "-cf-", "./"], cwd=tmp_path)

    assert {each.name: b"".join(each.content) for each in accepted(packed) if each.kind == "file"} == files
    with pytest.raises(archive.BrokenArchiveError):
        list(accepted(packed.replace(b"./plain", b"./plaim")))


@pytest.mark.parametrize("length", [2_000_000, limits.TAR_HEADER_BYTES])
def test_a_header_cannot_claim_all_our_memory(length):
    with pytest.raises(archive.BrokenArchiveError):
        list(accepted(tar_of((".", FOLDER), ("n" * length, FILE))))


def test_nor_can_a_chain_of_headers():
    named = tarfile.TarInfo("n" * (limits.TAR_HEADER_BYTES // 32)).tobuf(tarfile.GNU_FORMAT)
    long_name, header = named[: -tarfile.BLOCKSIZE], named[-tarfile.BLOCKSIZE :]

    assert len(list(archive.decode(io.BytesIO(long_name * 31 + header + archive.END), "."))) == 1
    with pytest.raises(archive.BrokenArchiveError):
        list(archive.decode(io.BytesIO(long_name * 32 + header + archive.END), "."))


@pytest.mark.linux
def test_a_destination_that_became_a_link_is_not_written(tmp_path):
    make(tmp_path, {"elsewhere/kept": "old"})
    (tmp_path / "approved").symlink_to("elsewhere")
    path = str(tmp_path / "approved" / "kept")
    end = End(None, path, path, None)
    with pytest.raises(CopyError, match="has become a link"), local_stage.staging(end):
        pass
    assert texts(tmp_path / "elsewhere") == {"kept": "old"}


@pytest.mark.linux
def test_sides(isolated):
    mirror = Place("box", "/srv/app").mirror
    for text, cwd, side in [
        ("box:/srv/x", "/w", Side("box", "/srv/x", "x", False)),
        ("box:a:b/", "/w", Side("box", "a:b/", "a:b", True)),
        ("tag:web:/srv/a:b", "/w", Side("tag:web", "/srv/a:b", "a:b", False)),
        ("a,tag:b,c:x", "/w", Side("a,tag:b,c", "x", "x", False)),
        ("a,root@b:x", "/w", Side("a,root@b", "x", "x", False)),
        ("box:", "/w", Side("box", "", "", True)),
        ("box:~", "/w", Side("box", "~", "", True)),
        ("box:..", "/w", Side("box", "..", "", True)),
        ("SSH://box/srv/x/.", "/w", Side("box", "/srv/x", "", True)),
        (f"{mirror}/x", "/w", Side("box", "/srv/app/x", "x", False)),
        ("x", mirror, Side("box", "/srv/app/x", "x", False)),
        (".", mirror, Side("box", "/srv/app", "", True)),
        ("/srv/x", mirror, Side(None, "/srv/x", "x", False)),
        ("./a:b", "/w", Side(None, "/w/./a:b", "a:b", False)),
        ("~/x", mirror, Side(None, f"{isolated}/home/x", "x", False)),
    ]:
        assert ends.parse(text, cwd) == side


def test_a_drive_letter_is_local_on_windows(monkeypatch):
    monkeypatch.setattr(os.path, "splitdrive", ntpath.splitdrive)
    assert [ends.parse(text, "/w").alias for text in ("C:\\x", "c:/x", "cd:/x")] == [None, None, "cd"]
