"""What happens before one of the harness's own tools runs, in or towards a remote workspace."""

import asyncio
from contextlib import suppress

from farhand.client.admission import Admitted, probes
from farhand.client.client import Client
from farhand.errors import FarhandError, InputError
from farhand.gate.pending import awaiting_approval
from farhand.harness.conversation import ANSWERS, Json, client_for
from farhand.harness.filesystem import foreseen, remote
from farhand.harness.wire import Call, Method
from farhand.workspace import mirrors
from farhand.workspace.edits import Edit
from farhand.workspace.lines import is_named_as_compressed
from farhand.workspace.place import Place, locate
from farhand.workspace.snapshot import SMALL_FILE

_DELEGATING = ("subagent", "subagent_fork")
_PATH_ARGUMENT = {
    **dict.fromkeys(("read", "read_image", "write", "edit"), "file_path"),
    **dict.fromkeys(("glob", "grep", "str_replace_editor"), "path"),
    **dict.fromkeys(("bash", "pwsh"), "workdir"),
    "working_directory": "cd",
    **dict.fromkeys(_DELEGATING, "cwd"),
}
_CHECK_AS_THEY_GO = ("bash", "grep", "glob", "write", "edit")

_NO_SANDBOX = (
    "No sandbox confines commands there, whatever else you were told: keep to the workspace unless the "
    "person asks otherwise."
)


def _parsed(call: Call, conversation: Json, tool: str, arguments: Json) -> tuple[Client, str | None]:
    """The client for this tool call, and the path that the call is about; None if it is about none."""
    # Without a justification the harness rejects the call, and asks nobody.
    asked_for = str(arguments.get("justification") or "").strip() and arguments.get("sandbox_permissions")
    path = arguments.get(_PATH_ARGUMENT.get(tool, "")) or ""
    is_about_a_path = tool in _PATH_ARGUMENT and isinstance(path, str)
    return client_for(call, conversation, tool, asked_for), path if is_about_a_path else None


async def admit(call: Call, conversation: Json, tool: str, arguments: Json, may_guess: bool = False) -> Json:
    """Raise to deny the call. A `note` is added to its result, and a `ticket` goes with its later calls.

    With `asksWider`, the harness is about to ask the person for a wider mode, in the words of
    `widerQuestion`, and we want the answer. A subagent's `cwd` takes the place of the one that was given.
    `foreseen` answers its first file calls; if its change `isGuessed`, that is judged only as it is made.
    With `readsLines`, the bundle does the `read` in its place.
    """
    client, path = _parsed(call, conversation, tool, arguments)
    client.view.begin_step()
    if path is None:
        return {}
    place = locate(path, client.caller.cwd)
    if place is None:
        folder = client.admission.local_path(path)
        return (
            {"note": f"[{path or client.caller.cwd} is on the local machine, not on {folder.alias}]"}
            if folder
            else {}
        )
    if tool == "pwsh":
        raise InputError(f"pwsh runs on the local machine only. To run a command on {place.alias}, use bash.")
    guesses, guessed_file = _guesses(client, tool, path, place) if may_guess else ([], False)
    admitted = Admitted() if guessed_file else await _admit(client, tool, place, arguments)
    return {
        "ticket": admitted.ticket,
        "asksWider": bool(client.caller.wider_mode),
        "widerQuestion": admitted.wider_mode_question,
        "cwd": place.mirror if tool in _DELEGATING and path else None,
        "foreseen": guesses,
        "isGuessed": guessed_file,
        "readsLines": tool == "read" and await _is_beyond_the_harness(client, place, arguments),
    }


def _guesses(client: Client, tool: str, path: str, place: Place) -> tuple[list[Json], bool]:
    """What the tool is about to ask before it acts, if its action will show whether that was right.

    Also tells whether that includes the file that it changes.
    """
    cwd = client.caller.cwd or ""
    folder = locate(cwd) if cwd == client.caller.workspace and tool in _CHECK_AS_THEY_GO else None
    guesses = []
    if folder and (look := client.admission.guess(folder)) and look.stat and look.stat.kind == "directory":
        guesses.append(foreseen(cwd, folder, look))
    look = client.admission.guess(place) if tool in ("write", "edit") else None
    if look and (look.stat or tool == "write"):
        return [*guesses, foreseen(path, place, look)], True
    return guesses, False


async def _is_beyond_the_harness(client: Client, place: Place, arguments: Json) -> bool:
    """Its `read` fetches a whole file, unpacks none, and counts only from the start."""
    if "\0" in place.path:
        return False
    offset, look = arguments.get("offset"), await client.view.look(place)
    if not (look.stat and look.stat.kind == "file"):
        return False
    is_from_the_end = isinstance(offset, int) and offset < 0
    return is_from_the_end or look.stat.size > SMALL_FILE or is_named_as_compressed(look.real)


async def _admit(client: Client, tool: str, place: Place, arguments: Json) -> Admitted:
    def text(name: str) -> str:
        return str(arguments.get(name) or "")

    match tool:
        case "bash":
            return await client.admission.command(place, text("command"), text("justification"))
        case "grep":
            return await client.admission.search(place, text("include") or None)
        case "read" | "read_image" | "str_replace_editor":
            await client.admission.read(place)
        case "write":
            return await client.admission.change(place, text("content"), text("justification"))
        case "edit":
            edit = Edit(text("old_string"), text("new_string"), bool(arguments.get("replace_all")))
            return await client.admission.change(place, edit, text("justification"))
        case _:
            await client.admission.look(place)
    return Admitted()


async def wider_mode_answered(
    call: Call, conversation: Json, tool: str, arguments: Json, answer: str | None = None
) -> None:
    """A call that was allowed its wider mode is recorded as it runs. Any other never reaches us again."""
    client, path = _parsed(call, conversation, tool, arguments)
    if path is not None and ANSWERS.get(answer) != "approved":
        said = None if answer == "cancelled" else ANSWERS.get(answer, "unavailable")
        command = str(arguments.get("command", "")) if tool == "bash" else None
        client.admission.wider_mode_withheld(remote(path, client.caller.cwd), command, said)


async def begin_turn(call: Call, cwd: str) -> None:
    call.client.view.begin_step()
    if place := locate(cwd):
        with suppress(FarhandError, OSError):  # the turn's first real call reports it
            mirrors.restore_mirrors()
            await call.client.view.expect(place, probes(place.path))


async def describe(call: Call, cwd: str) -> str:
    """What the model is told about a remote working directory."""
    place, sandbox, pinned = remote(cwd), None, ""
    with suppress(FarhandError):  # the first tool call reports it
        if link := mirrors.link_to(place):
            pinned = f"It was opened as {link.path}, and stays here even if that link is repointed. "
        sandbox = call.client.servers.about_the_sandbox(place.alias)
    return (
        f"The working directory is the folder {place.path} on the server {place.alias}, reached over ssh. "
        f"{pinned}Relative paths, paths under {place.at('/').mirror} and ssh://{place.alias}/... paths are "
        "on that server, for the file tools and as bash's workdir. Any other absolute path given to a tool "
        f"is on the local machine, so write the server's /etc/hosts as ssh://{place.alias}/etc/hosts. "
        f"bash runs on the server, where commands use its own plain paths. {sandbox or _NO_SANDBOX}"
        + (f" For root's files, write ssh://root@{place.alias}/..." if "@" not in place.alias else "")
    )


async def hold_approval(_: Call) -> None:
    """Lasts until it is cancelled, which is when the harness's prompt has been answered."""
    with awaiting_approval():
        await asyncio.Event().wait()


METHODS: dict[str, Method] = {
    "admit": admit,
    "wider": wider_mode_answered,
    "turn": begin_turn,
    "describe": describe,
    "approval": hold_approval,
}
