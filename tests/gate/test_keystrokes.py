"""What the gate makes of keys."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand.gate import keystrokes


def risk(*sent, program="bash"):
    pieces = []
    for text in sent:
        pieces = [*keystrokes.left_pending(pieces), keystrokes.as_keys(text)]
    return keystrokes.risk_of(pieces, program)


@pytest.mark.parametrize(
    "sent",
    [
        ["ls\nrm -rf /srv\n"],
        ["rm \\\n", "-rf /srv\n"],
        ["q", "rm -rf /srv\r\n"],
        ["rx\x7fm -rf /srv\n"],
        ["echo \x15rm -rf /srv\n"],
        ["echo \x17rm -rf /srv\n"],
        ["echo '\x03", "rm -rf /srv\n"],
        ["\x1b[200~rm -rf /srv\x1b[201~\n"],
        ["rm -rf /srv", "\x0f"],
        ["r\x05m -\x04", "rf /srv\n"],
        ["q", *"cd /srv/some/long/path/to/the/app && rm -rf data and more and more\n"],
    ],
)
def test_a_high_risk_is_found_however_it_is_typed(sent):
    assert risk(*sent).risk == "recursive-delete"


@pytest.mark.parametrize(
    "text",
    ["y\n", "n\n", "p total['a']\n", "def f(x):\n", "print('(')\n", "\x1b:wq\n", "\x04", "rm -rf /srv\x03"],
)
def test_ordinary_typing_is_no_high_risk(text):
    assert risk(text) is None
    assert risk(text, program="python3") is None


def test_a_line_is_also_read_as_the_input_of_its_program():
    assert risk("DROP TABLE ", "users;\n", program="psql").risk == "data-loss"
    assert risk("SELECT 1;\n", program="psql") is None


@given(st.lists(st.integers(1, 12), max_size=6, unique=True))
def test_no_way_of_cutting_a_line_hides_it(cuts):
    line, cuts = "rm -rf /srv/x\n", [0, *sorted(cuts)]
    assert risk(*(line[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)))
