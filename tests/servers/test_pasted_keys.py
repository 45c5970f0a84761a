"""A private key, pasted where its path belongs, is kept nowhere and shown to nobody."""

import base64
import json
import subprocess
from pathlib import Path

import pytest

from farhand import Client, store
from farhand.errors import InputError
from farhand.harness.page.form import Form
from farhand.servers import config
from farhand.servers.server import Server
from farhand.ssh.pasted_keys import holds_key

SAMPLES = Path(__file__).parents[1] / "released/samples/state"


@pytest.fixture
def key(client_key):
    return client_key.read_text()


def shows(text, key):
    return any(line.lower() in text.lower() for line in key.splitlines()[1:-1])


def stored():
    return "".join(file.read_text() for file in store.folder().rglob("*") if file.is_file())


@pytest.mark.parametrize("kind", ["ed25519", "rsa -b 1024 -m PEM", "ecdsa -m PEM", "rsa -b 1024 -m PKCS8"])
def test_a_key_is_known_however_it_was_pasted(tmp_path, kind):
    subprocess.run(["ssh-keygen", "-q", "-N", "", "-f", tmp_path / "key", "-t", *kind.split()], check=True)
    lines = (tmp_path / "key").read_text().splitlines()
    pastes = [joint.join(part) for joint in ("\n", "\r\n", " ", "", "\\n") for part in (lines, lines[1:-1])]
    assert all(map(holds_key, [*pastes, base64.b64encode(pastes[0].encode()).decode()]))
    assert not holds_key(
        ["~/my private key.pem", "/home/MIGRATION/PRIVATE KEY", "The private key is in the vault"]
    )


@pytest.mark.parametrize("joint", ["\n", " "])
@pytest.mark.parametrize("flag", ["--identity=", "--option=IdentityFile=", "--description=", "--tag="])
def test_the_command_line_refuses_it(run, key, flag, joint):
    run("server", "add", "web", "web.example")
    for action in (["add", "new", "web.example"], ["edit", "web"]):
        said = run("server", *action, flag + joint.join(key.splitlines()), expect=1)
        assert "give that file's path" in said.err
        assert not shows(said.err + stored(), key)


async def test_the_tools_refuse_it_before_anyone_is_asked(key):
    async with Client(gated=False) as client:
        await client.servers.add(Server(alias="web", host="web.example"))
    pasted = {"key_path": "".join(key.splitlines())}
    calls = [
        ("ssh_connections", {"action": "save", "label": "web", "host": "web.example"}),
        ("ssh_exec", {"connection": "web", "command": "touch x"}),
    ]
    async with Client() as client:
        for tool, arguments in calls:
            with pytest.raises(InputError, match="A private key itself") as raised:
                await client.call_tool(tool, arguments | pasted)
            assert not shows(f"{raised.value}{stored()}", key)
    with pytest.raises(ValueError, match="A private key itself") as raised:
        Server(alias="web", host="web.example", identity=key)
    assert "BEGIN" not in str(raised.value)


@pytest.mark.parametrize("form", ["json", "ssh config", "quoted ssh config"])
def test_an_import_refuses_it(run, key, tmp_path, form):
    texts = {
        "json": json.dumps({"profiles": [{"id": "web", "host": "web.example", "identityFile": key}]}),
        "ssh config": f"Host web\nIdentityFile {key}",
        "quoted ssh config": f'Host web\nIdentityFile "{" ".join(key.splitlines())}"\n',
    }
    (tmp_path / "list").write_text(texts[form])

    said = run("server", "import", tmp_path / "list", "--all", expect=1)

    assert "private key itself" in said.out
    assert not shows(said.out + said.err + stored(), key)


@pytest.fixture
def already_stored(config_file, key):
    """As the form stored it: on one line, made absolute, and quoted by the check that failed."""
    path = "/home/me/" + "".join(key.splitlines())
    config_file.write_text(
        f'[servers.web]\nhost = "web.example"\nidentity = "{path}"\n'
        f'options = ["Compression=yes", "IdentityFile={path}"]\n[servers.db]\nhost = "db.example"\n'
    )
    failure = {
        "checked_at": "2026-01-01T00:00:00Z",
        "kind": "key-unusable",
        "message": f"its key file {path}",
    }
    facts = {"version": 1, "servers": {"web": ["web.example", {"failure": failure}]}}
    (store.folder() / "facts.json").write_text(json.dumps(facts))
    record = json.loads((SAMPLES / "audit.jsonl").read_text().splitlines()[0])
    record["command"] = f"save web as web.example with the key {path}"
    (store.folder() / "audit.jsonl").write_text(json.dumps(record) + "\n")


@pytest.mark.usefixtures("already_stored")
def test_one_that_is_stored_is_not_shown_and_not_lost(run, key, config_file):
    commands = (["list"], ["list", "--json"], ["info", "web", "--stored"], ["edit", "web", "--tag", "prod"])
    said = [run("server", *command) for command in commands]
    said.append(run("audit"))

    assert not shows(str(said), key)
    assert "save web as web.example" in said[-1].out
    assert "web" in said[0].err
    assert "holds a private key itself" in run("doctor").out
    assert config.load().server("web").options == ("Compression=yes",)
    assert shows(config_file.read_text(), key)
    run("server", "edit", "web", "--identity", "~/key", "--clear", "options")
    assert not shows(config_file.read_text(), key)


@pytest.mark.usefixtures("already_stored")
async def test_nor_is_it_sent_to_the_model_or_the_page(key):
    async with Client() as client:
        results = [
            await client.call_tool("ssh_connections", {"action": "list"}),
            await client.call_tool("remote_server_info", {}),
            Form.of(client, client.servers.get("web")),
        ]
    assert "db.example" in results[0].text
    assert not shows(str(results), key)
