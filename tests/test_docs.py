"""The manual against the code."""

import json
import re
from pathlib import Path

import pytest
import typer.main

from farhand import limits, store
from farhand.cli.app import app
from farhand.gate.findings import CATEGORIES
from farhand.servers.server import Server
from farhand.settings import Settings
from farhand.tools import catalogue

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]


def section(page, heading):
    return (ROOT / "docs" / page).read_text("utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]


def table(heading, page="reference.md"):
    """For the first quoted word of each row, the quoted words of its second cell."""
    rows = re.findall(r"(?m)^\| `([^`]+)` \|([^|]*)\|", section(page, heading))
    return {name: re.findall(r"`([^`]+)`", cell) for name, cell in rows if name != "farhand …"}


def commands(group, path=()):
    for name, command in group.commands.items():
        words, is_group = (*path, name), hasattr(command, "commands")
        if is_group:
            yield from commands(command, words)
        if not is_group or command.invoke_without_command:
            operands = [each.metavar for each in command.params if each.param_type_name == "argument"]
            flags = [each for each in command.params if each.param_type_name == "option" and not each.hidden]
            yield " ".join([*words, *operands]), [flag.opts[0] for flag in flags]


def test_commands_and_their_flags():
    assert table("Commands") == dict(commands(typer.main.get_command(app)))


def test_tools_and_their_arguments():
    assert table("Tools") == {
        tool.name: [
            name + "?" * (not field.is_required()) for name, field in tool.arguments.model_fields.items()
        ]
        for tool in catalogue.ALL
    }


def test_settings_and_their_defaults():
    assert table("Settings") == {
        name: [] if value is None else [json.dumps(value)] for name, value in Settings()
    }


def test_a_server_s_fields():
    quoted = set(re.findall(r"`(\w+)`", section("servers.md", "config.toml")))

    assert Server.model_fields.keys() - quoted == {"alias"}


def test_limits():
    stated = section("reference.md", "Limits")

    for size in (limits.WHOLE_FILE_BYTES, limits.FRAME_BYTES, limits.TAR_HEADER_BYTES):
        assert f"| {size // limits.MIB} MiB" in stated
    for count in (limits.LISTING_ENTRIES, limits.COMMAND_BYTES):
        assert f"| {count:,}" in stated


def test_stored_files():
    ours = [each for each in store.Stored.__subclasses__() if each.__module__.startswith("farhand.")]

    assert {each.file_name for each in ours} <= table("Files").keys()


def test_high_risks():
    assert tuple(table("High risk", "gate.md")) == CATEGORIES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")

    assert [page for page in PAGES[1:] if f"]({page.relative_to(ROOT).as_posix()})" not in readme] == []
