"""Registering hops, and what becomes of them when their parent changes."""

import json

import pytest

from farhand import Client, MovedError
from farhand.servers import config, registry, sudo_passwords
from tests.support.cli import farhand


@pytest.fixture
def web():
    farhand("server", "add", "web", "deploy@127.0.0.1", "--sudo-password", input="secret\r\n")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--via web", "--via needs one of"),
        ("--via nowhere --as root", "nowhere"),
        ("--via web --as root --container app", "only one of"),
        ("host --as root", "has no host"),
        ("--via web --as root --port 22", "has no port"),
        ("--via web --as=-s", "is not a user name"),
        ("--via web --container=a;b", "is not a container"),
        ("--via hop --as root", "hop"),
        ("--via web --as root --password", "--sudo-password"),
    ],
)
def test_a_bad_hop_is_refused_and_nothing_is_stored(web, flags, expected):
    assert expected in farhand("server", "add", "hop", *flags.split(), input="typed\n", expect=1).stderr
    assert list(config.load().servers) == ["web"]


def test_a_circle_is_refused(web):
    farhand("server", "add", "a", "--via", "web", "--as", "a")
    farhand("server", "add", "b", "--via", "root@a", "--container", "b")
    assert "circle" in farhand("server", "edit", "a", "--via", "b", expect=1).stderr
    listed = json.loads(farhand("server", "list", "--json").stdout)
    assert [each["via"] for each in listed] == [None, "web", "root@a"]


def test_an_alias_of_that_very_spelling_wins(web):
    assert config.load().server("root@web").as_user == "root"
    farhand("server", "add", "root@web", "other.example.com")
    assert config.load().server("root@web").host == "other.example.com"
    assert config.load().server("a@b@root@web").route[-1].as_user == "a@b"


def test_trust_and_the_password_stay_with_the_old_machine(web):
    farhand("server", "add", "app", "--via", "root@web", "--container", "app", "--trusted")
    assert sudo_passwords.of(config.load().server("web")).kept.reveal() == "secret"

    said = farhand("server", "edit", "web", "--port", "2222").stderr

    assert "no longer are: app" in said
    assert "sudo password was for the old address" in said
    assert not config.load().server("app").trusted
    assert sudo_passwords.of(config.load().server("web")) is None


async def test_a_workspace_behind_a_parent_that_is_moved_or_removed_stops_working(server):
    farhand("server", "add", "inner", "--via", "box", "--enter", "env")
    farhand("open", "inner:/srv")
    async with Client("inner:/srv") as agent:
        assert "inner:/srv" in farhand("server", "edit", "box", "--user", "other").stdout
        with pytest.raises(MovedError):
            await agent.files.list()
        registry.update("box", user=server.user)

        assert "inner:/srv" in farhand("server", "remove", "box").stdout
        with pytest.raises(Exception, match="reached through box, which is not registered"):
            await agent.files.list()
        server.register()
        assert [entry.name for entry in await agent.files.list()] == ["home"]
