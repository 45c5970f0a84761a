from dataclasses import dataclass, field

import pytest

from farhand.gate.caller import Caller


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
def call(client, person):
    """Call a tool of the catalogue, with `person` to ask."""
    return lambda name, /, **arguments: client.acting_for(person).call_tool(name, arguments)
