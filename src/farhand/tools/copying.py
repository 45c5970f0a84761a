"""`remote_copy`: files and folders between machines, without passing through the model."""

import os
from typing import Any

from pydantic import Field

from farhand.gate.caller import Caller
from farhand.gate.clearance import settle
from farhand.text import visible
from farhand.tools.tool import Arguments, Context, Result, Tool
from farhand.transfer import copying, ends, permission
from farhand.workspace.access import refuse_if_ambiguous


class RemoteCopy(Arguments):
    source: str = Field(
        description="A file or folder: ALIAS:PATH or ssh://ALIAS/PATH on a server, an absolute path on the "
        "local machine, or a path relative to the working directory. `folder/.` means the folder's contents."
    )
    destination: str = Field(
        description="Written the same way. If it is an existing folder, the copy goes inside it; otherwise "
        "it is the copy's own path, and its parent must exist."
    )


def _side(caller: Caller, text: str) -> ends.Side:
    side = ends.parse(text, caller.cwd or caller.workspace or os.getcwd())
    if side.alias is None:
        refuse_if_ambiguous(caller, text)
    return side


async def remote_copy(context: Context, arguments: RemoteCopy) -> Result:
    caller = context.caller
    plan = await ends.plan(
        context.fleet, _side(caller, arguments.source), _side(caller, arguments.destination)
    )
    verdict = await permission.judge(caller, context.files, plan)
    clearance = await settle(caller, copying.action_of(plan), verdict)

    async def progress(done: int, total: int | None) -> None:
        await caller.progress(done, total, visible(f"Copying {plan.source}"))

    try:
        copied = await copying.copy(plan, clearance, progress)
    finally:
        context.files.begin_step()
    return Result("\n".join(map(visible, [copied.summary, *copied.first_warnings])), copied.facts)


TOOLS: tuple[Tool[Any], ...] = (
    Tool(
        name=copying.TOOL,
        description="Copy a file or a folder of any size to a server, from one, or between two, like "
        "`scp -rp`. It is verified before anything is replaced. Files of the same name are overwritten; "
        "others are kept. It may wait for a person's approval if it writes outside the workspace, sends "
        "local files from outside it, or touches credentials.",
        arguments=RemoteCopy,
        handler=remote_copy,
    ),
)
