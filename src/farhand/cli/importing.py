"""`farhand server import`."""

import os
import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from farhand.cli.output import AsJson, print_json, print_table
from farhand.cli.registering import caution
from farhand.cli.remarks import note, warn
from farhand.cli.running import with_client
from farhand.errors import InputError
from farhand.text import first_names

if TYPE_CHECKING:
    from farhand.servers.imports import Candidate

_NAMES_SHOWN = 5


def _state(candidate: "Candidate") -> str:
    return candidate.problem or ("already registered" if candidate.registered else "new")


def _show(candidates: list["Candidate"], as_json: bool) -> None:
    if as_json:
        print_json([each.public() for each in candidates])
        return
    rows = [(each.alias, each.address, _state(each)) for each in candidates]
    print_table(("Alias", "Address", "State"), rows, if_empty="No hosts were found.")


def _ask_which(candidates: list["Candidate"]) -> list["Candidate"]:
    from farhand.servers import imports

    if not any(each.importable for each in candidates):
        return []
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        note("Nothing was imported. Choose with --all, or with --only ALIAS...")
        return []
    answer = typer.prompt("Import which? (aliases, all or none)", default="none").strip()
    if answer.lower() == "all":
        return [each for each in candidates if each.importable]
    return [] if answer.lower() == "none" else imports.choose(candidates, answer.replace(",", " ").split())


def _candidates(file: str | None) -> list["Candidate"]:
    from farhand.servers import config, imports

    if file == "-":
        return imports.scan_pipe(config.load(), sys.stdin.buffer)
    return list(with_client(lambda client: client.servers.candidates(file)))


def _tell_of_remarks(candidates: list["Candidate"]) -> None:
    """Each once, since a group's variables are those of all its hosts."""
    aliases = defaultdict(list)
    for each in candidates:
        for remark in each.remarks:
            aliases[remark].append(each.alias)
    warn(*(f"{first_names(names, _NAMES_SHOWN)}: {remark}" for remark, names in aliases.items()))


def import_servers(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]",
            help="An ssh config, another plugin's list, or `ansible-inventory --list`'s JSON. - is a pipe.",
        ),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Register every one.")] = False,
    only: Annotated[list[str] | None, typer.Option(metavar="ALIAS...", help="Register these.")] = None,
    as_json: AsJson = False,
) -> None:
    """Register hosts from your ssh config or from FILE. Without a choice, list them and ask."""
    from farhand.servers import imports

    words = list(words or ())
    # The aliases after the first of `--only a b` arrive here too, so a file is known by being one.
    is_file = words and (not only or words[0] == "-" or Path(words[0]).is_file() or os.path.dirname(words[0]))
    file = words.pop(0) if is_file else None
    if (everything and only) or (words and not only):
        raise InputError("Give at most one FILE, and either --all or --only ALIAS...")
    candidates = _candidates(file)
    if everything or only:
        chosen = imports.choose(candidates, [*only, *words]) if only else candidates
    else:
        _show(candidates, as_json)
        if as_json or not (chosen := _ask_which(candidates)):
            return
    with_client(lambda client: client.servers.register(chosen))
    if as_json:
        print_json([each.public() | {"imported": each.importable} for each in chosen])
    else:
        rows = [
            (each.alias, each.address, "imported" if each.importable else _state(each)) for each in chosen
        ]
        print_table(("Alias", "Address", "Result"), rows, if_empty="No hosts were found.")
    _tell_of_remarks(chosen)
    caution(*(each.server for each in chosen if each.importable and each.server))
    if any(each.importable and each.password for each in chosen):
        source = "Their source" if file == "-" else file
        note(f"Passwords were imported too. {source} still holds them in plain text.")
    if any(each.problem for each in chosen):
        raise typer.Exit(1)
