"""A stand-in for GitHub's API and downloads: a transport, which can also be put on a loopback server."""

import gzip
import hashlib
import json
from urllib.parse import parse_qs, quote, unquote, urlsplit

from vfox_sdk import Response, build_archive

ARCHIVES = (".tar.gz", ".tgz", ".tar.xz", ".tar.zst", ".zip", ".7z")
SIX_FILES = [
    f"{{name}}_{{version}}_{system}_{arch}.{'zip' if system == 'windows' else 'tar.gz'}"
    for system in ("linux", "darwin", "windows")
    for arch in ("amd64", "arm64")
]


class FakeGitHub:
    """One repository. `asked` has the URL of each request."""

    def __init__(self, repo="acme/tool", *, description="A tool", origin=None):
        self.repo, self.description, self.name = repo, description, repo.split("/")[1]
        self.api = f"{origin or 'https://api.github.com'}/repos/{repo}"
        self.downloads = f"{origin or 'https://github.com'}/{repo}/releases/download"
        self.releases, self.files, self.asked = [], {}, []

    def publish(self, tag, names=SIX_FILES, *, version=None, inside="{name}", checksums=None, contents=None, **fields):
        """Adds a release that is older than those so far. Each archive has a script at the path `inside`.

        `checksums` names a list of the files' SHA-256. `contents` has more files, by name.
        """
        words = {"name": self.name, "version": version or tag.removeprefix("v")}
        script = f"#!/bin/sh\necho {self.name} {words['version']}\n".encode()
        files = {}
        for name in (name.format(**words) for name in names):
            if name.endswith(ARCHIVES):
                stem = name.removesuffix(next(ending for ending in ARCHIVES if name.endswith(ending)))
                path = inside.format(stem=stem, **words) + (".exe" if "windows" in name.lower() else "")
                files[name] = build_archive(name, {path: script}).data
            else:
                files[name] = gzip.compress(script, mtime=0) if name.endswith(".gz") else script
        files |= contents or {}
        if checksums:
            lines = (f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in files.items())
            files[checksums.format(**words)] = "".join(lines).encode()
        assets = [
            {"name": name, "size": len(content), "browser_download_url": f"{self.downloads}/{quote(tag)}/{quote(name)}"}
            for name, content in files.items()
        ]
        self.files |= {f"{self.downloads}/{tag}/{name}": content for name, content in files.items()}
        self.releases.append({"tag_name": tag, "draft": False, "prerelease": False, "assets": assets, **fields})
        return self

    def __call__(self, request):
        self.asked.append(request.url)
        return Response(*self.answer(request.url))

    def answer(self, url):
        """The status and the body for a URL."""
        address = unquote(url.partition("?")[0])
        if address in self.files:
            return 200, self.files[address]
        if address == self.api:
            return 200, json.dumps({"full_name": self.repo, "description": self.description})
        if address == f"{self.api}/releases":
            query = parse_qs(urlsplit(url).query)
            size = int(query.get("per_page", [100])[0])
            start = size * (int(query["page"][0]) - 1)
            return (200, json.dumps(self.releases[start : start + size])) if start < 1000 else (422, "{}")
        if address == f"{self.api}/git/matching-refs/tags":
            return 200, json.dumps([{"ref": f"refs/tags/{release['tag_name']}"} for release in self.releases])
        for release in self.releases:
            if address == f"{self.api}/releases/tags/{release['tag_name']}":
                return 200, json.dumps(release)
        return 404, '{"message": "Not Found"}'

    def serve_on(self, server):
        """Answers on the server that was given as the `origin`. It must have no more than 100 releases."""
        for url in (self.api, f"{self.api}/releases?page=1", *self.files):
            server.routes[urlsplit(url).path] = (*self.answer(url), {})
        return self
