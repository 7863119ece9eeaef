"""What a recording holds: exchanges, runs of commands, and packages. Paths in them have placeholders."""

import re
from collections.abc import Callable, Mapping

from attrs import evolve, field, frozen

from ...model.platform import Platform
from ..origins import Origin
from .outlines import Folder, mapped

ALGORITHMS = ("md5", "sha1", "sha256", "sha512")
# The body that is stored for a large download.
_STAND_IN = "[the package with the SHA-256 {}]"


@frozen
class Exchange:
    """One request and its outcome: `error` alone if nothing came, and `error` after a body that was cut off."""

    method: str
    url: str
    # What tells the request from others with the same masked URL. See `catalog.py`.
    traits: list[str] = field(factory=list)
    status: int = 0
    headers: dict[str, str | list[str]] = field(factory=dict)
    content_length: int = -1
    body: list[str] = field(factory=list)
    body_file: str = ""
    error: str = ""
    # Whether no host would try again after the error.
    final: bool = False

    @property
    def package(self) -> str:
        """The SHA-256 of the package that its body stands for, if it does."""
        return package_named_by(self.body[0]) if len(self.body) == 1 else ""


@frozen
class Content:
    """What is known of a file: its `text`, which is only the start of it if it has a `size`."""

    text: str = ""
    size: int | None = None
    # The SHA-256 of the `Package` that it is, if it was unpacked or hashed.
    package: str = ""


@frozen
class Changes:
    """What a command or a package left on disk."""

    # By the folder in which the outline starts. A package has one, under ".".
    files: dict[str, Folder] = field(factory=dict)
    # By path, for those of the files that Lua opened.
    contents: dict[str, Content] = field(factory=dict)

    def map_texts(self, function: Callable[[str], str]) -> "Changes":
        """A copy with a function applied to each name, each file's text and each link's target."""
        return Changes(
            {function(top): mapped(folder, function, function) for top, folder in self.files.items()},
            {function(path): evolve(each, text=function(each.text)) for path, each in self.contents.items()},
        )


@frozen
class Step:
    """One command, and what came of it."""

    line: str
    cwd: str = ""
    # The variables that the plugin set for it, as far as they name one of the folders.
    env: Mapping[str, str] = field(factory=dict)
    stdin: str = ""
    status: int = 0
    stdout: str = ""
    stderr: str = ""
    timed_out: bool = False
    start_error: str = ""
    changes: Changes = field(factory=Changes)
    # The hook that ran it, with a backend's tool.
    hook: str = ""
    # These are for masking, and are not stored: whether an env hook ran it, all the variables set for it, and the short
    # files that Lua has written since the command before.
    origin: Origin | None = field(default=None, eq=False)
    variables: Mapping[str, str] = field(factory=dict, eq=False)
    written: tuple[str, ...] = field(default=(), eq=False)

    def map_texts(self, function: Callable[[str], str]) -> "Step":
        """A copy with a function applied to each text that could hold a secret."""
        return evolve(
            self,
            line=function(self.line),
            cwd=function(self.cwd),
            env={name: function(value) for name, value in self.env.items()},
            stdin=function(self.stdin),
            stdout=function(self.stdout),
            stderr=function(self.stderr),
            changes=self.changes.map_texts(function),
        )

    def texts(self) -> list[str]:
        """Each text that `map_texts` would change."""
        seen: list[str] = []

        def keep(text: str) -> str:
            seen.append(text)
            return text

        self.map_texts(keep)
        return seen


@frozen
class Run:
    """The commands of one loaded plugin or one workspace, in order."""

    platform: Platform
    steps: tuple[Step, ...] = ()
    # The plugin's variables, any of which a command may print. These are for masking, and are not stored.
    variables: Mapping[str, str] = field(factory=dict, eq=False)


@frozen
class Unpacked:
    """What came of unpacking a package: its files, an error, or neither if the host takes it for no archive."""

    changes: Changes | None = None
    error: str = ""


@frozen
class Package:
    """A file that is not stored, with all that is needed to verify and unpack it."""

    digests: Mapping[str, str]
    # For a download that Lua opened, under ".".
    contents: dict[str, Content] = field(factory=dict)
    # By the way of unpacking, since hosts differ in it.
    unpacked: dict[str, Unpacked] = field(factory=dict)

    def map_texts(self, function: Callable[[str], str]) -> "Package":
        """A copy with a function applied to each text that could hold a secret."""
        unpacked = {
            way: Unpacked(each.changes and each.changes.map_texts(function), function(each.error))
            for way, each in self.unpacked.items()
        }
        return Package(self.digests, Changes(contents=self.contents).map_texts(function).contents, unpacked)


def stand_in_body(sha256: str) -> str:
    """The text that takes the place of a package's download."""
    return _STAND_IN.format(sha256)


def package_named_by(body: str) -> str:
    """The SHA-256 in a `stand_in_body`, or "" for any other text."""
    found = re.search("[0-9a-f]{64}", body[:200])
    return found[0] if found and body == stand_in_body(found[0]) else ""
