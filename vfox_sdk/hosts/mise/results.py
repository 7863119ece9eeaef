"""What the hooks that only mise has return."""

from collections.abc import Iterator

from attrs import evolve, field, frozen

from ...model.credentials import MASK
from ...model.results import REQUIRED, EnvVar


@frozen
class Tool:
    """A tool that a backend plugin can install."""

    name: str = field(default="", metadata=REQUIRED)
    description: str = ""


@frozen
class EnvResult:
    """What an env plugin sets. Iterating gives its variables."""

    # Any of the values may be a secret, whatever its name.
    env: tuple[EnvVar, ...] = field(default=(), repr=lambda env: repr(tuple(evolve(each, value=MASK) for each in env)))
    watch_files: tuple[str, ...] = field(default=(), metadata={"key": "watch_files"})
    cacheable: bool = False
    redact: bool = False

    def __iter__(self) -> Iterator[EnvVar]:
        return iter(self.env)


@frozen
class InstallStatus:
    """Whether an installed version needs no more work. It is true if it needs none."""

    satisfied: bool = field(default=True, metadata=REQUIRED)
    reason: str = ""

    def __bool__(self) -> bool:
        return self.satisfied


@frozen(slots=False, eq=False, repr=False)
class VersionList:
    """A backend's versions, oldest first."""

    versions: tuple[str, ...] = field(default=(), metadata=REQUIRED)


@frozen(slots=False, eq=False, repr=False)
class ToolList:
    """The tools that a backend offers."""

    tools: tuple[Tool, ...] = field(default=(), metadata=REQUIRED)


@frozen(slots=False, eq=False, repr=False)
class ExecEnv:
    """What using a backend's tool sets."""

    env_vars: tuple[EnvVar, ...] = field(default=(), metadata={**REQUIRED, "key": "env_vars"})


@frozen(slots=False, eq=False, repr=False)
class Installed:
    """Any table."""
