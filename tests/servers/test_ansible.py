"""Importing what `ansible-inventory --list` prints. The samples are shaped as by ansible-core 2.19."""

import json
import random

import pytest

from farhand.servers import ansible, config
from farhand.ssh.passwords import Passwords
from tests.support.cli import farhand

VAULTED = {"__ansible_vault": "$ANSIBLE_VAULT;1.1;AES256\n3336323965\n"}
INVENTORY = {
    "_meta": {
        "hostvars": {
            "web1": {
                "ansible_host": "web1.example",
                "ansible_port": 2222,
                "ansible_user": "deploy",
                "ansible_ssh_private_key_file": "~/.ssh/web",
                "motd": "Café {{ lookup('env', 'X') }}",
            },
            "db": {"ansible_host": "{{ inventory_hostname }}.{{domain}}", "domain": "example"},
        },
        "profile": "inventory_legacy",
    },
    "all": {"children": ["ungrouped", "empty", "prod"]},
    "db-eu": {"hosts": ["db"]},
    "eu": {"children": ["db-eu"]},
    "prod": {"children": ["web", "eu"]},
    "ungrouped": {"hosts": ["lonely.example"]},
    "web": {"hosts": ["web1"]},
}
TEXT = json.dumps(INVENTORY, indent=4, ensure_ascii=False)
SERVERS = {
    "web1": ("deploy@web1.example:2222", "~/.ssh/web", ("web", "prod")),
    "db": ("db.example", None, ("db-eu", "eu", "prod")),
    "lonely.example": ("lonely.example", None, ()),
}


def registered():
    return {alias: (each.address, each.identity, each.tags) for alias, each in config.load().servers.items()}


def with_hosts(hostvars, **groups):
    return json.dumps({"_meta": {"hostvars": hostvars}, "ungrouped": {"hosts": [*hostvars]}, **groups})


@pytest.fixture
def imported(run, isolated):
    def imported(content, expect=0):
        (isolated / "inventory").write_bytes(content.encode() if isinstance(content, str) else content)
        return run("server", "import", isolated / "inventory", "--all", expect=expect)

    return imported


@pytest.mark.parametrize(
    "text", [TEXT, TEXT.replace("\n", "\r\n"), f"\ufeff{TEXT}", json.dumps(INVENTORY)], ids=range(4)
)
def test_hosts_become_servers_and_all_their_groups_tags(imported, text):
    imported(text)
    assert registered() == SERVERS


def test_from_a_pipe_and_a_second_inventory_with_the_same_name():
    farhand("server", "import", "-", "--only", "web1", "db", input=TEXT)
    farhand("server", "import", "-", "--all", input=with_hosts({"db": {"ansible_host": "staging.example"}}))

    assert {alias: address for alias, (address, *_) in registered().items()} == {
        "web1": "deploy@web1.example:2222",
        "db": "db.example",
        "db-2": "staging.example",
    }
    assert "is empty" in farhand("server", "import", "-", "--all", expect=1).stderr


def test_what_is_carried_over_and_what_is_said_of_the_rest(imported):
    arguments = "-o 'ProxyCommand=ssh -W %h:%p gate' -oStrictHostKeyChecking=no -A -l me -p 9"
    hosts = {
        "old": {"ansible_ssh_host": "10.0.0.9", "ansible_host": "10.0.0.8", "ansible_password": "007"},
        "far": {"ansible_ssh_common_args": arguments, "ansible_port": "22", "ansible_password": VAULTED},
        "cloud": {
            "ansible_host": {"__ansible_unsafe": "10.0.0.7"},
            "ansible_connection": "ansible.builtin.ssh",
        },
    }
    odd = {"env:prod, eu": {"hosts": [{"__ansible_unsafe": "cloud"}], "children": ["env:prod, eu"]}}

    said = imported(with_hosts(hosts, **odd)).err

    old, far, cloud = map(config.load().server, hosts)
    assert (old.host, far.address, cloud.host, cloud.tags) == (
        "10.0.0.9",
        "me@far:22",
        "10.0.0.7",
        ("env-prod-eu",),
    )
    assert far.options == ("ProxyCommand=ssh -W %h:%p gate", "ForwardAgent=yes")
    assert [alias for alias in hosts if alias in Passwords.load().model_dump_json()] == ["old"]
    for words in [
        "far: Its ssh option StrictHostKeyChecking is left out.",
        "far: Its ansible_password is encrypted with ansible-vault. Give the password with",
        "cloud: Its group 'env:prod, eu' is the tag env-prod-eu.",
    ]:
        assert words in said
    assert "did not get the tag new" in imported(with_hosts(hosts, new={"hosts": ["old"]})).err


def test_a_host_that_cannot_be_imported_says_why_and_stops_no_other(imported):
    problems = [
        ({"ansible_connection": "winrm"}, "Its ansible_connection is winrm, not ssh."),
        ({"ansible_connection": "community.docker.docker"}, "server add --container"),
        ({"ansible_host": VAULTED}, "Its ansible_host is encrypted with ansible-vault."),
        ({"ansible_user": "{{ name }}", "name": VAULTED}, "Its name is encrypted"),
        ({"ansible_user": "{{ lookup('env', 'USER') }}"}, "Its ansible_user is a template"),
        ({"ansible_user": "{{ ansible_user }}"}, "is a template"),
        ({"ansible_user": "{{ unset }}"}, "is a template"),
        ({"ansible_port": [22]}, "must be one value"),
        ({"ansible_port": "ssh"}, "port"),
        ({"ansible_host": "-oProxyCommand=x"}, "not a host name"),
        ({"ansible_ssh_common_args": "-F ssh.cfg"}, "cannot be carried over: option -F"),
    ]
    hosts = {f"host{number}": variables for number, (variables, _) in enumerate(problems)}
    exported = {"hosts": ["grouped"], "vars": {"ansible_user": "deploy"}}

    said = imported(with_hosts(hosts | {"fine": {}}, web=exported), expect=1)

    for alias, (_, words) in zip(hosts, problems, strict=True):
        assert words in said.row(alias)
    assert "without --export" in said.row("grouped")
    assert [*registered()] == ["fine"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (TEXT.encode("utf-16"), "Save the file as UTF-8"),
        (f"[WARNING]: Invalid characters were found in group names\n{TEXT}", "holds Ansible's warnings too"),
        ("[web]\r\nweb1 ansible_user=deploy\r\n", "Ansible must read first"),
        ("all:\n  hosts:\n    web1:\n", "ansible-inventory -i FILE --list"),
        (VAULTED["__ansible_vault"], "encrypted with ansible-vault"),
        (TEXT[:-40], "not valid JSON"),
    ],
    ids=range(6),
)
def test_what_is_not_that_json_is_refused_with_the_cause(imported, content, words):
    assert words in imported(content, expect=1).err
    assert registered() == {}


def test_any_shape_gives_entries_or_problems():
    chance = random.Random(1)
    keys = ["hosts", "children", "vars", "a", "all", "__ansible_unsafe", "__ansible_vault", "ansible_host"]
    keys += ["ansible_ssh_args", "ansible_password", "ansible_connection"]

    def anything(depth):
        if depth and chance.random() < 0.7:
            items = {chance.choice(keys): anything(depth - 1) for _ in range(chance.randrange(4))}
            return chance.choice([items, items, [*items.values()]])
        return chance.choice([None, 1, "a", "all", "{{ a }}", "{{ a }}{{ a }}", "-o '", "ssh", "\ud800"])

    found = []
    for _ in range(1000):
        groups = {chance.choice(keys): anything(3) for _ in range(3)}
        found += ansible.entries({"_meta": {"hostvars": anything(3)}, **groups})
    assert all(bool(each.problem) != bool(each.fields.get("host")) for each in found)
    assert {bool(each.problem) for each in found} == {True, False}
