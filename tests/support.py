"""What the tests share: file trees, the real command, and a loopback server."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from vfox_sdk import build_archive
from vfox_sdk.model.platform import native_platform
from vfox_sdk.system.programs.commands import quote_command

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


def _can_make_symlinks():
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink("target", link := os.path.join(folder, "link"))
        # Wine reports success, and makes nothing.
        return os.path.islink(link)
    return False


def _is_wine():
    if os.name != "nt":
        return False
    import ctypes

    return hasattr(ctypes.windll.ntdll, "wine_get_version")


def needs_posix(what):
    """Skips a test on Windows, and says what it needs."""
    return pytest.mark.skipif(os.name != "posix", reason=f"needs {what}, which Windows lacks")


def not_on_wine(what):
    """Skips a test under Wine, and says what it needs."""
    return pytest.mark.skipif(_is_wine(), reason=f"needs {what}, which Wine lacks")


windows_only = pytest.mark.skipif(os.name != "nt", reason="is about Windows")
needs_symlinks = pytest.mark.skipif(not _can_make_symlinks(), reason="needs symbolic links, which Wine lacks")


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


def cli(*args, command=CLI, env=None, stdin=subprocess.DEVNULL, **options):
    done = subprocess.run(
        [*command, *map(str, args)],
        stdin=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=environment(**env or {}),
        timeout=100,
        **options,
    )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    return done


def on_terminal(*args, **options):
    """Runs the real command on a pseudo-terminal of 80 columns, and gives all that it wrote there."""
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    env = environment(TERM="xterm", NO_COLOR="")
    streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": terminal}
    shown = b""
    with subprocess.Popen([*CLI, *map(str, args)], env=env, **streams, **options):
        os.close(terminal)
        # Linux ends a pseudo-terminal with an error.
        with suppress(OSError):
            while chunk := os.read(screen, 65536):
                shown += chunk
    os.close(screen)
    return shown.decode().replace("\r\n", "\n")


def python_line(code, *args):
    """A line for the system's shell that runs one line of Python: the stand-in for any program, on any system."""
    line = quote_command([sys.executable, "-S", "-c", code, *map(str, args)])
    # `cmd /c` takes quotes off a line that starts with one.
    return f"call {line}" if line.startswith('"') else line


def sleeper_line(pid_file, *, wait=True):
    """A line that starts a grandchild, which sleeps. Its id appears in `pid_file`."""
    code = (
        "import os, subprocess, sys; path = sys.argv[1]; "
        "child = subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(100)']); "
        "file = open(path + '.new', 'w'); file.write(str(child.pid)); file.close(); os.replace(path + '.new', path)"
    )
    return python_line(code + ("; child.wait()" if wait else ""), pid_file)


def program(name, text):
    """The name and the content of a program that prints `text` and its first argument, for an archive or a tree."""
    if os.name == "nt":
        return {f"{name}.cmd": f"@echo {text} %1\r\n"}
    return {name: f'#!/bin/sh\necho "{text} $1"\n'}


def eventually(condition, seconds=30):
    """Whether `condition()` comes true. The wait is long only when it does not."""
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            return False
        time.sleep(0.01)
    return True


def is_running(pid):
    """Whether a process lives. One that has ended but was not yet waited for does not."""
    pid = int(pid)
    if os.name == "nt":
        import ctypes

        kernel, synchronize, wait_timeout = ctypes.windll.kernel32, 0x100000, 0x102
        process = kernel.OpenProcess(synchronize, False, pid)
        try:
            return bool(process) and kernel.WaitForSingleObject(process, 0) == wait_timeout
        finally:
            kernel.CloseHandle(process)
    try:
        os.kill(pid, 0)
        return sys.platform != "linux" or "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return False


def ends(pid):
    """Whether a process ends soon: killing one takes a moment."""
    return eventually(lambda: not is_running(pid))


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
    system, arch = native_platform()
    name = f"demo-1.2.0-{system}-{arch}.{'zip' if system == 'windows' else 'tar.gz'}"
    archive = build_archive(name, program("demo-1.2.0/bin/demo", "demo 1.2.0 says"))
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


def needs(name):
    """Skips a test unless a program is installed."""
    return pytest.mark.skipif(not shutil.which(name), reason=f"needs {name}")


def git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "core.autocrlf=false"]
    return subprocess.run(
        ["git", *identity, *args], cwd=folder, check=True, capture_output=True, text=True
    ).stdout.strip()


def commit_all(folder):
    for args in (["init"], ["add", "."], ["commit", "-m", "change"]):
        git(folder, *args)
    return git(folder, "rev-parse", "HEAD")
