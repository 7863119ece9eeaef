"""Upstreams on a loopback server. It runs in a process of its own, so that it takes no time from a measured call."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Give the URL that serves a folder's files, and GitHub's API for `acme/toolN`, which has N releases."""
    with subprocess.Popen([sys.executable, __file__, folder], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield json.loads(server.stdout.readline())
        finally:
            server.kill()


@cache
def _repository(name: str, origin: str):
    from fake_github import FakeGitHub

    github = FakeGitHub(f"acme/{name}", origin=origin)
    for number in range(int(name.removeprefix("tool")), 0, -1):
        github.publish(f"v1.{number}.0", checksums="checksums.txt")
    return github


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if "/acme/" not in self.path:
            return super().do_GET()
        origin = f"http://127.0.0.1:{self.server.server_port}"
        name = self.path.partition("/acme/")[2].partition("/")[0]
        status, body = _repository(name, origin).answer(origin + self.path)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        return None

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=sys.argv[1])) as http_server:
        print(json.dumps(f"http://127.0.0.1:{http_server.server_port}"), flush=True)
        http_server.serve_forever()
