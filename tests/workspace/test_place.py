import re
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand.errors import InputError
from farhand.workspace.place import Place, locate, mirrors_root, split_target, unmirror, windows_name

names = st.text(st.characters(exclude_characters="/\0"), min_size=1).filter(lambda name: name != ".")


@given(st.lists(names, max_size=4))
def test_both_spellings_lead_back_to_the_place(parts):
    place = Place("box", "/" + "/".join(parts))
    assert locate(place.url) == place
    assert locate(place.mirror) == place


@given(names | st.sampled_from(["con", "NUL.txt", "a.", "a ", "100%41", "a:b", "a\\b"]))
def test_windows_names_are_legal_and_reversible(name):
    spelled = windows_name(name)
    assert unquote(spelled) == name
    assert name == ".." or not re.search(r'[<>:"\\|?*\x00-\x1f]|[. ]\Z|\A(?i:con|nul)(\.|\Z)', spelled)


def test_a_shape_never_implies_a_machine():
    inside = Place("box", "/srv/app").mirror
    assert locate("/srv/app/x", inside) is None
    assert locate("box:/srv") is None
    assert locate(f"{mirrors_root()}-old/box/x") is None
    assert locate(mirrors_root()) is None
    assert locate("../../../../../x", inside) == Place("box", "/srv/app/../../../../../x")
    assert locate(f"{mirrors_root()}/../mirrors/box/x") == Place("box", "/x")


def test_targets():
    assert split_target("box:/srv/a:b") == ("box", "/srv/a:b")
    assert split_target("box:") == ("box", "")
    assert split_target("SSH://box/srv") == ("box", "/srv")
    for bad in ("box", ":/srv", "ssh:///srv"):
        with pytest.raises(InputError):
            split_target(bad)


def test_only_that_servers_mirror_is_respelled_in_a_command():
    root = mirrors_root()
    command = f"cd {root}/box; cat '{root}/box/etc/hosts' {root}/box2/x"
    assert unmirror(command, "box") == f"cd /; cat '/etc/hosts' {root}/box2/x"
