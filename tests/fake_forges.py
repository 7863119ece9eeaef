"""Stand-ins for GitLab, Forgejo and a server of downloads. Each is a transport, and `serve` puts one on loopback."""

import hashlib
import json
from urllib.parse import parse_qs, quote, unquote

from fake_github import ARCHIVES, FakeGitHub

from vfox_sdk import Request, Response, build_archive


def serve(server, transport):
    """Lets a transport answer each request of a loopback server."""

    def answer(handler):
        response = transport(Request(handler.command, server.url + handler.path, dict(handler.headers)))
        body = response.read()
        handler.send_response(response.status_code)
        for name, value in {**response.headers, "Content-Length": len(body)}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body if handler.command == "GET" else b"")

    class EveryPath(dict):
        def get(self, path, default=None):
            return answer

    server.routes = EveryPath()
    return transport


class _Forge(FakeGitHub):
    """Its pages have two entries, whatever size is asked for."""

    def __call__(self, request):
        self.asked.append(request.url)
        address, _, query = request.url.partition("?")
        if unquote(address) in self.files:
            return Response(200, self.files[unquote(address)])
        entries = [self.entry(release) for release in self.releases]
        lists = {"/releases": entries, self.tags_path: [{"name": each["tag_name"]} for each in entries]}
        objects = {self.release_path(each["tag_name"]): each for each in entries} | {"": self.about()}
        path = address.removeprefix(self.api)
        if path in lists:
            number = int(parse_qs(query).get("page", [1])[0])
            has_more = 2 * number < len(entries)
            headers = {"Link": f'<{address}?page={number + 1}>; rel="next"'} if has_more else {}
            return Response(200, json.dumps(lists[path][2 * number - 2 : 2 * number]), headers)
        return Response(200, json.dumps(objects[path])) if path in objects else Response(404, "Not found.")


class FakeForgejo(_Forge):
    tags_path = "/tags"

    def __init__(self, repo="acme/tool", *, origin="https://codeberg.org"):
        super().__init__(repo, origin=origin)
        self.api, self.address = f"{origin}/api/v1/repos/{repo}", f"{origin}/{repo}"

    def about(self):
        return {"full_name": self.repo, "description": self.description, "private": False}

    def entry(self, release):
        return release

    def release_path(self, tag):
        return f"/releases/tags/{quote(tag)}"


class FakeGitLab(_Forge):
    tags_path = "/repository/tags"

    def __init__(self, repo="acme/tools/tool", *, origin="https://gitlab.com"):
        super().__init__(repo, origin=origin)
        self.name, self.address = repo.rpartition("/")[2], f"{origin}/{repo}"
        self.api = f"{origin}/api/v4/projects/{quote(repo, safe='')}"

    def about(self):
        return {"path_with_namespace": self.repo, "description": None}

    def entry(self, release):
        links = [
            {"name": asset.get("label", f"Download {number}"), "url": asset["browser_download_url"]}
            for number, asset in enumerate(release["assets"])
        ]
        return {"tag_name": release["tag_name"], "upcoming_release": release["draft"], "assets": {"links": links}}

    def release_path(self, tag):
        return f"/releases/{quote(tag, safe='')}"


class FakeDownloads:
    """A server with files, beside the forge that has their versions. `asked` has the method and URL of each request."""

    def __init__(self, forge, *, origin="https://dl.test", missing=None):
        self.forge, self.origin, self.missing = forge, origin, missing or Response(404, "Not Found")
        self.files, self.asked = {}, []

    def publish(self, tag, paths=(), *, version=None, inside="tool", checksums=None):
        """Adds a version that is older than those so far. `checksums` is an ending, or the name of a list."""
        self.forge.publish(tag, [])
        version = version or tag.removeprefix("v")
        for path in (path.format(version=version) for path in paths):
            script, name = f"#!/bin/sh\necho tool {version}\n# {path}\n".encode(), path.rpartition("/")[2]
            member = inside + (".exe" if "win" in path.lower().replace("darwin", "") else "")
            content = build_archive(name, {member: script}).data if name.endswith(ARCHIVES) else script
            url = f"{self.origin}/{path}"
            self.files[url] = content
            if checksums:
                place = url if checksums.startswith(".") else url.removesuffix(name)
                algorithm = checksums[1:] if checksums in (".md5", ".sha1") else "sha256"
                line = f"{hashlib.new(algorithm, content).hexdigest()}  {name}\n".encode()
                listing = place + checksums.format(version=version)
                self.files[listing] = self.files.get(listing, b"") + line
        return self

    def __call__(self, request):
        if request.url.startswith(self.forge.api) or "/api/" in request.url:
            return self.forge(request)
        self.asked.append((request.method, request.url))
        return Response(200, self.files[unquote(request.url)]) if unquote(request.url) in self.files else self.missing
