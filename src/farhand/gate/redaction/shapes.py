"""What a piece of text looks like, whatever it is called."""

import re

Span = tuple[int, int]

HIDDEN = "[redacted]"

_PUBLIC_KEY = r"AAAA[BC]3NzaC1|AAAAE2VjZHNh|ssh-(?:rsa|ed25519|dss)|ecdsa-sha2-|MIIBIjANBg|pk_(?:live|test)_"
_STANDS_FOR_A_VALUE = r"""(?x)
    \$[({] | \$[A-Za-z_]+\d?\Z | \$[A-Z_][A-Z\d_]*\b | \$\d\Z | \$\w+(?:->|\[|\.)
  | [#%]?\{(?![A-Z\d-]+\}\w|noop\}) | <.*>\Z | <[%?<] | %\w+%\Z | %env\( | @\w+@\Z
  | (?:%(?:\(\w+\))?[sdrqv]\W?)+\Z | \[\w+\] | ---- | [\W_]*\Z | [xX]+\Z | (?:~|\.\.?)/ | [A-Za-z]:\\ | [a-z+]+://
"""


def is_random(text: str, at_least: int) -> bool:
    """Whether `text` has so many letters and digits, and does not mostly consist of words."""
    characters = len(re.sub(r"[^A-Za-z0-9]+", "", text))
    if characters < at_least or not re.search("[A-Za-z]", text):
        return False
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}", text)))
    return in_words < 0.6 * characters


def is_public_key(text: str) -> bool:
    return bool(re.match(_PUBLIC_KEY, text))


def is_placeholder(text: str) -> bool:
    """Whether `text` is a variable, a template, a mask or a path, which only stands for a secret."""
    is_a_path = re.match(r"/[a-z_.-]++(?:/|\Z)", text) and not is_random(text, 20)
    return bool(is_a_path or re.match(_STANDS_FOR_A_VALUE, text))
