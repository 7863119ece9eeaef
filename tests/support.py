"""What the tests share: file trees, the real command, and a loopback server."""

import os
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "examples" / "plugins" / "sample"
CLI = [sys.executable, "-m", "vfox_sdk"]
# Set VFOX_COMMAND=vfox to confirm the recorded expectations on vfox itself.
HOST_UNDER_TEST = shlex.split(os.environ.get("VFOX_COMMAND", "")) or CLI
PLAIN_PLUGIN = """PLUGIN = { name = "probe", version = "1.2.3" }
function PLUGIN:Available() return { { version = "1.0.0" } } end
function PLUGIN:PreInstall(ctx) return { version = ctx.version } end
function PLUGIN:EnvKeys() return { { key = "PATH", value = "/bin" } } end
"""
LOAD = 'local plugin = require("vfox.test").load()\n'

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell, modes, links or signals")


def write_tree(root, files):
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def read_tree(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def environment(**changes):
    return {**os.environ, "GITHUB_ACTIONS": "", **{name: str(value) for name, value in changes.items()}}


def cli(*args, command=CLI, env=None, **options):
    done = subprocess.run(
        [*command, *map(str, args)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=environment(**env or {}),
        timeout=100,
        **options,
    )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    return done


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid).strip()], capture_output=True, text=True).stdout
    return bool(state.strip()) and "Z" not in state


class Server(ThreadingHTTPServer):
    """`routes` maps a path to a body, to (status, body, headers), or to a function that writes the whole answer."""

    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.routes, self.seen = {}, []
        self.url = f"http://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Tests hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.command, self.requestline.split()[1], dict(self.headers)))
        routes = self.server.routes
        answer = routes.get(self.path, routes.get(self.path.partition("?")[0], (404, "", {})))
        if callable(answer):
            return answer(self)
        status, body, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
