"""What is typed in the forms of Settings: its faults, and its meeting with what was stored meanwhile."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand.errors import InputError
from farhand.harness.page.typed import merged
from farhand.servers import config, registry
from farhand.servers.server import Server
from farhand.workspace.mirrors import Folder, Workspaces
from tests.page.test_strings import ENGLISH
from tests.support.machine import register_hop

LOGIN = {"alias": "new", "host": "127.0.0.1"}
HOP = {"alias": "new", "via": "box"}
KEY = "-----BEGIN OPENSSH PRIVATE KEY----- b3BlbnNzaC1rZXktdjE"
WITH_ONE_PHRASE = {"identity", "tags", "description", "enter", "read_only_allowlist"}
"""All that can be wrong with these is a character."""


@pytest.fixture(autouse=True)
def box():
    registry.add(Server(alias="box", host="127.0.0.1", tags=("old", "prod")))


def reasons(review):
    found = {field: fault["reason"] for field, fault in review["faults"].items()}
    assert all(f"fault.{each}" in ENGLISH for each in {*found.values()} - WITH_ONE_PHRASE)
    return found


@pytest.mark.parametrize(
    ("edits", "faults"),
    [
        ({"alias": " "}, {"alias": "missing", "host": "missing"}),
        (
            {"alias": "my box", "host": "a b", "port": "ssh"},
            {"alias": "alias", "host": "host", "port": "port"},
        ),
        (LOGIN | {"alias": "Box", "port": "0"}, {"alias": "taken", "port": "port"}),
        (LOGIN | {"host": "localhost:2222"}, {"host": "host"}),
        (LOGIN | {"host": "ssh://me@localhost"}, {"host": "host"}),
        (LOGIN | {"host": "me@"}, {"host": "missing"}),
        (LOGIN | {"host": "me:hunter2@localhost"}, {"host": "passwordInHost"}),
        (LOGIN | {"host": "root@localhost", "user": "op"}, {"user": "twoUsers"}),
        (LOGIN | {"user": "-l"}, {"user": "user"}),
        (LOGIN | {"identity": KEY, "tags": KEY}, {"identity": "pastedKey", "tags": "pastedKey"}),
        (LOGIN | {"identity": "a\tb", "tags": "a\tb"}, {"identity": "identity", "tags": "tags"}),
        (LOGIN | {"description": "\ud800"}, {"description": "description"}),
        (LOGIN | {"sign_in": "password"}, {"password": "noPassword"}),
        (LOGIN | {"sign_in": "password", "password": "hunter2" * 999}, {"password": "password"}),
        (LOGIN | {"sandbox_writable": "/srv\ndata"}, {"sandbox_writable": "sandbox_writable"}),
        (LOGIN | {"read_only_allowlist": "a\tb"}, {"read_only_allowlist": "read_only_allowlist"}),
        ({"alias": "new", "kind": "container"}, {"via": "missing", "container": "missing"}),
        (HOP | {"kind": "container", "container": "-it"}, {"container": "container"}),
        (HOP | {"kind": "as_user", "as_user": "a b"}, {"as_user": "as_user"}),
        (HOP | {"kind": "enter", "enter": "a\tb"}, {"enter": "enter"}),
        (HOP | {"kind": "as_user", "as_user": "web", "via": "gone"}, {"via": "via"}),
    ],
)
async def test_each_fault_of_a_server_is_at_its_field(ask, edits, faults):
    review = await ask("servers.review", edits=edits)
    assert reasons(review) == faults
    assert "hunter2" not in str(review)
    assert "b3Blbn" not in str(review)
    with pytest.raises(InputError):
        await ask("servers.save", edits=edits)
    assert [*config.load().servers] == ["box"]


async def test_each_fault_of_the_settings_is_at_its_field(ask):
    changes = {"classifier_model": "alone", "max_image_dimension": "wide", "sandbox_writable": "data"}
    assert reasons(await ask("settings.review", changes=changes)) == {
        "classifier_provider": "classifier",
        "max_image_dimension": "max_image_dimension",
        "sandbox_writable": "sandbox_writable",
    }


async def test_a_form_is_read_as_any_keyboard_types_it(ask):
    edits = {"host": " op@127.0.0.1 ", "user": "op", "port": " ２２２２", "tags": "生产、us east；db， web,"}
    await ask("servers.save", edits=LOGIN | edits)
    new = config.load().server("new")
    assert (new.address, new.tags) == ("op@127.0.0.1:2222", ("生产", "us east", "db", "web"))


async def test_a_hop_cannot_be_entered_from_what_is_behind_it(ask):
    register_hop("first", via="box", as_user="web")
    register_hop("second", via="first", enter="env")
    assert reasons(await ask("servers.review", alias="first", edits={"via": "second"})) == {"via": "via"}


@pytest.mark.parametrize("via", [None, "box", "root@box", "deploy@box"])
@pytest.mark.parametrize("way_in", ["as_user", "container", "enter"])
async def test_a_hop_is_added_again_from_what_its_form_shows(ask, via, way_in):
    register_hop("hop", via=via, always_ask=False, read_only_allowlist=[], **{way_in: "app"})
    await ask("servers.save", edits=await ask("servers.form", alias="hop") | {"alias": "twin"})
    hop, twin = (config.load().server(alias).model_dump(exclude={"alias"}) for alias in ("hop", "twin"))
    assert twin == hop


async def test_only_a_move_strands_workspaces_and_those_behind_it_too(ask):
    register_hop("app", via="root@box", container="app")
    with Workspaces.editing() as state:
        for alias in ("box", "app"):
            address = config.load().server(alias).address
            state.folders.append(
                Folder(alias=alias, path="/srv", spelled="/srv", address=address, reached="")
            )

    for alias, edits, stranded in (
        ("box", {"port": "2222"}, ["box:/srv", "app:/srv"]),
        ("box", {"tags": "eu", "identity": "~/key"}, []),
        ("app", {"via_root": False}, ["app:/srv"]),
    ):
        assert (await ask("servers.review", alias=alias, edits=edits))["stranded"] == stranded


async def test_a_list_keeps_what_was_changed_at_a_terminal_meanwhile(ask):
    seen = await ask("servers.form", alias="box")
    registry.update("box", tags=["prod", "cli"], sandbox_writable=["/cli"], checkpoints=True)
    await ask(
        "servers.save", alias="box", edits={"tags": "old, page", "sandbox_writable": "/page"}, seen=seen
    )
    box = config.load().server("box")
    assert (box.tags, box.sandbox_writable, box.checkpoints) == (("page", "cli"), ("/page", "/cli"), True)


ENTRIES = st.lists(st.sampled_from("abcde"), unique=True)


@given(seen=ENTRIES, typed=ENTRIES, stored=ENTRIES)
def test_a_merge_has_the_additions_and_removals_of_both_sides(seen, typed, stored):
    removed = {*seen} - ({*typed} & {*stored})
    assert sorted(merged(seen, typed, stored)) == sorted({*typed, *stored} - removed)
    assert merged(seen, typed, seen) == typed
