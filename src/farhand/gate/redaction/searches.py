"""Lines that a search, such as `grep -r`, came across in a credential file and printed behind its name."""

import re
from collections.abc import Iterator
from functools import cache

from farhand.gate.credentials import is_credential
from farhand.gate.redaction.shapes import Span, is_placeholder, is_public_key, is_random
from farhand.gate.wildcards import literal

_FOUND = r"(?m)^(?P<path>(?=[^\s:]{0,300}?[/.])[\w./~@+#-]{1,300}+):(?>\d++:)?+(?P<line>[^\s#][^\r\n]*+)"
_SETTING = r"""(?:export )?[\w.-]++(?:[ ]?=[ ]?|:?[ ])(?!=|\Z)["']?(?P<value>[^\s"']*+)"""
_HOLDS_NO_KEY = r"(?<!key)\.pem\Z|\.(?:py|js|ts|go|rs|rb|java|c|h|md)\Z"


def find(text: str) -> Iterator[Span]:
    @cache
    def is_secret(path: str) -> bool:
        return not re.search(_HOLDS_NO_KEY, path) and is_credential("/" + literal(path))

    for found in re.finditer(_FOUND, text):
        if not is_secret(found["path"]):
            continue
        if setting := re.compile(_SETTING).match(text, *found.span("line")):
            value = setting["value"]
            if is_random(value, 10) and not (is_placeholder(value) or is_public_key(value)):
                yield setting.span("value")
        elif re.fullmatch(r"(?!\d{1,6}\Z)[\w+/*]\S*(?<!:)", found["line"]) and not re.fullmatch(
            r"[A-Z_]+=", found["line"]
        ):
            yield found.span("line")
