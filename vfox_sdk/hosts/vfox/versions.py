"""How vfox compares versions."""

from collections.abc import Sequence

from ...model.errors import PluginError


def dotted_version(version: str) -> tuple[int, ...]:
    """vfox's sort key for a version: dotted integers, where a part that is none counts as 0."""
    parts = [int(part) if part.isascii() and part.isdigit() and len(part) < 19 else 0 for part in version.split(".")]
    while parts and not parts[-1]:
        parts.pop()
    return tuple(parts)


def resolve_version(typed: str, listed: Sequence[str]) -> str:
    """What PreInstall is asked for, given Available's versions: `latest` is the first, and all else is as typed."""
    if typed != "latest":
        return typed
    if not listed:
        raise PluginError("the plugin lists no version")
    return listed[0]
