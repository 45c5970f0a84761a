"""The person at the page, as the audit log names them."""

from typing import ClassVar

from farhand.gate.caller import Caller


class _Person(Caller):
    door: ClassVar[str] = "page"


PERSON = _Person()
