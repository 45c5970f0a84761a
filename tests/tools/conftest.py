from dataclasses import dataclass, field

import pytest

from farhand.gate.caller import Caller
from farhand.tools import catalogue
from farhand.tools.tool import Context
from farhand.workspace.files import Files


@dataclass(kw_only=True)
class Person(Caller):
    answer: str = "approved"
    questions: list = field(default_factory=list)

    async def ask(self, question):
        self.questions.append(question)
        return self.answer


@pytest.fixture
def person():
    return Person(workspace="/somewhere/local")


@pytest.fixture
def call(fleet, person):
    """Call a tool of the catalogue, with `person` to ask."""
    context = Context(person, fleet, Files(fleet))
    return lambda name, /, **arguments: catalogue.find(name).call(context, arguments)
