"""Which files and variables the gate takes for credentials. The commands are text: none is ever run."""

import pytest

from farhand.gate.assessment import assess
from farhand.gate.credentials import reads_credentials

SECRET_FILES = """
    .env~ .env-prod .env_local .ENV .env.production.bak prod.env.old app/#.env# .env.swp .env.~2~
    rke2.yaml /etc/rancher/rke2/rke2.yaml redis.conf /etc/redis/redis.conf.dpkg-old /etc/redis/.redis.conf.swp
    .msmtprc /etc/msmtprc acme.json /opt/traefik/ACME.JSON acme.json.2026-01-31 server.key.orig a.key.1.gz
    wp-config.php.save wp-config.php~ terraform.tfstate.1700000000.backup .pgpass.bak .NETRC .npmrc_old
    .ssh.bak/work .aws-backup/cli/cache/a.json .SSH/work /ETC/Shadow /backup/etc/shadow.20260131T101500Z
    /usr/home/ann/.ssh/work /usr/home/ann/.s*/* /var/home/ann/.aws/* /var/root/.ss?/* /private/etc/sh*
    Library/Keychains/login.keychain-db /Library/Keychains/* /Users/ann/Library/Key*/* client.ovpn
    /etc/gitlab-runner/config.toml /var/lib/rancher/rke2/server/cred/passwd .config/hcloud/cli.toml
    .farhand/config.toml .farhand/jobs/a1/command .farhand/jobs/a1/* .farhand/jobs/../config.toml
    /proc/1/* /proc/self/* /proc/*/* /proc/1?/env* /proc/pressure/../self/* /proc/net/../environ
"""
ORDINARY_FILES = """
    .env.example .env-sample.example .env.example.bak environment.yml src/env.py .ssh/id_rsa.pub.old
    .ssh/known_hosts.old .ssh/config.bak tls/fullchain.pem.1 /var/log/redis/redis.log.1 nginx.conf.bak
    /etc/passwd- /etc/pam.d/common-password.orig /usr/home/ann/notes.txt Library/Logs/app.log tokenizer.py
    .farhand/jobs/a1b2/log .farhand/jobs/*/log .farhand/jobs/a1b2/status /proc/pressure/* /proc/net/*
"""


@pytest.mark.parametrize("path", SECRET_FILES.split())
def test_reading_a_credential_asks(path):
    assert assess(f"cat {path}").risk == "credential-read"


@pytest.mark.parametrize("path", ORDINARY_FILES.split())
def test_reading_another_file_is_proved(path):
    assert assess(f"tail {path}").read_only


@pytest.mark.parametrize(
    ("folder", "asks"),
    [
        ("/usr/home", True),
        ("/usr/home/ann", True),
        ("/export/home/ann", True),
        ("~/Library", True),
        ("/Library/Keychains", True),
        ("~/.ssh.old", True),
        ("/usr/home/ann/src", False),
        ("/usr/share", False),
        ("/proc/pressure", False),
    ],
)
def test_a_search_asks_if_credentials_are_kept_below(folder, asks):
    assert assess(f"grep -r x {folder}").read_only != asks
    assert reads_credentials(folder, recursive=True) == asks


def test_a_search_that_leaves_out_hidden_files_may_cover_a_home():
    assert assess("rg TODO ~").read_only


@pytest.mark.parametrize("home", ["/usr/home/ann", "/Users/ann"])
@pytest.mark.parametrize("path", [".ssh/work", ".ssh.bak/work", ".netrc~", "Library/Keychains/login.db"])
def test_a_workspace_does_not_own_the_login_s_credentials(home, path):
    assert assess(f"cat {path}", cwd=home, workspace=home).risk == "credential-read"
    assert assess("cat app/.env~", cwd=home, workspace=home).risk is None
