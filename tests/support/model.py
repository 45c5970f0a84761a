"""A scripted model: it issues the tool calls it is given, in order, and records what comes back."""

import json

from demo.model import Model, results_in, use
from tests.support.processes import wait_until

__all__ = ["ScriptedModel", "bash", "use"]


def bash(command, **arguments):
    return use("bash", description="Run a command", command=command, **arguments)


class ScriptedModel(Model):
    """Each step answers one request: a `Use`, a list of them, text, or a function of the model giving one.

    Past the script's end the model says "Done." A subagent plays `delegated[its prompt]`, if there is one.
    A request that offers no tools, such as the classifier's, is answered by `aside(request)`.
    """

    def __init__(self):
        self.steps = []
        self.requests = []
        self.delegated = {}
        self.asides = []
        self.aside = lambda request: "Done."
        self._results = {}
        super().__init__()

    def play(self, *steps):
        """Begin a new script."""
        self.steps, self.requests, self.calls = list(steps), [], []

    @property
    def results(self):
        """The results of this script's calls, in the order the calls were made."""
        return [self._results[call] for call in self.calls if call in self._results]

    def once_delegated(self, step):
        """`step`, held back until the subagents have played their scripts."""
        return lambda _: wait_until(lambda: not any(self.delegated.values())) and step

    def answer(self, request):
        if not request.get("tools"):
            self.asides.append(request)
            return [self.aside(request)]
        self.requests.append(request)
        for message in request["messages"]:
            self._results |= results_in(message)
        opening = json.dumps(request["messages"][0])
        steps = next((steps for prompt, steps in self.delegated.items() if prompt in opening), self.steps)
        step = steps.pop(0) if steps else "Done."
        step = step(self) if callable(step) else step
        return step if isinstance(step, list) else [step]
