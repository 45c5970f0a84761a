import io
import json
import sys
from typing import NamedTuple

import pytest

from farhand import store
from farhand.cli.app import main


class Said(NamedTuple):
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def row(self, first):
        """The line of a table that starts with this word, with single spaces."""
        return next(
            " ".join(words) for words in map(str.split, self.out.splitlines()) if words[:1] == [first]
        )


@pytest.fixture
def run(monkeypatch, capsys):
    """The `farhand` command in this process, which saves starting Python for each call."""

    def run(*arguments, input="", expect=0):
        monkeypatch.setattr(sys, "argv", ["farhand", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(input))
        with pytest.raises(SystemExit) as ended:
            main()
        said = Said(*capsys.readouterr())
        assert ended.value.code == expect, said
        return said

    return run


@pytest.fixture
def config_file():
    return store.make_folder() / "config.toml"


@pytest.fixture
def ssh_config(isolated):
    return isolated / "ssh_config"
