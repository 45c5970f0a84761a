"""The characters on which Python's regular expressions and ripgrep's disagree."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

TURKISH_I = "\u0130\u0131"
"""Python takes these for cases of `i`, and ripgrep does not."""

_PYTHON_WORD = re.compile(r"\w")
_WORD_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")
_OTHER_WORD = re.compile(
    "[\u200c\u200d\u24b6-\u24e9\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189]"
)
_NOT_ASCII = re.compile("[^\0-\x7f]+")


class Alphabet(NamedTuple):
    """How to spell the classes for some text, between brackets. Python's own spellings suit most text."""

    word: str = r"\w"
    not_word: str = r"\W"
    has_turkish_i: bool = False


@lru_cache(maxsize=None)
def _is_word(char: str) -> bool:
    return unicodedata.category(char).startswith(_WORD_CATEGORIES) or bool(_OTHER_WORD.match(char))


def alphabet_of(text: str) -> Alphabet:
    """Where `text` has an accent that combines, say, the classes list the characters that it holds."""
    chars = set() if text.isascii() else set("".join(_NOT_ASCII.findall(text)))
    has_turkish_i = not chars.isdisjoint(TURKISH_I)
    if all(_is_word(char) == bool(_PYTHON_WORD.match(char)) for char in chars):
        return Alphabet(has_turkish_i=has_turkish_i)
    words = set(filter(_is_word, chars))
    return Alphabet(
        "0-9A-Z_a-z" + "".join(sorted(words)),
        r"\x00-/:-@\[-\^`{-\x7f" + "".join(sorted(chars - words)),
        has_turkish_i,
    )
