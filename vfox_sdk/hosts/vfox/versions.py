"""How vfox reads and compares versions."""

from collections.abc import Sequence

from ...model.errors import PluginError


def dotted_version(version: str) -> tuple[int, ...]:
    """vfox's sort key for a version: dotted integers, where a part that is none counts as 0."""
    parts = [int(part) if part.isascii() and part.isdigit() and len(part) < 19 else 0 for part in version.split(".")]
    while parts and not parts[-1]:
        parts.pop()
    return tuple(parts)


def read_typed(typed: str) -> str:
    """What vfox takes from the text after `tool@`: it drops a leading `v`, and stops at another `@`."""
    return typed.partition("@")[0].removeprefix("v")


def resolve_version(typed: str, listed: Sequence[str]) -> str:
    """What PreInstall is asked for, given Available's versions: `latest` is the first of them."""
    if (version := read_typed(typed)) != "latest":
        return version
    if not listed:
        raise PluginError("the plugin lists no version")
    return listed[0]
