"""Why a parser refused a line that looks right, as after copying it from a web page or a chat."""

import re

_TYPOS = {
    r"\r(?!\n|\Z)": "Its lines end in a lone carriage return. Save it with LF or CRLF line ends.",
    r"^```": "Delete the ``` lines around the text.",
    "\u00a0": "Replace the no-break space with an ordinary one.",
    "[\u2018\u2019\u201c\u201d]": "Replace the curly quotes with straight ones.",
    r"^\s*//": "A comment cannot start with //.",
}
IN_TOML = _TYPOS | {
    r'"[^"]*\\': "Put a value that holds a backslash, such as a Windows path, in single quotes."
}
IN_YAML = _TYPOS | {r"^ *\t": "Indent with spaces, not tabs."}
IN_JSON = _TYPOS


def cause(text: str, line_number: int, typos: dict[str, str]) -> str:
    """A sentence about that line, with a space before it, or nothing. It never quotes the line."""
    line = "".join(text.split("\n")[line_number - 1 : line_number])
    return next((f" {advice}" for pattern, advice in typos.items() if re.search(pattern, line)), "")
