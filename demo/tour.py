"""What the scripted tour does and says.

Each part is one turn. It yields a tool call, is sent the real result, and returns its closing words. Those
claim only what the results showed: the person may reject a call, or have changed a file.
"""

import re
from collections.abc import Callable, Generator
from dataclasses import dataclass

from demo.model import ToolResult, Use, use
from farhand.servers.confinement import Confinement

Part = Generator[Use, ToolResult, str]

_ORDERS, _WRONG_PRICE = "data/orders.csv", "8.90"
_SETTINGS = "../etc/nightly.conf"
_SERVE = "python3 -u -m http.server 0 --bind 127.0.0.1 --directory site"
_REJECTED = re.compile("declined|rejected")


class NotDoneError(Exception):
    """Its message ends the part."""


def _must(call: Use) -> Generator[Use, ToolResult, str]:
    """Gives the text of a call that the rest of its part depends on."""
    result = yield call
    if result.is_error and _REJECTED.search(result.text):
        raise NotDoneError("You said no, so it was not done. An agent is told the same, and must leave it.")
    if result.is_error:
        raise NotDoneError(
            f"That call failed, and a script cannot work round it:\n\n~~~~\n{result.text}\n~~~~"
        )
    return result.text


def _found(pattern: str, text: str) -> str:
    if not (found := re.search(pattern, text)):
        raise NotDoneError(f"The script did not expect this result, so it stops here:\n\n~~~~\n{text}\n~~~~")
    return found[1]


def _run_the_tests() -> Generator[Use, ToolResult, str]:
    output = yield from _must(use("bash", description="Run the tests", command="sh test.sh"))
    return "pass" if "ok: Takings" in output else "fail"


@dataclass(frozen=True)
class Tour:
    sandbox: Confinement
    """As the practice server enforces it."""

    @property
    def parts(self) -> list[tuple[str, Callable[[], Part]]]:
        return [
            ("a read", self.read),
            ("the tests", self.test),
            ("an edit", self.fix),
            ("an edit beyond the workspace", self.edit_beyond),
            ("undo", self.undo),
            ("a job and its port", self.serve),
        ]

    def read(self) -> Part:
        command = "tail -n 1 logs/report.txt && grep -n '[.]' data/orders.csv"
        output = yield from _must(use("bash", description="See why the report fails", command=command))
        is_wrong = f",{_WRONG_PRICE}" in output
        cause = f": one price is `{_WRONG_PRICE}`, where cents are expected" * is_wrong
        return (
            f"The nightly report failed{cause}. That command ran over ssh **without a question**, because "
            "Farhand proved that it only reads."
        )

    def test(self) -> Part:
        outcome = yield from _run_the_tests()
        if not self.sandbox.holds:
            return (
                f"The tests {outcome}. **The sandbox cannot be enforced on this machine**: "
                f"{self.sandbox.why_it_does_not_hold}. So you were asked first. On a server with Linux 6.2 "
                "or newer, such a command runs unasked, and can write only in the workspace, the temp "
                "folders and the caches."
            )
        beyond = use("bash", description="Try to write beyond the workspace", command="touch ../etc/beyond")
        _found(r"(exit code: 1)", (yield from _must(beyond)))
        gaps = f" Here the sandbox is {self.sandbox.summary}." * bool(self.sandbox.gaps)
        return (
            f"The tests {outcome}. A script could do anything, so they ran **confined**, and again needed no "
            f"question. I then tried to write beyond the workspace, and the kernel denied it.{gaps}"
        )

    def fix(self) -> Part:
        if _WRONG_PRICE not in (yield from _must(use("read", file_path=_ORDERS))):
            return "The price has been corrected already, so there is nothing to edit."
        yield from _must(use("edit", file_path=_ORDERS, old_string=_WRONG_PRICE, new_string="890"))
        try:
            tests = f"The tests now {(yield from _run_the_tests())}."
        except NotDoneError:
            tests = "The tests were not run again."
        return (
            f"I corrected the price. {tests} An edit in the workspace needs no question, and what it "
            "replaces is kept: **the card below** has its diff, and **Undo**."
        )

    def edit_beyond(self) -> Part:
        old = _found(r"(hour = \d+)", (yield from _must(use("read", file_path=_SETTINGS))))
        edit = use(
            "edit",
            file_path=_SETTINGS,
            old_string=old,
            new_string="hour = 4" if old == "hour = 5" else "hour = 5",
            sandbox_permissions="danger-full-access",
            justification="Move the report to another hour. Its settings are outside the workspace.",
        )
        yield from _must(edit)
        return (
            "That file is beyond the workspace, so you were **asked first, with the diff**. On a real server "
            "an edit as root, such as of `ssh://root@web/etc/nginx/nginx.conf`, asks with its diff too. The "
            "practice server runs as you, so the tour does nothing as root."
        )

    def undo(self) -> Part:
        listed = yield from _must(use("remote_changes", action="list"))
        if not (latest := re.search(r"(?m)^(\w+) .* edit .*nightly\.conf(.*)$", listed)):
            return "The settings were not edited, so there is nothing to undo."
        if "undone" in latest[2]:
            return "That edit has been undone already."
        yield from _must(use("remote_changes", action="undo", id=latest[1]))
        return (
            "The edit is **undone**. That writes beyond the workspace too, so it asked. You can do the same "
            "from a turn's card, or with `farhand undo`."
        )

    def serve(self) -> Part:
        job = _found(r"job (\w+)", (yield from _must(use("remote_job", action="start", command=_SERVE))))
        output = yield from _must(use("remote_job", action="wait", id=job, until=r"port \d+"))
        port = int(_found(r"Serving HTTP on \S+ port (\d+)", output))
        url = _found(r"(http://\S+)", (yield from _must(use("remote_forward", action="open", port=port))))
        return (  # the page makes a link of quoted code, and would break the `[::1]` of a Markdown link
            f"The shop's page is served by a **job**, which would outlast a lost link. Its port {port} is "
            f"**forwarded** to this machine: open `{url}`. **Remote jobs**, in the sidebar, has its log and "
            "can stop it."
        )
