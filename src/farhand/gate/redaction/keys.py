"""Private keys.

A key is rarely printed bare. Its lines come behind file names, numbers and times, inside JSON, or without
their first and last. So lines are ignored here: a key is a row of long base64 words that lie close together,
and the row is known by a marker beside it, or else by what it decodes to.
"""

import re
from base64 import b64decode
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from farhand.gate.redaction.shapes import Span, is_public_key, is_random

Word = re.Match[str]

_MARKER = r"(?:BEGIN|END) [A-Z0-9][\w .]{1,40}+-*+|Private-Lines:|Private-MAC:|Public-Lines:"
_PRIVATE = r"PRIVATE KEY|SECRET KEY|Static key|OpenVPN tls-crypt|Private-"
_OPENING = ("BEGIN", "Private-Lines", "Public-Lines")
_WORD = r"[A-Za-z0-9+/]++={0,2}+"
_LONG_WORD = r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{16,}+={0,2}+"
_ESCAPE = r"\\++(?:[nrt]|(?P<digit>/|u002[BbFf]|u003[Dd])|)"

_FULL_LINE = 40
_OPENSSH_LINE = 70
_WIDEST_LINE = 100
_MOST_LINES_BETWEEN = 8
_MOST_CHARACTERS_BETWEEN = 2000

# PKCS #1, #8 and #12 and SEC 1 open with a version. Certificates and public keys do not.
_FIRST_BYTES = rb"""(?sx) openssh-key
  | \x30 (?:[\x20-\x7f]|\x81.|\x82..) \x02\x01[\x00\x01\x03] (?:\x02[\x41\x81\x82]|\x04[\x1c-\x42]|\x30)
"""
# `PRIVATE KEY-` in base64, at each of its three alignments, as in a kubeconfig or a Kubernetes secret.
_ENCODED_AGAIN = r"UFJJVkFURSBLRVkt|BSSVZBVEUgS0VZL|QUklWQVRFIEtFWS"
_AS_OPENSSL_PRINTS = r"""(?x) (?:priv|privateExponent|prime[12]|exponent[12]|coefficient):
    ((?>\s++[0-9a-f]{2}(?>:[0-9a-f]{2})*+:?(?!\S))++)
"""
_IN_A_WEB_KEY = r'"(?:d|p|q|dp|dq|qi|k)\\?": ?\\?"([\w-]{22,}+)'


def find(text: str) -> Iterator[Span]:
    for numbers in re.finditer(_AS_OPENSSL_PRINTS, text):
        yield from (line.span() for line in re.compile(r"\S+").finditer(text, *numbers.span(1)))
    if '"kty' in text:
        yield from (number.span(1) for number in re.finditer(_IN_A_WEB_KEY, text))
    text = re.sub(_ESCAPE, _unescaped, text)
    markers = [each for each in re.finditer(_MARKER, text) if each[0][-1] in "-:" or _is_private(each)]
    for before, after in pairwise([None, *markers, None]):
        yield from _between(text, before, after)


def _unescaped(escape: re.Match[str]) -> str:
    """Text of the same length: base64 for an escaped digit of base64, and otherwise blanks."""
    return ("/" if escape["digit"] else " ") * len(escape[0])


def _is_private(marker: Word | None) -> bool:
    return bool(marker and re.search(_PRIVATE, marker[0]))


def _between(text: str, before: Word | None, after: Word | None) -> Iterator[Span]:
    """The keys between two neighbouring markers, or between a marker and an end of the text."""
    start, end = before.end() if before else 0, after.start() if after else len(text)
    opening = before if before and before[0].startswith(_OPENING) else None
    closing = after if after and not after[0].startswith(_OPENING) else None
    opened, closed = _is_private(opening), _is_private(closing)
    # What stands before the opening marker, such as a container's id, is no key on the other lines either.
    prefix = _line_up_to(text, opening.start()) if opening else ""
    words = [
        word
        for word in re.compile(_LONG_WORD).finditer(text, start, end)
        if _may_be_a_line(word[0], in_a_key=opened and closed) and word[0] not in prefix
    ]
    for row in _rows(text, words):
        follows = opened and _is_near(text, start, row[0].start())
        precedes = closed and _is_near(text, row[-1].end(), end)
        is_inside = opened and closed and len(row[0][0]) >= _FULL_LINE
        if follows or precedes or is_inside or _decodes_to_a_key(row, unmarked=not (opening or closing)):
            short = _short_lines(text, row, start, end, closed=precedes)
            yield from map(_without_a_diff_mark, [*row, *short])
    if closed and not opened and not words:  # `tail` may leave only the last, short line
        for word in re.compile(_WORD).finditer(text, max(start, end - 3 * _WIDEST_LINE), end):
            if 8 <= len(word[0]) < _FULL_LINE and (_may_end_a_key(word[0]) or _is_the_first_line(word)):
                yield word.span()


def _line_up_to(text: str, position: int) -> str:
    return text[max(0, position - 3 * _WIDEST_LINE) : position].rpartition("\n")[2]


def _may_be_a_line(word: str, *, in_a_key: bool) -> bool:
    if not in_a_key and (is_public_key(word) or re.fullmatch(r"[0-9a-f]{40,}", word)):
        return False
    is_a_path = re.fullmatch(r"/*+(?>[A-Z]?[a-z]++\d*+/++){2,}+[a-z]*+|/++", word)
    return not is_a_path and (len(word) >= _FULL_LINE or is_random(word, 16) or _opens_a_key(word))


def _is_near(text: str, start: int, end: int) -> bool:
    return end - start <= _MOST_CHARACTERS_BETWEEN and text.count("\n", start, end) <= _MOST_LINES_BETWEEN


def _rows(text: str, words: list[Word]) -> list[list[Word]]:
    """A word too wide to be a line stands alone: it is all of whatever it encodes."""
    rows = [[word] for word in words[:1]]
    for last, word in pairwise(words):
        if max(len(last[0]), len(word[0])) <= _WIDEST_LINE and _is_near(text, last.end(), word.start()):
            rows[-1].append(word)
        else:
            rows.append([word])
    return rows


def _without_a_diff_mark(word: Word) -> Span:
    """The lines of a key are of even length."""
    return word.start() + (word[0][0] == "+" and len(word[0]) % 2), word.end()


def _decoded(digits: str) -> bytes:
    digits = digits.replace("=", "")
    return b64decode(digits[: len(digits) // 4 * 4])


def _opens_a_key(line: str) -> bool:
    return bool(re.match(_FIRST_BYTES, _decoded(line[:16])))


def _decodes_to_a_key(row: list[Word], *, unmarked: bool) -> bool:
    """`unmarked` says that no marker claims the row for a certificate or the like."""
    lines = [word.string[slice(*_without_a_diff_mark(word))] for word in row]
    if re.search(_ENCODED_AGAIN, "".join(lines)):
        return True
    if any(map(_opens_a_key, lines)):
        return True
    # Hardly anything but OpenSSH breaks base64 at its width.
    of_openssh = sum(len(line) == _OPENSSH_LINE and line[-1] != "=" for line in lines)
    of_pem = "".join(line for line in lines if len(line) == 64)
    return unmarked and (of_openssh >= max(2, len(lines) / 2) or _holds_primes(_decoded(of_pem)))


def _holds_primes(data: bytes) -> bool:
    """The middle of an RSA key: one long DER integer after another of its size. A public key has only one."""
    for integer in re.finditer(rb"\x02(?:\x81[\x80\x81\xc0\xc1]|\x82[\x01\x02][\x00\x01])", data):
        if data.startswith(integer[0][:-1], integer.end() + int.from_bytes(integer[0][2:])):
            return True
    return b"\x02\x03\x01\x00\x01\x02\x82" in data  # the usual public exponent, and then the private one


def _may_end_a_key(word: str) -> bool:
    is_padded = word.endswith("=") and len(word.lstrip("+")) % 2 == 0
    return not word.islower() and (is_padded or (is_random(word, 6) and not word.isupper()))


def _is_the_first_line(word: Word) -> bool:
    """Output that was cut to its tail may begin with the rest of a key's line."""
    return word.start() == 0 and word.string.startswith(("\r", "\n"), word.end())


def _short_lines(text: str, row: list[Word], start: int, end: int, *, closed: bool) -> Iterator[Word]:
    """The short lines of a key: its last, and those that a cut left at an end of the text.

    They are the words that do not recur from line to line, as prefixes do but for their numbers.
    """
    first, last = row[0].start(), row[-1].end()
    if not closed:
        end = min(end, last + _MOST_CHARACTERS_BETWEEN)
        next_line = re.compile(r".*+\s*+.*+").match(text, last, end)
        end = next_line.end() if next_line else last
    gaps = [
        (max(start, first - _MOST_CHARACTERS_BETWEEN), first),
        *((left.end(), right.start()) for left, right in pairwise(row)),
        (last, end),
    ]
    found = [
        (index, word, re.sub(r"\d+", "", word[0]))
        for index, gap in enumerate(gaps)
        for word in re.compile(_WORD).finditer(text, *gap)
    ]
    seen = Counter(letters for _, _, letters in found)
    for index, word, letters in found:
        if letters in ("", "+") or seen[letters] >= max(2, len(gaps) / 2):
            continue
        if index == 0:
            is_a_line = _is_the_first_line(word)
        else:
            is_last = (closed and index == len(row)) or word.end() == len(text)
            is_a_line = is_last or _may_end_a_key(word[0]) or len(word[0]) == len(row[0][0])
        if is_a_line:
            yield word
