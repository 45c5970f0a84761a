"""`farhand check`."""

import json
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from farhand.cli.output import AsJson, complain
from farhand.errors import InputError
from farhand.text import visible

app = typer.Typer()

_Judge = Callable[[str, str | None, str], dict[str, Any]]


@app.command(context_settings={"allow_interspersed_args": False})
def check(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="COMMAND", help="Joined by spaces, as by ssh.")
    ] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help='Read JSON lines {"command": ...}, and answer each with one.')
    ] = False,
    server: Annotated[str | None, typer.Option(metavar="ALIAS", help="Use this server's settings.")] = None,
    cwd: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Where it would run. By default, the login's home.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show what the gate would say of a command. Nothing is run, and the classifier is not asked."""
    if batch == bool(command):
        raise InputError("Give either a command, as in farhand check 'ls -l', or --batch.")
    from farhand.client.client import Client
    from farhand.gate.redaction import redact

    client = Client()
    if server:
        client.servers.get(server)  # a wrong name is no fault of a batch's lines

    def judge(text: str, folder: str | None, stdin: str) -> dict[str, Any]:
        decision, stage, reason, category, *_ = client.commands.check(text, server, folder or cwd, stdin)
        return {"decision": decision, "stage": stage, "category": category, "reason": redact(reason)}

    if not command:
        raise typer.Exit(_answer_lines(judge))
    answer = judge(" ".join(command), None, "")
    stage = ": ".join(filter(None, (answer["stage"], answer["category"])))
    print(json.dumps(answer) if as_json else visible(f"{answer['decision']} ({stage}): {answer['reason']}"))


def _answer_lines(judge: _Judge) -> int:
    """A bad line gets an answer too, so that answers stay in step with cases. The exit code tells of it."""
    exit_code = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.decode("utf-8-sig", "replace").strip():
            continue
        try:
            answer = judge(*_case(line))
        except InputError as error:
            exit_code, reason = 1, f"Line {number}: {error}"
            answer = {"decision": "ask", "stage": "bad-input", "category": None, "reason": reason}
            complain(InputError(reason))
        print(json.dumps(answer), flush=True)
    return exit_code


def _case(line: bytes) -> tuple[str, str | None, str]:
    try:
        case = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not JSON in UTF-8 ({error}).") from None
    if not isinstance(case, dict) or not isinstance(case.get("command"), str):
        raise InputError('It needs a "command" that is text, as in {"command": "ls"}.')
    if not all(isinstance(case.get(name), str | None) for name in ("cwd", "stdin")):
        raise InputError('"cwd" and "stdin" must be text.')
    return case["command"], case.get("cwd"), case.get("stdin") or ""
