"""The finder matches the lines that ripgrep matches, or says that it cannot."""

import codecs
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farhand.workspace.finder import lines
from farhand.workspace.finder.failures import NEEDS_RIPGREP
from tests.search.comparing import agreed, by_finder, by_python38, grep, make_files

pytestmark = pytest.mark.linux

TEXTS = {
    "code": "def main(a, b):\n\treturn a[0] + b.c  # TODO: x-y\n\n  \nclass Abc_1 {}\naab\nABBA\na/b\\c\n^$",
    "crlf": "a\r\nab \r\n\r\n",
    "accents": "café\nÉCOLE\nß ſ \u212a\n日本語 ٣\n\xa0\n\x1c\n\x85\n\u2028\n😀\n",
    "marks": "cafe\u0301\na\u0301b\nx²\n½\nहिन्दी\na\u203fb\nⒶ\n\u200d\n",
    "turkish": "İ\nı\nI\ni\naıb\n",
    "latin1": b"caf\xe9\na\xffb\n\xff\nab\n",
    "empty": "",
    "blank": "\n",
}
ORDINARY = r"""def \w+\(
(?i)todo|fixme
^\s*$
\bcaf\w\b
^\w+$
^\W$
(?i)^i$
^.$
b$
(?i)^[^a-z]$
(?i)école
[[:upper:]]{2,}
(?P<name>a)\[\d\]
\<b
a.b
^\S$"""
ATOMS = [
    *"abcABi1 _-,:#é日k.^$]}",
    *(rf"\{letter}" for letter in r"wWdDsSbB<>tr.\([{/-"),
    *(r"\x61", r"\u00e9", r"\x{1F600}", "(?i)", "(?-i)", "(?s)"),
]
MEMBERS = [*"abI_é^-.", "a-c", "A-Z", r"\x00-\x7f", r"\n", r"\]", "[:alpha:]", "[:punct:]", "[:space:]"]
MEMBERS += [rf"\{letter}" for letter in "wWdDsS"]


def joined(parts, most, separator=""):
    return st.lists(parts, min_size=1, max_size=most).map(separator.join)


classes = st.builds("[{}{}]".format, st.sampled_from(["", "^"]), joined(st.sampled_from(MEMBERS), 3))
repeats = st.sampled_from(["", "", "", "*", "+", "?", "+?", "{2}", "{1,}", "{0,2}"])
patterns = st.recursive(
    joined(st.builds(str.__add__, st.sampled_from(ATOMS) | classes, repeats), 3),
    lambda inner: (
        joined(inner, 2)
        | joined(inner, 2, "|")
        | st.builds("({}{}){}".format, st.sampled_from(["", "?:", "?i:"]), inner, st.sampled_from(["", "?"]))
    ),
    max_leaves=3,
)
noise = joined(st.sampled_from([*r"ab1()[]{}|*+?^$\.-,:&~iwd<P "]), 6)


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    return make_files(tmp_path_factory.mktemp("texts"), TEXTS)


def test_any_pattern_gets_ripgreps_answer_or_none(texts):
    codes = Counter()

    @settings(max_examples=200)
    @given(pattern=patterns | noise)
    def compare(pattern):
        code, _, stderr = by_finder(texts, grep(pattern))
        # ripgrep puts a group around the pattern, and so accepts `a)(b` by accident.
        if code != NEEDS_RIPGREP and "unopened group" not in stderr:
            agreed(texts, grep(pattern))
        codes[code] += 1

    compare()

    assert codes[NEEDS_RIPGREP] < codes.total() / 5, "declining them all must not pass"
    assert codes.keys() >= {0, 1, 2}


def test_ordinary_patterns_are_answered_on_python_38_too(texts):
    searches = [grep(pattern) for pattern in ORDINARY.splitlines()]
    answers = [agreed(texts, arguments) for arguments in searches]
    assert {code for code, _ in answers} == {0}
    assert by_python38(texts, searches) == answers


@pytest.mark.parametrize("pattern", ["main(", "a)", "[a", "*a", "a{", "a{2,1}", r"(a)\1", "(?<=a)b", r"\e"])
def test_an_invalid_pattern_is_rejected_in_the_words_that_the_harness_knows(texts, pattern):
    assert agreed(texts, grep(pattern)) == (2, [])
    assert "regex parse error" in by_finder(texts, grep(pattern))[2]


@pytest.mark.parametrize(
    "pattern", [r"\p{Greek}", "[a-z&&[^b]]", "(?x) a", "(?-u)a", r"\b{start}a", "(" * 999]
)
def test_what_cannot_be_promised_is_not_answered(texts, pattern):
    assert by_finder(texts, grep(pattern))[:2] == (NEEDS_RIPGREP, [])


def test_endless_backtracking_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "_PATIENCE", 0.05)
    assert by_finder(make_files(tmp_path, {"a": "a" * 99}), grep(r"(a+)+\d"))[0] == NEEDS_RIPGREP


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + b"hit\r\nhit\xff\nhit",
        codecs.BOM_UTF16_LE + "hit é\r\nno\nhit".encode("utf-16-le"),
        codecs.BOM_UTF16_BE + "no\nhit 😀\n".encode("utf-16-be"),
        codecs.BOM_UTF8 + b"no\0hit\n",
        b"hit\n\0hit\nhit\n",
        b"hit, and then some\n" * 9000 + b"\0\nhit\n",
        b"no\n" * 50_000 + b"hit" + b"x" * 300_000 + b"\nhit",
    ],
    ids=["bom", "utf-16-le", "utf-16-be", "binary with a bom", "binary", "binary late", "long line"],
)
def test_encodings_and_binary_files(tmp_path, content):
    make_files(tmp_path, {"file": content})
    for pattern in ("^hit", "(?i)^HIT"):
        agreed(tmp_path, grep(pattern))
        assert agreed(tmp_path, grep(pattern, "file"))[0] == 0
