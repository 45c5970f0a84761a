"""What the page only shows: the user guide and the audit log."""

import asyncio
from importlib import resources
from typing import Any

from farhand.gate import audit
from farhand.harness.wire import Call, Method
from farhand.text import visible

RECORDS = 200


async def guide(_: Call, language: str) -> str:
    """As Markdown, in English unless there is one in that language."""
    guides = {file.name: file for file in resources.files("farhand_guide").iterdir()}
    return guides.get(f"{language.partition('-')[0]}.md", guides["en.md"]).read_text(encoding="utf-8")


async def recent_records(_: Call) -> list[dict[str, Any]]:
    """Newest first."""
    records = await asyncio.to_thread(audit.recent, RECORDS)  # a long log must not hold up the agent's calls
    return [
        {
            name: visible(value, keep="\n\t") if isinstance(value, str) else value
            for name, value in record.model_dump(mode="json").items()
        }
        for record in reversed(records)
    ]


QUESTIONS: dict[str, Method] = {"guide": guide, "audit": recent_records}
