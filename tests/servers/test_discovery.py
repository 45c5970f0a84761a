import os

import pytest

from farhand.errors import UnknownServerError
from farhand.servers import config
from farhand.ssh import discovery

HOSTS = """\
# The shop
Host web front
    HostName web.example
    User deploy
    Port 2222

Host *.internal !db.internal db?
    User nobody
"""


def found():
    return {host.name: host.problem or host.address for host in discovery.hosts(config.load().settings)}


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(HOSTS, id="clean"),
        pytest.param(HOSTS.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(HOSTS.replace("Host", "HOST").replace("User", "user"), id="letter case"),
        pytest.param(HOSTS.replace("Host ", "\tHost = ").replace("Port ", "Port="), id="equals signs"),
        pytest.param(HOSTS.replace("web front", '"web"\tfront  # not a host'), id="quotes and a comment"),
        pytest.param(HOSTS.replace("\n", " \n\n").rstrip(), id="blank lines"),
        pytest.param(HOSTS.replace("shop", "caf\udce9"), id="Latin-1 comment"),
    ],
)
def test_names_are_found_and_ssh_resolves_them(ssh_config, text):
    ssh_config.write_bytes(text.encode(errors="surrogateescape"))
    assert found() == {"web": "deploy@web.example:2222", "front": "deploy@web.example:2222"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (HOSTS.encode("utf-8-sig"), "byte order mark"),
        (HOSTS.encode("utf-16"), "UTF-16"),
        (HOSTS.replace("User deploy", "User\u00a0deploy").encode(), "no-break space"),
        (HOSTS.replace("Port", "Prot").encode(), "line 5"),
    ],
    ids=["BOM", "UTF-16", "no-break space", "typo"],
)
def test_a_config_that_ssh_rejects_is_listed_with_the_cause(run, ssh_config, content, words):
    ssh_config.write_bytes(content)
    said = run("server", "list")
    assert said.row("web") == "web ssh config, read-only"
    assert words in said.err


def test_include_is_followed_after_match_all(ssh_config, isolated):
    folder = isolated / "home/.ssh"
    (folder / "config.d").mkdir(parents=True)
    (folder / "config.d/10-web").write_text(
        'Host web\n  HostName web.example\nMatch all\nInclude "~/my hosts"\n'
    )
    (folder / "config.d/20-db").write_text("Host db\n  HostName db.example\n")
    (isolated / "home/my hosts").write_text("Host cache\n  Port 2200\n")
    ssh_config.write_text(
        "User me\nHost first\n  Port 2201\nMatch all\nInclude config.d/* missing\nHost last\n"
    )

    assert list(found().items()) == [
        ("first", "me@first:2201"),
        ("web", "me@web.example"),
        ("cache", "me@cache:2200"),
        ("db", "me@db.example"),
        ("last", "me@last"),
    ]


def test_a_loop_or_a_pipe_among_the_includes_does_not_hang(ssh_config, isolated):
    os.mkfifo(isolated / "pipe")
    ssh_config.write_text(f"Include {ssh_config} {isolated}/pipe\nHost web\n")
    assert discovery.host_names(config.load().settings) == ["web"]


def test_a_missing_config_is_an_empty_list_and_a_new_one_is_seen_at_once(ssh_config):
    ssh_config.unlink()
    assert found() == {}
    ssh_config.write_text("Host web\n  User me\n")
    assert found() == {"web": "me@web"}


def test_a_name_that_looks_like_an_option_is_never_given_to_ssh(ssh_config):
    ssh_config.write_text("Host -V cafe\u0301\n")
    assert discovery.host_names(config.load().settings) == ["cafe\u0301"]
    assert "not a host name" in found()["-V"]


def test_hosts_are_listed_read_only_and_suggested_in_errors(run, ssh_config):
    ssh_config.write_text(HOSTS)
    assert run("server", "list").row("web") == "web deploy@web.example:2222 ssh config, read-only"
    assert run("server", "list", "--json").json == []
    assert "farhand server import --only web" in run("server", "remove", "web", expect=1).err
    with pytest.raises(UnknownServerError, match="Did you mean 'front'"):
        config.load().server("fornt")
