"""How mise turns what a user typed into one of the listed versions. It never sorts them."""

import re
from collections.abc import Sequence

from ...model.errors import PluginError

_PRERELEASE = (
    r"(?i)[-.](dev|rc|pre)|-(src|latest|stm|milestone|alpha|beta|next|test|nightly|canary|experimental|insider|edge)"
    r"|snapshot|master|\d(alpha|beta|rc)\d*\b"
)


def is_prerelease(version: str) -> bool:
    """Whether only its whole name finds this version."""
    return re.search(_PRERELEASE, version) is not None


def _continues(version: str, typed: str) -> bool:
    """Whether `version` starts with `typed` and then a separator. A `v` before a number does not count."""
    number = re.fullmatch(r"[vV]?(\d.*)", typed, re.DOTALL)
    start = f"v?{re.escape(number[1])}" if number else re.escape(typed)
    rest = ".*" if typed.endswith("-") else "([-.+].+)?" if number else "([-.].+)?"
    return re.fullmatch(start + rest, version) is not None


def find_version(typed: str, newest_first: Sequence[str]) -> str | None:
    """The version that `typed` stands for, if it stands for any of these."""
    if typed in newest_first:
        return typed
    stable = (version for version in newest_first if not is_prerelease(version))
    if typed != "latest":
        return next((version for version in stable if _continues(version, typed)), None)
    first_stable = None
    for version in stable:
        if re.match(r"v?[0-9]", version):
            return version
        first_stable = first_stable or version
    return first_stable


def resolve_version(typed: str, newest_first: Sequence[str]) -> str:
    """What the install hook is asked for. Text that matches nothing goes on unchanged."""
    found = find_version(typed, newest_first)
    if found is None and typed == "latest":
        raise PluginError("the plugin lists only prereleases" if newest_first else "the plugin lists no version")
    return found or typed


def by_number(version: str) -> list[int]:
    """A sort key for installed versions, which have no list to give them an order."""
    return [int(digits) for digits in re.findall(r"[0-9]{1,18}", version)]
