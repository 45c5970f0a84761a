"""Which paths hold credentials."""

import re
from fnmatch import translate

from farhand.gate.paths import from_home, resolve
from farhand.gate.wildcards import (
    DEEP,
    HOME,
    NAME,
    ONE,
    STAR,
    UNKNOWN,
    from_glob,
    is_known,
    literal,
    may_match,
)

# Each place is a file, or a folder with `/*` for all that is below it.
_IN_A_HOME = """
    .ssh/* .gnupg/* .aws/* .azure/* .kube/* .oci/* .password-store/* .docker/config.json .config/gcloud/*
    .config/gh/hosts.yml .config/hub .config/glab-cli/config.yml .config/rclone/rclone.conf .config/doctl/*
    .config/containers/auth.json .config/sops/* .config/op/* .config/git/credentials .local/share/keyrings/*
    .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties
    .composer/auth.json .config/composer/auth.json .terraform.d/credentials.tfrc.json .terraformrc
    .cache/huggingface/token .farhand/* .dsh/* .netrc .pgpass .my.cnf .mylogin.cnf .git-credentials .npmrc
    .pypirc .s3cfg .boto .vault-token .bash_history .zsh_history .mysql_history .psql_history
"""
_IN_THE_SYSTEM = """
    etc/shadow etc/shadow- etc/gshadow etc/gshadow- etc/master.passwd etc/spwd.db etc/security/opasswd
    etc/ssh/ssh_host_rsa_key etc/ssh/ssh_host_ecdsa_key etc/ssh/ssh_host_ed25519_key etc/ssl/private/*
    etc/pki/tls/private/* etc/letsencrypt/live/?/privkey.pem etc/letsencrypt/archive/?/privkey1.pem
    etc/letsencrypt/keys/* etc/letsencrypt/accounts/* etc/wireguard/* etc/ipsec.secrets etc/krb5.keytab
    etc/ppp/chap-secrets etc/ppp/pap-secrets etc/NetworkManager/system-connections/* etc/mysql/debian.cnf
    etc/wpa_supplicant/wpa_supplicant.conf etc/postfix/sasl_passwd etc/apt/auth.conf etc/apt/auth.conf.d/*
    etc/kubernetes/admin.conf etc/kubernetes/super-admin.conf etc/kubernetes/kubelet.conf
    etc/kubernetes/pki/* etc/rancher/k3s/k3s.yaml etc/credstore/* var/lib/rancher/k3s/server/token
    var/lib/tailscale/tailscaled.state var/backups/shadow.bak var/backups/gshadow.bak run/secrets/*
    run/credentials/* var/run/secrets/* proc/?/environ proc/?/task/?/environ proc/?/mem
    proc/kcore dev/mem
"""
_HOMES = ("root", "home/?", "Users/?")
_PLACES = [
    *(place.split("/") for place in _IN_THE_SYSTEM.split()),
    *(f"{home}/{place}".split("/") for home in _HOMES for place in _IN_A_HOME.split()),
]
# A copy of a place, as in a backup, a container's root or a service's home, is as secret as the place.
_A_PLACE = re.compile(
    "/(?:"
    + "|".join(re.escape(each).replace(r"/\*", "/.+") for each in (_IN_A_HOME + _IN_THE_SYSTEM).split())
    + r"|proc/.+/(?:environ|mem)|etc/g?shadow[.~][^/]*|\.?secrets/[^.]+(?:\.(?:txt|json|ya?ml))?)\Z",
    re.DOTALL,
)
_SECRET_FOLDERS = tuple(f"/{each[:-2]}" for each in (_IN_A_HOME + _IN_THE_SYSTEM).split() if each[-1] == "*")


def _any_of(globs: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs.split())), re.IGNORECASE)


_SECRET_NAME = _any_of("""
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *_rsa *_ed25519 *_ecdsa ssh_host_*_key deploy_key *.key *.pem *.p12
    *.pfx *.ppk *.jks *.keystore *.keytab *.kdbx *.tfstate *.tfstate.backup *.tfvars .env .env.* *.env .envrc
    .htpasswd htpasswd credentials .credentials credentials.json credentials.y*ml credentials.xml secret.y*ml
    secrets.y*ml secrets.json secrets.toml *.secret .secrets service-account*.json client_secret*.json
    kubeconfig *.kubeconfig wp-config.php .vault_pass* .erlang.cookie *.key.bak
    database.yml *password *password.txt *passwords.txt token *[-_.]token *token.txt token.json api[-_]key
    api[-_]key.txt secrets.txt credentials.txt credentials.csv
""")
_PUBLIC_NAME = _any_of("""
    *.pub known_hosts known_hosts.old authorized_keys *.example *.sample *.template *.dist *.crt cert.pem
    cert[0-9].pem *[-_.]cert.pem *chain.pem *chain[0-9].pem ca.pem cacert.pem *-bundle.pem dhparam*.pem
""")
_TYPICAL_NAMES = ("id_rsa", "id_ed25519", "id_ecdsa", "server.key", "privkey.pem", "credentials", ".env")


def _is_public(path: str, name: str) -> bool:
    if path.endswith(("/.ssh/config", "/.aws/config", "/pam.d/common-password")):
        return True
    return bool(_PUBLIC_NAME.match(name)) or (path.startswith("/etc/ssl/certs/") and name.endswith(".pem"))


def _matches(pattern: str, name: str, *, dots: bool) -> bool:
    """A shell's wildcards pass over a leading dot; those of a program that walks folders do not."""
    if name in ("?", "*") or pattern == name:
        return True
    return (dots or name[0] != "." or pattern[0] not in (STAR, ONE, NAME)) and may_match(pattern, name)


def _reaches(parts: list[str], place: list[str], *, hidden: bool) -> bool:
    for index, part in enumerate(parts):
        if index == len(place):
            return False
        if place[index] == "*":
            return True
        if part == DEEP:
            if not hidden and any(each[0] == "." for each in place[index:]):
                return False
            if place[-1] == "*":  # a search for `*.py` finds no key there, though `*` or `*.json` may
                usual = (*_TYPICAL_NAMES, "config", "key.json", "wg0.conf", "password", "token")
                return any(_matches(parts[-1], name, dots=True) for name in usual)
            return _matches(parts[-1], place[-1], dots=True)
        if not _matches(part, place[index], dots=False):
            return False
    return len(parts) == len(place)


def _may_be_secret_name(name: str, *, dots: bool) -> bool:
    # Any folder might hold a key, so a bare `*` is no evidence of one.
    specific = not is_known(name) and name.strip(STAR + ONE + NAME)
    return bool(specific) and any(_matches(name, each, dots=dots) for each in _TYPICAL_NAMES)


def is_credential(path: str, *, hidden: bool = True) -> bool:
    """Whether a resolved path, which may hold wildcards, is or could expand to a credential file.

    Without `hidden`, `DEEP` leaves out the names that begin with a dot.
    """
    parts = path.split("/")[1:] or [path]
    if _is_public(path, parts[-1]):
        return False
    if _A_PLACE.search(path) or _SECRET_NAME.match(parts[-1]):
        return True
    if UNKNOWN in path:  # it could be anything, which is no evidence
        return False
    if _may_be_secret_name(parts[-1], dots=DEEP in path):
        return True
    return not is_known(path) and any(_reaches(parts, place, hidden=hidden) for place in _PLACES)


def is_login_credential(path: str) -> bool:
    """Whether a resolved path is the account's or the system's own, rather than a project's."""
    parts = path.split("/")[1:]
    return DEEP not in path and any(_reaches(parts, place, hidden=True) for place in _PLACES)


def files_below(folder: str, include: str | None = None) -> list[str]:
    """Paths with wildcards for the files that a search of `folder` reads, given a glob for their names."""
    names = ["*"]
    if include and not include.startswith("!") and "\\" not in include:
        before, brace, rest = include.partition("{")
        choices, _, after = rest.partition("}")
        if "{" not in rest:
            names = [before + choice + after for choice in choices.split(",")] if brace else [include]
    return [f"{folder}/{DEEP}/{from_glob(name.rpartition('/')[2] or '*')}" for name in names]


def reads_credentials(path: str, *, recursive: bool = False, include: str | None = None) -> bool:
    """Whether reading `path`, or with `recursive` the files below it that match `include`, reaches one."""
    path = from_home(literal(path))
    targets = files_below(path, include and literal(include)) if recursive else [path]
    resolved = [each for target in targets for each in resolve(target, HOME)]
    return any(is_credential(each) or each.endswith(_SECRET_FOLDERS) for each in resolved)
