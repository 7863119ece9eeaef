"""A trial: one call of a hook that is yet to be made, and the conditions to make it under."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from attrs import field, fields, frozen

from ...hosts import Host
from ...model.platform import Platform
from ...model.results import Package
from ...system.http import Response

# The calls are made in stages, in this order. `stages.py` describes each.
Stage = Literal[
    "loading",
    "listing",
    "install",
    "inputs",
    "lifecycle",
    "variants",
    "branches",
    "faults",
    "mirrors",
    "reordered",
    "probes",
]
STAGES: tuple[Stage, ...] = get_args(Stage)

# What a command seems to do: succeed and print nothing, succeed and print a line, or fail.
CommandMode = Literal["silent", "printing", "failing"]

# Every folder that a hook is given lies under one with this name.
SPACED_FOLDER = "with space"

LISTING_HOOKS = ("Available", "BackendListVersions")
INSTALL_HOOKS = ("PreInstall", "BackendInstall")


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


class LegacyFile(NamedTuple):
    """A file such as `.nvmrc`."""

    name: str
    content: bytes


@frozen(kw_only=True, eq=False)
class Trial:
    """Each has a fresh VM, and a temporary folder that no other has changed. With no `hook`, the plugin only loads."""

    host: Host = field(repr=lambda host: host.name)
    stage: Stage
    platform: Platform
    hook: str = ""
    # What sets its input apart from the others of its stage, such as "prefix".
    label: str = ""
    # Whether it goes beyond the calls that a recording must answer.
    is_extra: bool = False

    # What the context is made from. A hook takes what it needs.
    version: str = ""
    tool: str = ""
    options: Mapping[str, Any] = field(factory=dict)
    package: Package | None = None
    installed_versions: tuple[str, ...] = ()
    legacy_file: LegacyFile | None = None
    # Whether no upstream vouches for the version, so that the plugin may well refuse it.
    is_made_up: bool = False

    # The conditions.
    fault: Fault | None = None
    # A variable's name, and the URL of a made-up mirror to set it to.
    mirror: tuple[str, str] | None = None
    # The URLs of downloads that get a 404 in place of a stand-in.
    missing_downloads: frozenset[str] = frozenset()
    command_mode: CommandMode = "silent"
    # The stack of the one command that fails, while the others do as in the call that this one repeats.
    failing_command: tuple[Place, ...] = ()
    # Whether a command prints what the source then looks for in its output.
    prints_as_expected: bool = False
    # Whether every file of the download seems to exist, so that a hook goes on past its checks.
    assume_files_exist: bool = False
    # Whether what the host leaves to chance, such as the keys of a JSON object, comes in the opposite order.
    reversed_order: bool = False
    # Whether PreInstall runs in the VM first, as it does in a real install.
    after_pre_install: bool = False
    # Whether a very long JSON list is cut down to the entries that name the version.
    reads_excerpts: bool = False

    def as_fields(self) -> Mapping[str, Any]:
        """The fields of a plain `Trial`."""
        return {each.name: getattr(self, each.name) for each in fields(Trial)}

    def changed(self, **changes: Any) -> "Trial":
        """The same trial with other inputs or conditions."""
        return Trial(**{**self.as_fields(), **changes})
