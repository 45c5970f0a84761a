import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from farhand.errors import FileError
from farhand.workspace.edits import Edit, normalised


def edit(text, old, new, replace_all=False):
    return Edit(old, new, replace_all).apply(text, "f")


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("a\r\nb\nc\r\n", "b", "B", "a\r\nB\nc\r\n"),
        ("a\r\nb\nc\r\n", "a\nb\nc", "a\nB\nc", "a\r\nB\nc\r\n"),
        ("a\r\nb\r\n", "a", "a\nadded", "a\r\nadded\r\nb\r\n"),
        ("a\r\nlast", "last", "last\nmore", "a\r\nlast\r\nmore"),
        ("a\nb\r\nc\nd", "a\nb\nc\nd", "a\nc\nd", "a\nc\nd"),
        ("a\r\nb\r\n", "\nb", "", "a\r\n"),
        ("a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"),
        ("1.5 and 125", "1.5", r"\1 $&", r"\1 $& and 125"),
    ],
)
def test_only_the_bytes_asked_for_change(text, old, new, expected):
    assert edit(text, old, new) == expected


@pytest.mark.parametrize(("old", "code"), [("", "NOT_FOUND"), ("x", "NOT_FOUND"), ("a", "AMBIGUOUS")])
def test_an_edit_needs_exactly_one_match(old, code):
    with pytest.raises(FileError) as raised:
        edit("a a", old, "b")
    assert code in raised.value.code


lines = st.lists(st.sampled_from(["a", "b", ".", "\n", "\r\n"]), max_size=12).map("".join)


@given(lines, lines, lines, lines)
def test_it_is_a_plain_replacement_but_for_line_endings(before, old, after, new):
    assume(old)
    text = before + old + after
    expected = normalised(text).replace(normalised(old), normalised(new))
    assert normalised(edit(text, old, new, replace_all=True)) == expected
    assert edit(text, old, old, replace_all=True) == text
