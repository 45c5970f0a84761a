import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand.output.live import Live
from farhand.output.redraws import REACH, Redraws, as_last_drawn


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("real\n\r 1%\r 50%\r100%\ndone\n", "real\n100%\ndone\n"),
        ("downloading 99%\rok\n", "ok\n"),
        ("1%\r2%\r", "2%"),
        ("1%\r2%\r  \rnext\n", "next\n"),
        ("a\r\nb\r\n\r\n  \n", "a\r\nb\r\n\r\n  \n"),
        ("\x1b[1;31merror\x1b[0m: \x1b[38:5:9mx\x1b[m\x1b(B", "error: x"),
        ("\x1b]8;;http://x\x1b\\link\x1b]8;;\x07 \x1b[?25l.", "link ."),
        ("wait |\b/\b-\bdone", "wait done"),
        ("N\bNA\bA _\bx", "NA x"),
        ("⠙\x1b[1G\x1b[0K⠹\x1b[1G\x1b[0Kadded 3 packages\n", "added 3 packages\n"),
        (
            "pull\na: 1\nb: 1\n\x1b[2A\x1b[2K\ra: 2\r\x1b[2B\x1b[1A\x1b[2K\rb: 2\r\x1b[1Bend",
            "pull\na: 2\nb: 2\nend",
        ),
        ("x\n1\n2\n\x1b[2F3\n4\n\x1b[2F5\n6\n", "x\n5\n6\n"),
        ("\rout 1\n\rin 1\x1b[A\rout 2\n\rin 2", "out 2\nin 2"),
        ("a\0b\tc", "a\0b\tc"),
    ],
)
def test_what_is_shown(printed, shown):
    assert as_last_drawn(printed) == shown


pieces = st.lists(
    st.sampled_from(
        ["a", "bc", " ", "é", "\n", "\r", "\b", "\x1b[31m", "\x1b[K", "\x1b[2A", "\x1b[B", "\x1b]0;t\x07"]
    ),
    max_size=30,
)


@given(pieces, st.integers(1, 5))
def test_it_does_not_matter_how_the_output_arrives(pieces, size):
    text, redraws, taken = "".join(pieces), Redraws(), ""
    for start in range(0, len(text), size):
        redraws.add(text[start : start + size])
        taken += redraws.take_above(REACH)
    assert (taken + redraws.take_all()).replace("\r", "").split() == as_last_drawn(text).replace(
        "\r", ""
    ).split()
    assert "\x1b" not in as_last_drawn(text)


@given(st.lists(st.sampled_from(["a", " ", "\t", "é", "\n", "\r\n", "x\n" * 70])).map("".join))
def test_plain_text_is_untouched(text):
    assert as_last_drawn(text) == text


def test_a_line_that_never_ends_is_not_held():
    redraws = Redraws()
    redraws.add("x" * 1_000_000)
    assert len(redraws.take_above(REACH)) == 1_000_000


async def test_a_live_reader_gets_lines_at_once_and_a_bar_now_and_then():
    shown, was_shown = [], asyncio.Event()
    live = Live("gbk", lambda text: shown.append(text) or was_shown.set())
    live.add("行\n".encode("gbk") + b"".join(b"\r%d%%" % number for number in range(51)))
    assert shown == ["行\n"]
    was_shown.clear()
    await was_shown.wait()
    live.add(b"\r99%\r100%\nName? ")
    live.finish()
    assert "".join(shown) == "行\n50%\n100%\nName? "
