import json

import pytest

from farhand.servers import config, registry
from tests.ssh.terminal import Terminal

REMOTE_SERVERS = """\
theme: dark
remote-servers:
  servers:
    - alias: web
      host: web.example
      port: 2222
      user: deploy
      identityFile: ~/.ssh/web
      tags: [prod, no]
      description: Café front
"""
SSH_CONNECTIONS = """\
ssh-connections:
  connections:
    - label: web
      host: web.example
      port: 2222
      user: deploy
      keyPath: ~/.ssh/web
"""
PROFILE = {
    "id": "p1",
    "label": "web",
    "host": "web.example",
    "port": 2222,
    "user": "deploy",
    "identityFile": "~/.ssh/web",
}
SSH_CONFIG = "Host web\n  HostName web.example\n  Port 2222\n  User deploy\n  IdentityFile ~/.ssh/web\n"


def profiles(*entries):
    return json.dumps({"version": 1, "profiles": entries}, indent=1)


FORMATS = {
    "settings.yaml": REMOTE_SERVERS,
    "connections.yml": SSH_CONNECTIONS,
    "profiles.json": profiles(PROFILE),
    "config": SSH_CONFIG,
}
SAVED_AS = {
    "clean": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "  \n\n").rstrip(),
    "letter case": lambda text: text.replace("port", "PORT").replace("identityFile", "identity_file"),
    "port as text": lambda text: text.replace("2222", '"2222"'),
}


@pytest.fixture
def saved(isolated):
    def saved(name, text):
        (isolated / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return isolated / name

    return saved


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_server_however_it_was_saved(run, saved, name, way):
    file = saved(name, SAVED_AS[way](FORMATS[name]))

    assert run("server", "import", file, "--all").row("web") == "web deploy@web.example:2222 imported"

    assert config.load().server("web").identity == "~/.ssh/web"
    assert run("server", "import", file, "--all").row("web").endswith("already registered")
    assert list(config.load().servers) == ["web"]


def test_tags_and_descriptions_stay_as_written_after_a_byte_order_mark(run, saved):
    run("server", "import", saved("settings.yaml", "\ufeff" + REMOTE_SERVERS), "--all")
    server = config.load().server("web")
    assert (server.tags, server.description) == (("prod", "no"), "Café front")


def test_tags_on_one_line_are_parted_as_any_keyboard_parts_them(run, saved):
    run("server", "import", saved("a.yaml", REMOTE_SERVERS.replace("[prod, no]", "生产、eu, db")), "--all")
    assert config.load().server("web").tags == ("生产", "eu", "db")


@pytest.mark.parametrize("label", ["Caf\u00e9", "Cafe\u0301"])
def test_a_label_that_serves_as_the_alias_is_no_description(run, saved, label):
    run("server", "import", saved("p.json", profiles(PROFILE | {"label": label})), "--all")
    assert config.load().server("Caf\u00e9").description == ""


def test_yaml_defaults_are_merged(run, saved):
    text = "usual: &usual {user: other, port: 2200}\n" + SSH_CONNECTIONS.replace("port: 2222", "<<: *usual")
    assert run("server", "import", saved("a.yml", text)).row("web") == "web deploy@web.example:2200 new"


def test_a_profile_brings_its_password_transport_and_options_but_no_trust(run, saved, config_file):
    extra = {"password": "hunter2", "transport": "tailscale", "extraOptions": ["-o Compression=yes"]}
    file = saved("p.json", profiles(PROFILE | extra | {"label": "Prod DB (eu)", "trusted": True}))

    listed, done = run("server", "import", file, "--json"), run("server", "import", file, "--all")

    server = config.load().server("Prod-DB-eu")
    assert (server.transport, server.options, server.trusted) == ("tailscale", ("Compression=yes",), False)
    assert server.description == "Prod DB (eu)"
    assert registry.has_password(server)
    assert "still holds them in plain text" in done.err
    assert "hunter2" not in "".join([*listed, *done, config_file.read_text()])


def test_a_bad_entry_costs_only_itself_and_a_taken_alias_is_numbered(run, saved):
    run("server", "add", "web", "other.example")
    run("server", "add", "db", "db.example")
    entries = [
        {"id": "db", "host": "db.example", "port": 22},
        {"id": "dash", "host": "-oX=y"},
        {"id": "bare"},
    ]

    said = run("server", "import", saved("p.json", profiles(PROFILE, *entries)), "--all", expect=1)

    assert "not a host name" in said.row("dash")
    assert said.row("bare") == "bare It has no host."
    assert said.row("db").endswith("already registered")
    hosts = {alias: server.host for alias, server in config.load().servers.items()}
    assert hosts == {"web": "other.example", "db": "db.example", "web-2": "web.example"}


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.yml", SSH_CONNECTIONS.replace("  conn", "\tconn"), "line 2: this is not valid YAML. Indent with"),
        ("a.yml", REMOTE_SERVERS.replace("alias: ", "alias:\u00a0"), "no-break space"),
        ("a.yml", f"```yaml\n{SSH_CONNECTIONS}```", "``` lines"),
        ("a.yml", SSH_CONNECTIONS.encode("utf-16"), "Save the file as UTF-8"),
        ("a.yml", "", "holds no list of servers"),
        ("a.yml", "- " * 3000, "nested too deeply"),
        ("a.json", '{"profiles": [{"password": "hunter2",}]}', "line 1: this is not valid JSON"),
        ("a.json", "// mine\n" + profiles(PROFILE), "cannot start with //"),
        ("a.json", '{"version": 2, "profiles": []}', "not version 1"),
        ("a.json", " " * 5_000_000, "over 4 MiB"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(run, saved, config_file, name, content, words):
    said = run("server", "import", saved(name, content), "--all", expect=1)
    assert words in said.err
    assert "hunter2" not in said.err
    assert not config_file.exists()


def test_a_host_of_the_config_in_use_is_registered_by_name_and_works(run, start_server, ssh_config):
    server = start_server()
    with ssh_config.open("a") as file:
        file.write(f"Host a b c\n HostName 127.0.0.1\n Port {server.port}\n IdentityFile {server.key}\n")
    assert "Nothing was imported" in run("server", "import").err
    assert "There is no 'd'" in run("server", "import", "--only", "a", "d", expect=1).err

    run("server", "import", "--only", "a", "c")

    assert [server.host for server in config.load().servers.values()] == ["a", "c"]
    assert [each["registered"] for each in run("server", "import", "--json").json] == [True, False, True]
    assert run("server", "info", "a", "--json").json["state"] == "reachable"


def test_a_host_of_another_config_keeps_its_jump(run, saved):
    run("server", "import", saved("theirs", SSH_CONFIG + "  ProxyJump me@gate.example\n"), "--only", "web")
    assert config.load().server("web").options == ("ProxyJump=me@gate.example",)


@pytest.mark.linux
def test_at_a_terminal_it_asks_which(ssh_config):
    ssh_config.write_text("Host a b c\n")
    with Terminal("server", "import") as terminal:
        terminal.answer("Import which?", "a, c")
        terminal.finish()
    assert list(config.load().servers) == ["a", "c"]


@pytest.mark.parametrize("name", FORMATS)
def test_importing_again_knows_a_server_that_was_edited_on_either_side(run, saved, name):
    run("server", "import", saved(name, FORMATS[name]), "--all")
    run("server", "edit", "web", "--host", "moved.example")

    for text in (FORMATS[name], FORMATS[name].replace("2222", "2200")):
        assert run("server", "import", saved(name, text), "--all").row("web").endswith("already registered")
    assert list(config.load().servers) == ["web"]

    run("server", "remove", "web")
    run("server", "add", "web", "stranger.example")
    assert run("server", "import", saved(name, FORMATS[name])).row("web-2").endswith("new")


def test_a_host_that_is_registered_under_another_alias_is_not_new(run, saved, ssh_config):
    ssh_config.write_text(SSH_CONFIG)
    run("server", "add", "shop", "web")

    for source in ([], [saved("a.yml", SSH_CONNECTIONS)]):
        assert run("server", "import", *source, "--all").row("shop").endswith("already registered")
    behind_a_jump = saved("theirs", SSH_CONFIG + "  ProxyJump gate.example\n")
    assert run("server", "import", behind_a_jump).row("web").endswith("new")


def test_jump_hosts_are_taken_from_the_config_that_defines_them(run, saved):
    gates = "Host outer\n HostName outer.example\n User a\n Port 2201\nHost inner\n HostName ::1\n User b\n"
    circle = "Host loop\n ProxyJump ring\nHost ring\n ProxyJump loop\n"
    text = f"{SSH_CONFIG}  ProxyJump inner\n{gates} ProxyJump outer\n{circle}"

    said = run("server", "import", saved("theirs", text), "--only", "web", "loop", expect=1)

    assert config.load().server("web").options == ("ProxyJump=a@outer.example:2201,b@[::1]:22",)
    assert "circle" in said.row("loop")


def test_a_host_is_reached_through_jump_hosts_that_need_their_own_key(run, saved, start_server, ssh_config):
    with ssh_config.open("a") as file:
        file.write("StrictHostKeyChecking accept-new\n")
    servers = {name: start_server() for name in ("outer", "inner", "web")}
    jumps = {"outer": "none", "inner": "outer", "web": "inner"}
    text = "".join(
        f"Host {name}\n HostName 127.0.0.1\n Port {each.port}\n"
        f" IdentityFile {each.key}\n ProxyJump {jumps[name]}\n"
        for name, each in servers.items()
    )

    run("server", "import", file := saved("theirs", text), "--only", "web")
    file.unlink()

    assert run("server", "info", "web", "--json").json["state"] == "reachable"
    assert [server.logins() for server in servers.values()] == [1, 1, 1]
