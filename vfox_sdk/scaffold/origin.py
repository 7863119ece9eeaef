"""Where this SDK came from: what a generated workflow installs, and what `update` reads templates from.

The wheel's build hook runs this file too, so it imports only the standard library.
"""

import json
import re
import subprocess
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

BUILD_RECORD = "origin.json"


class Origin(NamedTuple):
    """Where a generated workflow installs the SDK from: a git repository and a commit, or the URL of a package."""

    url: str = ""
    revision: str = ""
    is_git: bool = True

    @classmethod
    def parse(cls, source: str) -> "Origin":
        """Read what pip would be given: a git URL with an optional `@revision`, the URL of a wheel, or a path."""
        url = re.sub(r"^vfox[-_]sdk\s*@\s*", "", source.strip()).removeprefix("git+")
        if re.search(r"\.(whl|zip|tar\.gz)(#.*)?$", url):
            return cls(_clean(url), is_git=False)
        pinned = re.fullmatch(r"(\w+://[^/]*/[^@]*|(?!\w+://|git@)[^@]+)@([^@#]+)(#.*)?", url)
        return cls(_clean(pinned[1]), pinned[2]) if pinned else cls(_clean(url))

    @property
    def requirement(self) -> str:
        """What pip installs on a CI runner, or nothing if a runner can't reach it."""
        is_public = re.fullmatch(r"https?://(?!localhost\b|127\.)[\w.-]+\.[\w-]+(:\d+)?/[\w.~%+/#=-]+", self.url)
        if not is_public or not re.fullmatch(r"[\w./+-]*", self.revision):
            return ""
        return f"git+{self.url}{self.revision and '@' + self.revision}" if self.is_git else self.url


def _clean(url: str) -> str:
    """A URL fit to commit: with no login, and over HTTPS where GitHub is concerned."""
    if "://" not in url and not url.startswith("git@"):
        return Path(url).resolve().as_uri() if url else ""
    url = re.sub(r"^(ssh://)?git@github\.com[:/]", "https://github.com/", url)
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def checkout_origin(folder: Path) -> Origin:
    """The commit of a git checkout, and its remote if that has the commit."""

    def git(*args: str) -> str:
        try:
            return subprocess.run(
                ["git", "-C", folder, *args], capture_output=True, text=True, check=True
            ).stdout.strip()
        except (OSError, subprocess.CalledProcessError):
            return ""

    if not (folder / ".git").exists():
        return Origin()
    is_pushed = git("branch", "--remotes", "--contains", "HEAD", "--list", "origin/*")
    remote = _clean(git("remote", "get-url", "origin")) if is_pushed else ""
    return Origin("" if remote.startswith("file:") else remote, git("rev-parse", "HEAD"))


def running_origin() -> Origin:
    """Where this very copy of the SDK came from, as pip, the build or git recorded it."""
    here = Path(__file__).resolve().parent
    if not (record := here / BUILD_RECORD).exists():
        origin = checkout_origin(here.parent.parent)
        return origin._replace(url=origin.url or (origin.revision and here.parent.parent.as_uri()))
    built = Origin(*json.loads(record.read_bytes()))
    installed = json.loads(metadata.distribution("vfox-sdk").read_text("direct_url.json") or "{}")
    if "vcs_info" in installed:
        return Origin(_clean(installed["url"]), installed["vcs_info"]["commit_id"])
    if not built.url and "dir_info" in installed and urlsplit(installed["url"]).scheme == "file":
        return built._replace(url=installed["url"])
    return built
