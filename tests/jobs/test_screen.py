"""A terminal's output as text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand.jobs import screen


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("\x1b[1;32mok\x1b[m\r\n(Pdb) ", "ok\n(Pdb) "),
        ("10%\r50%\r100%\r\n", "100%\n"),
        ("lx\b\x1b[Ks\r\n", "ls\n"),
        ("\x1b]0;a title\x07$ ", "$ "),
        ("before\r\n\x1b[?1049hdrawn\x1b[?1049lafter", "before\nafter"),
        ("\x1b[K$ ", "$ "),
        ("drawn\x1b[?1049lafter", "after"),
    ],
)
def test_lines(output, expected):
    assert screen.as_lines(output) == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("old\x1b[2J\x1b[2;3H漢x", "\n  漢x"),
        ("\x1b[>4;2m\x1b[?4m\x1bP+q436f\x1b\\-\x1b[3b", "----"),
        ("a\r\nb\r\nc\x1b[2S", "c"),
        ("a\x1b[T", "\na"),
        ("\x1b]5379;2;3\x07\x1b[2Jabcdefg", "def\ng"),
    ],
)
def test_screens(output, expected):
    assert screen.as_screen(output) == expected


def test_what_counts_as_a_screen():
    assert screen.is_full_screen("\x1b[?1049h", "a")
    assert screen.is_full_screen("", "\x1b[Htop")
    assert not screen.is_full_screen("\x1b[Htop", "$ ls")
    assert not screen.is_full_screen("\x1b[?1049h", "\x1b[H\x1b[?1049l$ ")
    assert not screen.is_full_screen("", "\x1b[H\x1b[2J" + "a long build\r\n" * 100)


SEQUENCES = st.from_regex(r"\x1b\[[?>]?[0-9;]{0,12}[@-~]", fullmatch=True)


@given(
    st.lists(SEQUENCES | st.text(max_size=5) | st.text("\x1b[]\r\n\b\t\x9b78DM漢\u0301", max_size=5)).map(
        "".join
    )
)
def test_any_output_gives_text_that_cannot_act_on_a_terminal(output):
    for text in (screen.as_lines(output), screen.as_screen(output)):
        assert not {"\x1b", "\x9b", "\r", "\b", "\x07"} & set(text)
