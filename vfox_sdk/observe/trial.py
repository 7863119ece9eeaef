"""A trial: a plugin's life that is yet to be lived, and the conditions to live it under. It is plain data."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from attrs import field, fields, frozen

from ..hosts import Host, find_host
from ..model.known_values import fits_masked
from ..model.platform import Platform
from ..system.web.http import Response

# The calls are made in stages, in this order. `stages.py` describes each.
Stage = Literal[
    "loading",
    "listing",
    "install",
    "inputs",
    "lifecycle",
    "real",
    "variants",
    "faults",
    "mirrors",
    "reordered",
    "contrasts",
    "probes",
]
STAGES: tuple[Stage, ...] = get_args(Stage)

# Every folder that a hook is given lies under one with this name, unless the trial is real.
SPACED_FOLDER = "with space"

LISTING_HOOKS = ("Available", "BackendListVersions")
INSTALL_HOOKS = ("PreInstall", "BackendInstall")
USING_HOOKS = ("EnvKeys", "BackendExecEnv")
ENV_HOOKS = ("MiseEnv", "MisePath")

# The label of a trial for which the plugin lists nothing, and the version and the tool that it is then asked for.
UNLISTED = "unlisted"
MADE_UP_VERSION = "1.0.0"
MADE_UP_TOOL = "made-up-tool"


class Place(NamedTuple):
    """A line of a file, whose path is relative to the plugin and has forward slashes."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Fault(NamedTuple):
    """A way in which the upstream fails."""

    # Such as "HTTP 500" or "a refused connection".
    name: str
    # A response, or the cause of a failure to connect.
    answer: Response | str
    # The one URL that fails. With None, every request does.
    url: str | None = None

    def hits(self, url: str) -> bool:
        """Whether a request for this URL fails. A snapshot has the fault's own URL with its secrets masked."""
        return self.url is None or fits_masked(url, self.url)


class Mirror(NamedTuple):
    """A variable that is set to a made-up mirror."""

    variable: str
    url: str
    # What the mirror has: each URL that the hook asks for without it, and the URL that this leads to.
    originals: tuple[tuple[str, str], ...] = ()


class LegacyFile(NamedTuple):
    """A file such as `.nvmrc`."""

    name: str
    content: bytes


class Guess(NamedTuple):
    """What is made up for a hook where there is no real answer."""

    # Commands succeed and print nothing, a name, or what the source then searches their output for. Or they fail.
    commands: Literal["silent", "printing", "expected", "failing"] = "silent"
    # Whether each file seems to exist that a real package or command might have left.
    files_exist: bool = False
    # What a command prints that hashes a file.
    digest: str = ""


@frozen(kw_only=True, eq=False)
class Trial:
    """The host installs, uses and uninstalls one version, in a temporary folder that no other trial has changed."""

    host_name: str
    stage: Stage
    platform: Platform
    # The life ends with this hook. One that no install leads to, such as Available, is called alone.
    hook: str = ""
    # What sets its input apart from the others of its stage, such as "prefix".
    label: str = ""
    # Whether it goes beyond the calls that a recording must answer.
    is_extra: bool = False

    # What the user asks for, and has.
    version: str = ""
    tool: str = ""
    installed_versions: tuple[str, ...] = ()
    legacy_file: LegacyFile | None = None
    # Beside the variables and the options of all trials.
    variables: Mapping[str, str] = field(factory=dict)
    options: Mapping[str, Any] = field(factory=dict)

    # Whether packages are downloaded and, if the caller allows that, commands are run.
    is_real: bool = False
    # By hook. Any other hook gets the plainest guess.
    guesses: Mapping[str, Guess] = field(factory=dict)
    # Whether the version counts as installed even if an install hook refuses or fails.
    goes_on: bool = False

    # What goes wrong for `hook`.
    fault: Fault | None = None
    # The number of its one command that fails, from 1.
    failing_command: int = 0
    # The URLs of downloads that get a 404.
    missing_downloads: frozenset[str] = frozenset()

    mirror: Mirror | None = None
    # Whether what the host leaves to chance, such as the keys of a JSON object, comes in the opposite order.
    reversed_order: bool = False
    # Whether any use of a command's output is an error, which shows whether a crash rests on one.
    spoils_outputs: bool = False
    # Whether a request that fails gives its error as a result, as on vfox, where the host would raise it.
    returns_errors: bool = False
    # Whether one VM serves the whole life, as it does on no host.
    keeps_vm: bool = False
    # Whether a very long JSON list is cut down to the entries that name the version.
    reads_excerpts: bool = False

    @property
    def host(self) -> Host:
        """The host that it runs on."""
        return find_host(self.host_name)

    @property
    def has_made_up_tool(self) -> bool:
        """Whether it is a backend's, and nobody has named a tool to ask that for."""
        return self.tool == MADE_UP_TOOL

    def as_fields(self) -> dict[str, Any]:
        """The fields of a plain `Trial`."""
        return {name: getattr(self, name) for name in _FIELD_NAMES}

    def changed(self, **changes: Any) -> "Trial":
        """The same trial with other inputs or conditions."""
        return Trial(**self.as_fields() | changes)

    def guessing(self, hook: str, guess: Guess) -> "Trial":
        """The same trial with another guess for one hook."""
        return self.changed(guesses={**self.guesses, hook: guess})


_FIELD_NAMES = tuple(each.name for each in fields(Trial))
