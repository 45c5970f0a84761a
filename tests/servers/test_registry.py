import re
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from farhand import store
from farhand.errors import ConfigError, InputError, UnknownServerError
from farhand.servers import config, defaults, registry
from farhand.servers.server import Server, alias_from

BY_HAND = """\
# My machines
version = 1
always_ask = true  # for now

# The shop
[servers.web]
host = "web.example"  # behind the balancer
port = 2222

# Do not touch on Fridays
[servers.db]
host = "db.example"

# The last one
[servers.cache]
host = "cache.example"
"""

WRITER = """
import sys
from farhand.servers import registry
from farhand.servers.server import Server
print(flush=True), input()
for number in range(8):
    registry.add(Server(alias=f"{sys.argv[1]}{number}", host="web.example"))
"""


def test_concurrent_writers_lose_nothing_and_a_reader_sees_only_whole_files(config_file):
    config_file.write_text(BY_HAND)
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name], stdin=-1, stdout=-1) for name in "abcd"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.close()

    while any(writer.poll() is None for writer in writers):
        assert "db" in config.load().servers

    assert [writer.returncode for writer in writers] == [0] * 4
    assert len(config.load().servers) == 3 + 4 * 8
    assert config_file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_change_leaves_the_comments_where_they_were(config_file, newline):
    config_file.write_text(BY_HAND, newline=newline)

    registry.update("web", host="shop.example", user="deploy")
    config.set_setting("exec_timeout_ms", "5000")
    registry.add(Server(alias="new", host="new.example"))

    expected = (
        BY_HAND.replace("web.example", "shop.example")
        .replace("2222\n", '2222\nuser = "deploy"\n')
        .replace("for now\n", "for now\nexec_timeout_ms = 5000\n")
    ) + '\n[servers.new]\nhost = "new.example"\n'
    assert config_file.read_bytes() == expected.replace("\n", newline).encode()


def test_removing_a_server_keeps_the_comment_above_the_next(config_file):
    config_file.write_text(BY_HAND)
    registry.remove("db")
    assert '# The last one\n[servers.cache]\nhost = "cache.example"\n' in config_file.read_text()
    assert "db.example" not in config_file.read_text()


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\ufeff" + BY_HAND, id="byte order mark"),
        pytest.param(BY_HAND.rstrip(), id="no last newline"),
        pytest.param(BY_HAND.replace("\n", "  \n\n\t"), id="blank lines and indents"),
        pytest.param(BY_HAND.replace("version = 1\n", "").replace('"', "'"), id="no version, single quotes"),
        pytest.param(BY_HAND.replace("2222", '"2222"').replace("true", '"True"'), id="values as text"),
        pytest.param(
            'always_ask = true\n[servers]\nweb = { host = "web.example", port = 2222 }\n', id="inline tables"
        ),
    ],
)
def test_a_file_as_people_save_it_is_read_and_can_be_changed(config_file, text):
    config_file.write_text(text)

    registry.update("web", user="deploy")
    registry.add(Server(alias="new", host="new.example"))
    config.set_setting("classifier", "acme/small")

    loaded = config.load()
    assert (loaded.settings.always_ask, loaded.settings.classifier.model) == (True, "small")
    assert loaded.server("web").destination.address == "deploy@web.example:2222"
    assert loaded.server("new").host == "new.example"


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("port = 2222", "port = ", 8, "not valid TOML"),
        ("port = 2222", "port = 70000", 8, "from 1 to 65535"),
        ("port = 2222", "Port = 2222", 8, "Did you mean 'port'?"),
        ("port = 2222", 'tags = "prod"', 8, "must be a list"),
        ("port = 2222", 'password = "hunter2"', 8, "--password"),
        ("port = 2222", "exec_timeout_ms = 1", 8, "Move it above"),
        ("port = 2222", "port\u00a0= 2222", 8, "no-break space"),
        ("port = 2222", "user = \u201cme\u201d", 8, "curly quotes"),
        ("port = 2222", r'identity = "C:\Users\me\key"', 8, "single quotes"),
        ("port = 2222", 'user = "\udce9"', 8, "not UTF-8"),
        ('host = "db.example"', "", 11, "host is missing"),
        ('host = "db.example"', 'host = "-oProxyCommand=x"', 12, "not a host name"),
        ("servers.db", "servers.WEB", 11, "already a server called 'web'"),
        ("servers.db", "servers.db.eu", 11, "Quote an alias"),
        ("always_ask = true", "always_ask = 'often'", 3, "always_ask"),
        ("version = 1", "version = 0", 2, "must be the number 1"),
        ("# My machines", "```toml", 1, "``` lines"),
        ("\n", "\r", 1, "carriage return"),
    ],
)
def test_a_bad_edit_is_reported_by_line_and_never_overwritten(config_file, old, new, line, words):
    content = BY_HAND.replace(old, new).encode(errors="surrogateescape")
    config_file.write_bytes(content)
    attempts = (
        config.load,
        lambda: registry.add(Server(alias="new", host="new.example")),
        lambda: registry.remove("cache"),
        lambda: config.set_setting("enabled", False),
    )

    for attempt in attempts:
        with pytest.raises(ConfigError) as raised:
            attempt()
        assert f"{config_file}, line {line}: " in str(raised.value)
        assert words in str(raised.value)
        assert "hunter2" not in str(raised.value)
    assert config_file.read_bytes() == content


def test_a_layout_that_cannot_be_changed_faithfully_is_left_alone(config_file):
    text = 'servers.web.host = "web.example"\nservers.web.port = 2222\n'
    config_file.write_text(text)
    with pytest.raises(ConfigError, match="make this change by hand"):
        registry.add(Server(alias="new", host="new.example"))
    assert config_file.read_text() == text
    assert config.load().server("web").port == 2222


def test_a_new_file_has_a_version_and_a_newer_one_is_left_alone(config_file):
    registry.add(Server(alias="web", host="web.example"))
    assert config_file.read_text() == 'version = 1\n\n[servers.web]\nhost = "web.example"\n'

    config_file.write_text("version = 2\nfleet = []\n")
    with pytest.raises(ConfigError, match="newer Farhand"):
        config.set_setting("enabled", False)
    assert config_file.read_text() == "version = 2\nfleet = []\n"


@pytest.mark.parametrize(("content", "words"), [('{"version": 2}', "newer Farhand"), ('{"by_', "damaged")])
def test_a_state_file_that_cannot_be_read_is_left_alone(content, words):
    file = store.make_folder() / "defaults.json"
    file.write_text(content)
    with pytest.raises(ConfigError, match=words):
        defaults.choose("/project", "web")
    assert file.read_text() == content


def test_a_linked_config_stays_a_link(config_file, isolated):
    (isolated / "dotfiles.toml").write_text(BY_HAND)
    config_file.symlink_to(isolated / "dotfiles.toml")
    registry.remove("web")
    assert config_file.is_symlink()
    assert list(config.load().servers) == ["db", "cache"]


def test_removing_a_server_drops_the_defaults_that_name_it(config_file):
    config_file.write_text(BY_HAND)
    defaults.choose("/one", "web")
    defaults.choose("/two", "db")
    registry.remove("web")
    assert (defaults.of("/one"), defaults.of("/two")) == (None, "db")


def test_a_batch_with_one_taken_alias_adds_nothing(config_file):
    config_file.write_text(BY_HAND)
    with pytest.raises(InputError, match="already a server called 'db'"):
        registry.add_all([Server(alias=alias, host="web.example") for alias in ("fresh", "DB")], {})
    assert config_file.read_text() == BY_HAND


def test_an_unknown_alias_or_tag_is_answered_with_the_known_ones():
    registry.add(Server(alias="staging", host="web.example", tags=("eu",)))
    with pytest.raises(UnknownServerError, match="Did you mean 'staging'"):
        config.load().select("stagign")
    with pytest.raises(UnknownServerError, match="tags in use: eu"):
        config.load().select("tag:us")


CHANGES = {
    "add": lambda alias: registry.add(Server(alias=f"{alias}2", host="new.example")),
    "edit": lambda alias: registry.update(alias, host="moved.example", user="me", port=None),
    "remove": registry.remove,
    "set": lambda alias: config.set_setting("classifier", f"acme/{alias}"),
    "unset": lambda _: config.unset_setting("classifier"),
}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    changes=st.permutations(list(CHANGES)),
    aliases=st.lists(st.sampled_from(["web", "db", "cache"]), min_size=5, max_size=5),
    ending=st.sampled_from(["", '\n# Cheap\n[classifier]\nprovider = "a"\nmodel = "b"\n']),
)
def test_each_comment_stays_above_its_table_through_any_changes(config_file, changes, aliases, ending):
    config_file.write_text(BY_HAND + ending)
    for change, alias in zip(changes, aliases, strict=True):
        if alias in config.load().servers:
            CHANGES[change](alias)
        text = config_file.read_text()
        for comment, header in re.findall(r"(#.*\n)(\[.*)", BY_HAND + ending):
            assert text.count(comment) == 1
            assert header not in text or comment + header in text


def test_a_label_gives_one_alias_however_its_accents_were_saved():
    assert alias_from("Cafe\u0301 prod") == alias_from("Caf\u00e9 prod") == "Caf\u00e9-prod"


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(label=st.text(), description=st.text())
def test_any_label_and_description_survive_the_file(label, description):
    server = Server.checked(alias=alias_from(label) or "box", host="web.example", description=description)
    registry.add(server)
    assert config.load().servers == {server.alias: server}
    registry.remove(server.alias)
