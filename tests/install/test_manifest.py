"""Editing a profile's package.json without disturbing what a person wrote."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farhand.harness.install import manifest
from tests.install.homes import manifest_text

_AWKWARD = st.text('ab"\\{}[]:, é\n', max_size=6)
_VALUES = st.recursive(
    st.none() | st.integers() | _AWKWARD | st.just("dsh-farhand"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_AWKWARD, inner, max_size=2),
    max_leaves=4,
)


@st.composite
def manifests(draw):
    members = {
        **draw(st.dictionaries(_AWKWARD, _VALUES, max_size=2)),
        "dependencies": draw(st.dictionaries(_AWKWARD, _AWKWARD, max_size=2)),
        "dsh": {"profile": {"bundles": draw(st.lists(_AWKWARD, max_size=2))}},
    }
    text = json.dumps(
        dict(draw(st.permutations(list(members.items())))),
        indent=draw(st.sampled_from([None, 2, "\t"])),
        separators=draw(st.sampled_from([None, (",", ":"), (" ,", " : ")])),
        ensure_ascii=draw(st.booleans()),
    )
    return f"\n{text}\n\n".replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@settings(max_examples=100)
@given(manifests())
def test_only_our_two_entries_come_and_go(text):
    expected = json.loads(text)
    expected["dsh"]["profile"]["bundles"].append("dsh-farhand")
    expected["dependencies"]["dsh-farhand"] = "file:node_modules/dsh-farhand"

    edited = manifest.with_plugin(text)

    assert json.loads(edited) == expected
    assert manifest.with_plugin(edited) == edited
    assert manifest.without_plugin(edited) == text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_new_lines_are_laid_out_like_the_others(newline):
    edited = manifest.with_plugin(manifest_text().replace("\n", newline))

    assert edited == (json.dumps(json.loads(edited), indent=4) + "\n").replace("\n", newline)


def test_a_manifest_without_dependencies_gets_them():
    edited = manifest.with_plugin('{"dsh": {"profile": {"bundles": []}}}')

    assert list(json.loads(edited)["dependencies"]) == ["dsh-farhand"]


def test_entries_made_by_hand_are_taken_over():
    text = (
        '{"dependencies": {"dsh-farhand": "^0.0.1", "a": "1"},'
        ' "dsh": {"profile": {"bundles": ["dsh-farhand", "a", "dsh-farhand"]}}}'
    )

    assert "^0.0.1" not in manifest.with_plugin(text)
    assert (
        manifest.without_plugin(text)
        == '{"dependencies": {"a": "1"}, "dsh": {"profile": {"bundles": ["a"]}}}'
    )
