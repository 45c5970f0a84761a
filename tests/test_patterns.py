"""Before 3.11.5, Python's `(?:ab)*+` keeps what a failed last turn has read, and Debian 12 has 3.11.2.

There it would leave secrets unmasked and misread commands. `(?>ab)*+` means the same and is right everywhere.
"""

import ast
import re
from pathlib import Path
from re import _constants, _parser

import pytest

import farhand

POSSESSIVE = re.compile(r"(?<!\\)\)\s*(?:[*+?]|\{[\d,]+\})\+")
ALL_OR_NOTHING = {"ATOMIC_GROUP", "ANY", "IN", "LITERAL", "NOT_LITERAL"}


def strings(node):
    """A placeholder is read as a group."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(each.value if isinstance(each, ast.Constant) else "(?:xy)" for each in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
        yield node.value if isinstance(node.value, str) else node.value.decode("latin-1")
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings(child)


def misread(part):
    if isinstance(part, tuple) and part and part[0] is _constants.POSSESSIVE_REPEAT:
        repeated = part[1][2]
        if len(repeated) > 1 or repeated[0][0].name not in ALL_OR_NOTHING:
            return True
    return isinstance(part, tuple | list | _parser.SubPattern) and any(map(misread, part))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("(?:ab)*+", True), ("x|(?>a(b|cd)?+)++", True), ("(?>ab)*+", False), ("[ab]++(?:ab)*", False)],
)
def test_the_faulty_form_is_recognised(pattern, expected):
    assert misread(_parser.parse(pattern)) == expected


def test_a_group_that_is_repeated_possessively_is_atomic():
    faulty = [
        f"{file.name}: {text}"
        for file in Path(farhand.__file__).parent.rglob("*.py")
        for text in strings(ast.parse(file.read_bytes()))
        if POSSESSIVE.search(text) and misread(_parser.parse(text))
    ]
    assert faulty == []
