"""The ALIAS argument, which a shell can complete."""

from typing import Annotated

import typer

from farhand.errors import FarhandError


def complete_alias(incomplete: str) -> list[str]:
    from farhand.servers import config

    try:
        return [alias for alias in config.load().servers if alias.startswith(incomplete)]
    except FarhandError:
        return []  # the command itself will say what is wrong


Alias = Annotated[str, typer.Argument(metavar="ALIAS", autocompletion=complete_alias, show_default=False)]
