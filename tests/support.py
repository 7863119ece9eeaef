"""What the tests share: file trees, the real command, and a loopback server."""

import json
import os
import shlex
import shutil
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
KINDS = ["github-releases", "json-index", "html-index"]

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
        routes, path = self.server.routes, self.requestline.split()[1]
        self.server.seen.append((self.command, path, {name.title(): value for name, value in self.headers.items()}))
        answer = routes.get(path, routes.get(path.partition("?")[0], (404, "", {})))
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


def serve_upstream(server, kind):
    """Serves version 1.2.0 of a small tool named demo, in the shape that a template expects. Gives `new`'s answers."""
    from vfox_sdk import build_archive
    from vfox_sdk.model.platform import native_platform

    system, arch = native_platform()
    name = f"demo-1.2.0-{system}-{arch}.{'zip' if system == 'windows' else 'tar.gz'}"
    archive = build_archive(name, {"demo-1.2.0/bin/demo": '#!/bin/sh\necho "demo 1.2.0 says $1"\n'})
    asset = {"name": name, "browser_download_url": f"https://github.com/1.2.0/{name}", "digest": None}
    checksums = {"name": "checksums.txt", "browser_download_url": "https://github.com/1.2.0/checksums.txt"}
    server.routes |= {
        f"/1.2.0/{name}": archive.data,
        "/1.2.0/checksums.txt": f"{archive.sha256}  {name}\n",
        "/repos/example/demo/releases": json.dumps(
            [{"tag_name": "v1.2.0", "draft": False, "assets": [asset, checksums]}]
        ),
        "/index.json": json.dumps(
            [{"version": "1.2.0", "files": [{"url": f"1.2.0/{name}", "sha256": archive.sha256}]}]
        ),
        "/": '<a href="1.2.0/">1.2.0/</a>',
        "/1.2.0/": f'<a href="{name}">a</a><a href="checksums.txt">b</a>',
    }
    return {
        "github-releases": {},
        "json-index": {"index_url": server.url + "/index.json"},
        "html-index": {"index_url": server.url},
    }[kind]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "core.autocrlf=false"]
    return subprocess.run(
        ["git", *identity, *args], cwd=folder, check=True, capture_output=True, text=True
    ).stdout.strip()


def commit_all(folder):
    for args in (["init"], ["add", "."], ["commit", "-m", "change"]):
        git(folder, *args)
    return git(folder, "rev-parse", "HEAD")
