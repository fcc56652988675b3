"""The hub's real client, against a small hub of our own."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from aaf_desktop.agents import hub

FILES = {"config.json": b"{}", "vocab.txt": b"a", "model.safetensors": b"weights"}
SHARDS = {"a.safetensors": b"some", "b.safetensors": b"more"}
SHARDED = {"config.json": b"{}", "tokenizer.model": b"a", **SHARDS} | {
    "model.safetensors.index.json": b'{"weight_map": {"x": "a.safetensors", "y": "b.safetensors"}}'
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        files = SHARDED if "/sharded/" in self.path else FILES
        content = files.get(self.path.rpartition("/")[2])
        refusals = self.server.refusals
        self.send_response(refusals.pop() if refusals else 200 if content else 404)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("Content-Length", str(len(content or b"")))
        if content:
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD() or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def client(tmp_path):
    """Runs a program in a process of its own, because the client reads its settings on import."""
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def run(program, refusals=()):
            server.refusals = list(refusals)
            settings = {
                "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
                "HF_HUB_CACHE": str(tmp_path),
                "no_proxy": "127.0.0.1",
            }
            start = "from aaf_desktop.agents.hub import hub_file\nquiet = lambda *_: None\n"
            command = [sys.executable, "-c", start + program]
            ended = subprocess.run(
                command, env=os.environ | settings, capture_output=True, text=True, timeout=120
            )
            assert ended.returncode == 0, ended.stderr
            return ended.stdout.split()

        yield run
        server.shutdown()


@pytest.mark.parametrize("status", [429, 503])
def test_a_download_outlasts_a_busy_hub(client, status):
    program = "print(hub_file('our/model', 'vocab.txt', quiet, '').read_text())"
    assert client(program, [status]) == ["a"]


def test_cached_weights_alone_are_not_taken_for_a_reader(client):
    program = (
        "from aaf_desktop.agents.pretrained import downloaded\n"
        "for name in 'config.json', 'model.safetensors': hub_file('our/model', name, quiet, '')\n"
        "print(*(file.name for file in downloaded('our/model', 'reader', quiet).iterdir()))"
    )
    assert set(client(program)) == set(FILES)


def test_a_model_in_shards_is_downloaded_whole_and_then_found_without_the_hub(client):
    program = (
        "from aaf_desktop.agents.pretrained import downloaded\n"
        "print(*(file.name for file in downloaded('our/sharded', 'reader', quiet).iterdir()))"
    )
    assert set(client(program)) == set(SHARDED)
    assert set(client(program, [403] * 99)) == set(SHARDED)


def test_bytes_that_two_bars_count_are_counted_once():
    download = hub._Download(lambda done, total: None)
    bar = download.bar()
    arrived, written = bar(total=100), bar(total=100)
    arrived.update(40)
    written.update(30)
    assert (download.done, download.total) == (40, 100)
