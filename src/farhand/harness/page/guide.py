"""The user guide, which the Servers page shows."""

from importlib import resources

from farhand.harness.wire import Call, Method


async def guide(_: Call, language: str) -> str:
    """As Markdown, in English unless there is one in that language."""
    guides = {file.name: file for file in resources.files("farhand_guide").iterdir()}
    return guides.get(f"{language.partition('-')[0]}.md", guides["en.md"]).read_text(encoding="utf-8")


METHODS: dict[str, Method] = {"guide": guide}
