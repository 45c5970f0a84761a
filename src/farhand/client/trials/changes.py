"""Trials of what keeps a model's changes in bounds: the sandbox, checkpoints and undo.

They are made whether or not the person has switched those on.
"""

from farhand.client.trials.bench import Bench, PartlyError, UntriedError, expect
from farhand.errors import FarhandError


async def confine(bench: Bench) -> str:
    if bench.server.is_unregistered_user:
        raise UntriedError("There is no sandbox as USER@ALIAS. Register the user as a hop to have one.")
    model = bench.model(sandbox="on")
    inside = await model.run(bench.alias, bench.here("echo written >inside && cat inside"))
    if not (sandbox := inside.sandbox):
        raise FarhandError("The command ran outside the sandbox.")
    if sandbox.enforcement == "none":
        raise UntriedError(f"There is no sandbox here, since {sandbox.why_it_does_not_hold}.")
    expect("What a confined command wrote and said", inside.stdout + inside.stderr, "written\n")
    beyond = f'mkdir -p "$HOME/{bench.name}/beyond"'
    if (await model.run(bench.alias, beyond)).succeeded:
        raise FarhandError("A confined command wrote in the login's home, beyond its workspace.")
    if not (await bench.person.run(bench.alias, '[ -w "$HOME" ]')).succeeded:
        raise PartlyError(
            "A confined command ran. The login cannot write in its home, so no denial was seen."
        )
    seen = "a confined command wrote in its workspace, and could not in the home"
    if sandbox.gaps:
        raise PartlyError(f"{seen}. With the sandbox {sandbox.summary}")
    return seen


async def undo_an_edit(bench: Bench) -> str:
    model = bench.model()
    await bench.shell("echo before >file")
    await model.files.read("file")
    await model.files.edit("file", "before", "after")
    expect("The edit's diff", [*(await model.changes.diff())[0].diff[-2:]], ["-before", "+after"])
    await model.undo()
    expect("The file after the undo", await bench.shell("cat file"), "before\n")
    return "a model's edit was shown as a diff, and taken back"


async def undo_a_command(bench: Bench) -> str:
    if not await bench.has("git"):
        raise UntriedError("They need git on the server.")
    model = bench.model(checkpoints=True)
    await bench.shell("echo one >changed && echo two >removed")
    ran = await model.run(bench.alias, bench.here("echo more >>changed; rm removed; echo three >created"))
    if not ran.change_set:
        raise FarhandError(f"No change was recorded: {ran.checkpoint_note or 'the checkpoints saw none'}.")
    await model.undo(ran.change_set)
    expect("What the folder held after the undo", await bench.shell("cat ./*"), "one\ntwo\n")
    return "what a command changed, removed and created was found, and put back"
