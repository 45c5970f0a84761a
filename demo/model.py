"""A stand-in for a model's API on loopback. It speaks Anthropic's protocol for messages, as DeepSeek does."""

import json
import threading
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import urlsplit

Json = dict[str, Any]


class Use(NamedTuple):
    name: str
    arguments: Json


def use(name: str, /, **arguments: object) -> Use:
    return Use(name, arguments)


Block = str | Use


class ToolResult(NamedTuple):
    text: str
    is_error: bool
    blocks: list[Json]


def blocks_of(message: Json) -> list[Json]:
    """Of a message, or of a tool's result."""
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def results_in(message: Json) -> dict[str, ToolResult]:
    """By the id of their call."""
    results = {}
    for result in (each for each in blocks_of(message) if each["type"] == "tool_result"):
        blocks = blocks_of(result)
        text = "\n".join(each["text"] for each in blocks if each["type"] == "text")
        results[result["tool_use_id"]] = ToolResult(text, result.get("is_error", False), blocks)
    return results


class Model(ABC):
    """It serves at `url` until it is closed."""

    def __init__(self) -> None:
        self.calls: list[str] = []
        """The ids that it has given to its tool calls."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @abstractmethod
    def answer(self, request: Json) -> Sequence[Block]:
        """The turn goes on if this ends with a `Use`."""

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def events(self, request: Json) -> Iterator[Json]:
        blocks = self.answer(request)
        yield {"type": "message_start", "message": {"usage": {"input_tokens": 1, "output_tokens": 1}}}
        for index, block in enumerate(blocks):
            start: Json
            if isinstance(block, Use):
                self.calls.append(call := f"call_{uuid.uuid4().hex}")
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


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def __init__(self, model: Model, *arguments: Any) -> None:
        self._model = model
        super().__init__(*arguments)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not urlsplit(self.path).path.endswith("/messages"):
            self.send_error(404)
            return
        events = self._model.events(json.loads(body))
        reply = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass
