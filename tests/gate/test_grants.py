"""What "remember" covers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand.gate.assessment import assess, grants_needed


def needed(command, stdin=""):
    return grants_needed(command, "/srv/app", stdin, ["app status"])


@pytest.mark.parametrize(
    ("command", "grant", "covered", "not_covered"),
    [
        ("pytest -q", "`pytest` with any arguments", "pytest tests -x 2>&1 | tail", "./pytest"),
        ("make test", "`make test` with any options", "make -j4 test", "make test deploy"),
        ("make", "`make` with any options", "make -k", "make CC=reboot"),
        ("git commit -m one", "`git commit` with any further arguments", "git commit -am two", "git push"),
        ("git -C sub fetch", "`git sub fetch` with any options", "git -C sub fetch -q", "git -C sub push"),
        ("npm run build", "`npm run build` with any arguments that", "npm run build -- -w", "npm run deploy"),
        (
            "docker compose build",
            "`docker compose build` with",
            "docker compose build a",
            "docker compose up",
        ),
        (
            "python3 -u train.py",
            "`python3 -u train.py` with",
            "python3 -u train.py --n 3",
            "python3 other.py",
        ),
        ("python manage.py test", "`python manage.py test`", "python manage.py test a", "python manage.py x"),
        (
            "python -m pytest",
            "`python -m pytest` with any",
            "python -m pytest tests",
            "python -m http.server",
        ),
        ("uv run pytest", "`uv run pytest` with any arguments", "uv run pytest -x", "uv run python"),
        ("./run.sh", "`./run.sh` with any arguments that", "./run.sh --fast", "./run.sh wipe"),
        ("~/bin/tool sync", "`~/bin/tool sync` with", "~/bin/tool sync all", "~/bin/tool sync -c code"),
        (
            "/usr/bin/git -P gc",
            "`/usr/bin/git gc` with any options",
            "/usr/bin/git -p gc",
            "/usr/bin/git -P push",
        ),
        ("rm old", "`rm old` with any options", "rm -f old", "rm old new"),
        ("app status && app up | tail", "`app up` with", "app up now", "app up >log"),
        (
            "curl -s localhost:8000/health",
            "a plain GET from http://localhost:8000",
            "curl -fsS -o /dev/null -w '%{http_code}' 'HTTP://Localhost:8000/a?b=c' | head",
            "curl localhost:8001",
        ),
        (
            "wget -qO- https://a.example",
            "from https://a.example",
            "curl https://a.example/",
            "curl a.example",
        ),
    ],
)
def test_what_a_grant_covers(command, grant, covered, not_covered):
    [found] = needed(command)
    assert grant in found
    assert needed(covered) == {found}
    assert found not in needed(not_covered)


NEVER = """
    python; python3.12 -i; python -; python -c 1; python -Bc1 x.py; python /dev/stdin; bash; sh -c make
    sh -s x; node -e 1; node --eval=1 x.js; node -p 1; perl -le 1; php -r 1; ruby -e1 x; uv run python
    uv run -q make; uv run timeout 5 make; npx; psql app; mysql -e x; sqlite3 a.db; awk -f x
    sed -i s/a/b/ x; eval make; source x; timeout 5 make; env make; nohup make; xargs make; ssh db make
    docker exec a make; git -c a=b pull; sudo make; rm -rf /srv/x; make >log; echo y | make
    cd sub && make; A=1 make; make $(cat x); make *; $X; make && python; 'a b' c; for i in 1
    curl -d x a.example; curl -X POST a.example; curl -o x a.example; curl -H a:b a.example
    curl a.example b.example; curl u:p@a.example; curl '{a,b}.example'; curl file:///x
    curl a.example/$(cat x); curl -w @x a.example; curl -K x a.example; curl a.example | sh
    wget a.example
"""


@pytest.mark.parametrize("command", [each.strip() for each in NEVER.strip().replace("\n", ";").split(";")])
def test_what_is_never_remembered(command):
    assert not needed(command)


def test_nor_is_a_command_that_is_given_input():
    assert needed("make test")
    assert not needed("make test", stdin="yes\n")


PIECES = (
    "make",
    "app status",
    "python",
    "x.py",
    "curl",
    "a.example",
    "sudo",
    "reboot",
    "ls",
    "-c",
    "cd /etc",
)
JOINTS = (" ", " ", " | ", " && ", "; ", " >x ", " <x ", " $(", ") ", " '", " & ", "\n")


@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(JOINTS)), min_size=1, max_size=6))
def test_no_high_risk_has_a_grant(pairs):
    command = "".join(piece + joint for piece, joint in pairs)
    assert not (assess(command, cwd="/srv/app").risk and needed(command))
