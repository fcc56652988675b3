"""A stand-in for a chat server on loopback, which refuses, dawdles, hangs or cuts on request."""

import json
import shutil
import socket
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic

from aaf_desktop.files.places import RESOURCES

EXAMPLE_ADDRESS = "http://127.0.0.1:8080/v1"
HANG, CUT, TRICKLE = "hang", "cut", "trickle"


@dataclass
class Raw:
    """A reply as it is sent. Its body is JSON, or bytes."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def refusal(status, message="no", code=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Raw(status, {"error": {"message": message, "code": code}}, headers)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict | None
    time: float = field(default_factory=monotonic)

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


class StandIn(ThreadingHTTPServer):
    """The next requests get what `script` lists, and later ones what `answer` makes of them.

    Either gives a reply's words, a `Raw` reply, or HANG, CUT or TRICKLE. A word is a token.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        self.model, self.listing, self.seconds = "toy", None, 0
        self.script, self.answer = [], lambda request: request.prompt.upper()
        self.requests, self.at_once, self.most_at_once = [], 0, 0
        self.lock, self.stopped, self.connections = threading.Lock(), threading.Event(), []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def chats(self):
        return [request for request in self.requests if request.body]

    def completion(self, request, words):
        limit = request.body.get("max_tokens") or request.body["max_completion_tokens"]
        tokens = words.split(" ")
        choice = {
            "message": {"role": "assistant", "content": " ".join(tokens[:limit])},
            "finish_reason": "length" if len(tokens) > limit else "stop",
        }
        if request.body.get("logprobs"):
            choice["logprobs"] = {"content": [{"logprob": -0.5} for _ in tokens[:limit]]}
        usage = {"prompt_tokens": len(request.prompt.split())}
        usage["completion_tokens"] = len(tokens[:limit])
        return Raw(200, {"model": self.model, "choices": [choice], "usage": usage})

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request, address):
        """A client that gives up breaks the pipe, which is what some tests are about."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _noted(self, body=None):
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.connections.append(self.connection)
        self.server.requests.append(request := Request(self.path, headers, body))
        return request

    def do_GET(self):
        self._noted()
        self._send(self.server.listing or Raw(200, {"data": [{"id": self.server.model}]}))

    def do_POST(self):
        server = self.server
        request = self._noted(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        with server.lock:
            reply = server.script.pop(0) if server.script else server.answer(request)
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        server.stopped.wait(None if reply is HANG else server.seconds)
        with server.lock:
            server.at_once -= 1
        if reply in (HANG, CUT, TRICKLE):
            self.close_connection = True
            self.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n{"choices"')
            while reply is TRICKLE and not server.stopped.wait(0.02):
                self.wfile.write(b" ")
        else:
            self._send(reply if isinstance(reply, Raw) else server.completion(request, reply))

    def _send(self, reply):
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def example_at(address, folder):
    """A copy of the shipped pipeline that asks this server."""
    for part in ("live", "qa"):
        shutil.copytree(RESOURCES / part, folder / part, dirs_exist_ok=True)
    file = folder / "live" / "pipeline.yaml"
    text = file.read_text("utf-8")
    assert EXAMPLE_ADDRESS in text
    file.write_text(text.replace(EXAMPLE_ADDRESS, address), "utf-8")
    return file


if __name__ == "__main__":  # for the benchmarks, with the seconds that a reply takes
    stand_in = StandIn()
    stand_in.seconds = float(sys.argv[1])
    print(stand_in.address, flush=True)
    stand_in.stopped.wait()
