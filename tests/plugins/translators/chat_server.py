"""A stand-in for an OpenAI-compatible server, whose answers a test scripts."""

import json
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

from tests.local_server import serving


def completion(text, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return 200, {"choices": [choice]}


@contextmanager
def chat_server():
    """Yield its state. It gives each of `answers` in turn, and then the text, reversed."""
    state = SimpleNamespace(answers=[], requests=[], headers=[], models=["only"], delay=0)

    class Api(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, {"data": [{"id": name} for name in state.models]})

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(request)
            state.headers.append(self.headers)
            time.sleep(state.delay)
            text = json.loads(request["messages"][-1]["content"])["text"]
            self.answer(*(state.answers.pop(0) if state.answers else completion(text[::-1])))

        def answer(self, status, content):
            body = json.dumps(content).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", len(body))
            self.send_header("Retry-After-Ms", 10)
            self.end_headers()
            self.wfile.write(body)

    with serving(Api) as url:
        state.url = f"{url}/v1"
        yield state
