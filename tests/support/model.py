"""A scripted model: it issues the tool calls it is given, in order, and records what comes back."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.processes import wait_until


class Use(NamedTuple):
    name: str
    arguments: dict


def use(name, /, **arguments):
    return Use(name, arguments)


def bash(command, **arguments):
    return use("bash", description="Run a command", command=command, **arguments)


class ToolResult(NamedTuple):
    text: str
    is_error: bool
    blocks: list


class ScriptedModel:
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
        self._calls = []
        self._results = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def play(self, *steps):
        """Begin a new script."""
        self.steps, self.requests, self._calls = list(steps), [], []

    @property
    def results(self):
        """The results of this script's calls, in the order the calls were made."""
        return [self._results[call] for call in self._calls if call in self._results]

    def once_delegated(self, step):
        """`step`, held back until the subagents have played their scripts."""
        return lambda _: wait_until(lambda: not any(self.delegated.values())) and step

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        if not request.get("tools"):
            self.asides.append(request)
            return [self.aside(request)]
        self.requests.append(request)
        for message in request["messages"]:
            for block in message["content"] if isinstance(message["content"], list) else ():
                if block["type"] == "tool_result":
                    self._results[block["tool_use_id"]] = _result(block)
        opening = json.dumps(request["messages"][0])
        steps = next((steps for prompt, steps in self.delegated.items() if prompt in opening), self.steps)
        step = steps.pop(0) if steps else "Done."
        step = step(self) if callable(step) else step
        return step if isinstance(step, list) else [step]

    def events(self, request):
        blocks = self.answer(request)
        yield {"type": "message_start", "message": {"usage": {"input_tokens": 1, "output_tokens": 1}}}
        for index, block in enumerate(blocks):
            if isinstance(block, Use):
                call = f"call_{uuid.uuid4().hex}"
                self._calls.append(call)
                start = {"type": "tool_use", "id": call, "name": block.name, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block.arguments)}
            else:
                start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": block}
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        reason = "tool_use" if isinstance(blocks[-1], Use) else "end_turn"
        yield {"type": "message_delta", "delta": {"stop_reason": reason}}
        yield {"type": "message_stop"}


def _result(block):
    content = block["content"]
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    text = "\n".join(each["text"] for each in blocks if each["type"] == "text")
    return ToolResult(text, block.get("is_error", False), blocks)


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.path.endswith("/messages"):
            self.send_error(404)
            return
        events = self.server.model.events(json.loads(body))
        reply = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass
