"""What Python answers the page."""

import json
import re
from importlib import resources
from pathlib import Path

import pytest

from farhand.errors import FarhandError, FileError, InputError
from farhand.harness.page.methods import HANDLERS
from farhand.servers import config, registry
from tests.support.cli import farhand

PASSWORD = "correct-horse-battery"
WITH_PASSWORD = {"alias": "box", "host": "me@127.0.0.1", "sign_in": "password", "password": PASSWORD}


def test_every_method_is_documented():
    manual = (Path(__file__).parents[2] / "docs/routes.md").read_text()
    assert set(re.findall(r"^\| `([a-z.]+)` \|", manual, re.MULTILINE)) == set(HANDLERS)


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("servers.remove", {}),
        ("servers.remove", {"alias": 7}),
        ("servers.list", {"surplus": 1}),
        ("servers.save", {"edits": {"options": "ProxyCommand=true"}}),
        ("servers.save", {"edits": {"alias": "box", "host": "-oProxyCommand=true"}}),
        ("settings.change", {"changes": {"tailscale_bin": "true"}}),
        ("settings.change", {"changes": {"classifier_model": "alone"}}),
        ("settings.change", {"changes": {"always_ask": True, "max_image_dimension": "wide"}}),
    ],
)
async def test_bad_input_is_refused_and_stores_nothing(ask, method, params):
    before = config.load()
    with pytest.raises(InputError):
        await ask(method, **params)
    assert (config.load().servers, config.load().settings) == (before.servers, before.settings)


async def test_a_password_goes_in_and_never_comes_out(ask):
    await ask("servers.save", edits=WITH_PASSWORD)
    await ask("servers.save", alias="box", edits={"description": "The password stays."})
    form = await ask("servers.form", alias="box")
    assert (form["sign_in"], form["user"]) == ("password", "me")
    assert PASSWORD not in json.dumps([form, await ask("servers.list"), await ask("mentions", query="")])
    with pytest.raises(InputError) as refusal:
        await ask("servers.save", edits={**WITH_PASSWORD, "password": [PASSWORD]})
    assert PASSWORD not in str(refusal.value)


async def test_a_password_does_not_follow_a_server_to_another_host(ask):
    await ask("servers.save", edits=WITH_PASSWORD)
    with pytest.raises(InputError, match="Type the password"):
        await ask("servers.save", alias="box", edits={"host": "localhost"})
    await ask("servers.save", alias="box", edits={"sign_in": "key"})
    assert not registry.has_password(config.load().server("box"))


async def test_an_edit_keeps_what_the_form_does_not_show(ask):
    await ask("servers.save", edits={"alias": "box", "host": "127.0.0.1"})
    registry.update("box", always_ask=True)
    await ask("servers.save", alias="box", edits={"tags": "prod， web,"})
    server = config.load().server("box")
    assert (server.always_ask, list(server.tags)) == (True, ["prod", "web"])


async def test_secrets_in_jobs_and_the_audit_log_are_masked(ask, server):
    farhand("job", "start", "box", f"echo API_TOKEN={PASSWORD}")
    while (jobs := await ask("jobs.list"))[0]["state"] != "finished":
        pass
    assert "API_TOKEN=" in jobs[0]["output"]
    assert PASSWORD not in json.dumps([jobs, await ask("audit")])


async def test_settings_are_read_as_typed_and_name_their_override(ask, monkeypatch):
    monkeypatch.setenv("FARHAND_ALWAYS_ASK", "true")
    changes = {"read_only_allowlist": " myctl status\r\n\r\nmyctl logs\r\n", "real_input": True}
    answer = await ask("settings.change", changes=changes)
    assert answer["overridden"] == {"always_ask": "FARHAND_ALWAYS_ASK"}
    settings = config.load().settings
    assert list(settings.read_only_allowlist) == ["myctl status", "myctl logs"]
    assert settings.input_mode == "real"


@pytest.mark.parametrize("kind", ["python", "busybox"])
async def test_browsing_and_making_folders(ask, start_server, kind):
    server = start_server(kind).register()
    for path in ("Zoo/x", "app/x", ".hidden/x", "two\nlines/x", "file"):
        server.put(f"/srv/home/{path}", "")
    made = await ask("folders.make", alias="box", parent="~", name="it's $(new)")
    assert server.local(made).is_dir()

    listing = await ask("folders.list", alias="box", path="~/app/..")
    assert (listing["path"], listing["parent"]) == ("/srv/home", "/srv")
    assert [each["label"] for each in listing["folders"]] == ["app", "it's $(new)", "two\\nlines", "Zoo"]
    assert len((await ask("folders.list", alias="box", path="~", hidden=True))["folders"]) == 5
    for path, code in (("/srv/nowhere", "FS_NOT_FOUND"), ("file", "FS_NOT_DIRECTORY")):
        with pytest.raises(FileError) as refusal:
            await ask("folders.list", alias="box", path=path)
        assert refusal.value.code == code
    for name in ("app", "a/b", "..", "a\0"):
        with pytest.raises(FarhandError):
            await ask("folders.make", alias="box", parent="~", name=name)


async def test_two_folders_of_one_name_get_different_titles(ask, call, server):
    titles = []

    async def add_workspace(_, folder):
        titles.append(folder["title"])

    call.request = add_workspace
    for path in ("/srv/staging/app", "/srv/live/app"):
        server.put(f"{path}/x", "")
        mirror = await ask("folders.open", alias="box", path=path)
    assert titles == ["box: app", "box: /srv/live/app"]
    assert await ask("folders.place", path=mirror) == {"alias": "box", "path": "/srv/live/app", "lost": False}
    assert await ask("folders.place", path="/srv/live/app") is None


@pytest.mark.parametrize(
    ("query", "offered"),
    [
        ("WEB", ["web", "old-web"]),
        ("server", ["old-web", "web", "tag:prod"]),
        ("tag:", ["tag:prod"]),
        ("s", []),
    ],
)
async def test_mentions(ask, query, offered):
    for alias in ("old-web", "web"):
        await ask("servers.save", edits={"alias": alias, "host": "127.0.0.1", "tags": "prod"})
    assert [each["target"] for each in await ask("mentions", query=query)] == offered


async def test_the_guide_is_in_the_language_of_the_page_or_else_in_english(ask):
    guides = resources.files("farhand_guide")
    for language, file in (("zh-CN", "zh.md"), ("fr", "fr.md"), ("de", "en.md"), ("../safety", "en.md")):
        assert await ask("guide", language=language) == (guides / file).read_text(encoding="utf-8")


async def test_trust_stays_with_the_machine_and_a_key_path_is_absolute(ask):
    await ask("servers.save", edits={"alias": "box", "host": "a.example", "trusted": True, "identity": "key"})
    await ask("servers.save", alias="box", edits={"description": "Still the same."})
    assert (config.load().server("box").trusted, config.load().server("box").identity) == (
        True,
        str(Path.cwd() / "key"),
    )

    await ask("servers.save", alias="box", edits={"host": "b.example", "trusted": True})
    assert config.load().server("box").trusted
    await ask("servers.save", alias="box", edits={"host": "c.example"})
    assert not config.load().server("box").trusted


async def test_the_sandbox_is_offered_for_all_servers_and_for_one(ask, client, server):
    for changes, stored in (({"sandbox": True}, "on"), ({"sandbox_offline": True}, "offline")):
        values = (await ask("settings.change", changes=changes))["values"]
        assert (client.config.settings.sandbox, values["checkpoints"]) == (stored, True)
    await client.servers.check("box")
    assert (await ask("servers.list"))[0]["sandbox"] == "full"

    await ask("servers.save", alias="box", edits={"sandbox": "off"})

    assert (client.servers.get("box").sandbox, (await ask("servers.list"))[0]["sandbox"]) == ("off", None)
