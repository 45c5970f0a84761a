"""Random edits and commands, followed by undo, restore the tree byte for byte. Faults lose nothing."""

import os
import random
import shlex
import subprocess
from contextlib import suppress

import psutil
import pytest

from farhand import Client, CopyError, FileError, LinkLostError
from farhand.changes import paths, reverting
from farhand.gate.caller import Actor, Caller
from tests.changes.trees import tree
from tests.support.cli import FARHAND, farhand
from tests.support.processes import kill_all, wait_until

NAMES = ["a", "b", "sub", "-dash", "sp ace", "line\nbreak", "é'\"$x*", "caf\udce9", ".hidden", "back\\slash"]
TEXTS = ["", "one\n", "two\r\nthree\r\n", "no end", "$Id$\n"]
COMMANDS = [
    "printf '%s' {text} >{a}",
    "printf '\\0\\377' >>{a}",
    "mkdir -p {a}/{name}/deep",
    "rm -rf {a}",
    "rm -rf {a}; echo file >{a}",
    "rm -rf {a}; mkdir {a}; echo inner >{a}/{name}",
    "rm -rf {a}; ln -s {b} {a}",
    "mv {a} {b}",
    "cp -Rp {a} {b}",
    "ln {a} {b}",
    "[ -L {a} ] || chmod {mode} {a}",
    "[ -L {a} ] || chmod {mode} {a}",
    "echo {mode} >{a}; touch -t 200001010000 {a}",
]


def fill(root):
    for path, text in {
        "a": "one\n",
        "sub/a": "two\r\n",
        "sub/sub/b": "",
        ".gitattributes": "* text ident\n",
    }.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    (root / "sub/empty").mkdir(mode=0o750)
    (root / "sub/a").chmod(0o600)
    (root / "b").symlink_to("sub/a")


async def act_at_random(client, alias, root, chance):
    def path():
        known = sorted(tree(root).keys() - {"."})
        new = os.path.join(chance.choice([".", *known]), chance.choice(NAMES))
        return f"./{chance.choice([*known, new]) if chance.random() < 0.6 else new}"

    file = path()
    with suppress(FileError, CopyError):
        if (kind := chance.random()) < 0.3 and (root / file).is_file() and (root / file).stat().st_nlink > 1:
            pass  # a file tool records one name of a file, and undo makes no hard link
        elif kind < 0.25:
            with suppress(FileError):
                await client.files.read(file)
            await client.files.write(file, chance.choice(TEXTS))
        elif kind < 0.3:
            await client.files.read(file)
            await client.files.edit(file, "o", "0", replace_all=True)
        elif kind < 0.4:
            await client.copy(path(), path())
        else:
            mode = chance.choice(["700", "755", "770", "2775", "711"])
            words = {
                "a": path(),
                "b": path(),
                "name": chance.choice(NAMES),
                "text": chance.choice(TEXTS),
                "mode": mode,
            }
            ran = await client.run(
                alias, chance.choice(COMMANDS).format(**{k: shlex.quote(v) for k, v in words.items()})
            )
            assert ran.change_set or not ran.checkpoint_note


async def check_random_turns(alias, root, in_turn, seed, turns):
    chance = random.Random(seed)
    fill(root)
    async with Client(f"{alias}:/srv/app", ask=lambda _: True) as client:
        person, history = client.acting_for(Caller(actor=Actor.PERSON)), []
        for number in range(turns):
            before, model = tree(root), await in_turn(client, number)
            for _ in range(5):
                await act_at_random(model, alias, root, chance)
            if found := person.changes.of_turn("conversation", number):
                history.append((found.id, before))
            else:
                assert tree(root) == before
        last, undos = tree(root), []
        assert history
        for name, before in reversed(history):
            undos.append((await person.undo(name)).id)
            assert tree(root) == before
        for name in filter(None, reversed(undos)):
            await person.undo(name)
        assert tree(root) == last


SEEDS = range(int(os.environ.get("CHANGES_SEEDS", "1")))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("how", [{}, {"kind": "shell", "unprivileged": True}])
async def test_undo_restores_the_tree(start_server, in_turn, how, seed):
    server = start_server(**how).register(checkpoints=True)
    await check_random_turns("box", server.local("/srv/app"), in_turn, f"{how}{seed}", 6)


@pytest.mark.parametrize("seed", SEEDS)
async def test_through_sudo_it_restores_owners_too(start_machine, in_turn, configure, seed):
    root = start_machine().local("/srv/app")
    configure(checkpoints=True)
    (root / "sub/sub").mkdir(parents=True)
    (root / "sub/theirs").write_text("of another user\n")
    for path in ("sub", "sub/theirs"):
        os.chown(root / path, 4243, 4243)
    await check_random_turns("root@box", root, in_turn, seed, 4)


EVERY_KIND = (
    "echo new >a; chmod 444 a; rm b; mkdir b; echo x >b/x; chmod 555 b; rm -r sub/sub; ln -s a sub/sub; "
    "rm sub/a; rmdir sub/empty; chmod 700 ."
)


async def test_an_undo_that_is_cut_at_any_step_can_go_on_or_be_taken_back(start_server, monkeypatch):
    root = start_server(unprivileged=True).register(checkpoints=True).local("/srv/app")
    fill(root)
    steps_left, real_alter, real_write = 0, paths.alter, reverting._write

    def spend(wanted):
        nonlocal steps_left
        allowed, steps_left = min(wanted, steps_left), max(steps_left - wanted, 0)
        return allowed

    async def alter(host, alterations):
        allowed = spend(len(alterations))
        failed = await real_alter(host, alterations[:allowed])
        if allowed < len(alterations):
            raise LinkLostError("The link was cut.")
        return failed

    async def write(*arguments):
        if not spend(1):
            raise LinkLostError("The link was cut.")
        await real_write(*arguments)

    monkeypatch.setattr(paths, "alter", alter)
    monkeypatch.setattr(reverting, "_write", write)
    async with Client("box:/srv/app", ask=lambda _: True) as client:
        before, name = tree(root), (await client.run("box", EVERY_KIND)).change_set
        after, cuts = tree(root), 0
        while True:
            steps_left = cuts
            try:
                await client.undo(name)
                break
            except LinkLostError as error:
                assert f"Undo {name} again" in str(error)  # noqa: PT017
            steps_left, cuts = 999, cuts + 1
            if cuts % 2:
                await client.undo()
                assert tree(root) == before
            await client.undo(client.changes.get().id)
            assert tree(root) == after

    assert (tree(root), cuts > 15) == (before, True)


@pytest.mark.parametrize("victim", ["farhand", "the connection"])
async def test_an_undo_that_is_killed_half_way_is_finished_by_the_next(box, model, victim):
    root = box.local("/srv/app")
    for number in range(60):
        box.put(f"/srv/app/many/{number}", f"{number}\n").chmod(0o640)
    before = tree(root)
    await model.run("box", "rm -r many; echo two >main.py")
    await model.close()
    obstacle = box.put(
        "/srv/app/.farhand-main.py.lock", f"{os.getpid()}-0\n"
    )  # so that it cannot finish first

    with subprocess.Popen([*FARHAND, "undo", "--yes"], stdout=subprocess.DEVNULL) as undoing:
        wait_until((root / "many/0").exists)
        kill_all([psutil.Process(undoing.pid)] if victim == "farhand" else box.session_processes())
    wait_until(lambda: kill_all(left := box.session_processes()) or not left)
    obstacle.unlink()
    assert "[cut short]" in farhand("changes").stdout
    farhand("undo", "--yes")

    assert {name: each for name, each in tree(root).items() if ".farhand-" not in name} == before
