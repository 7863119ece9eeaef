"""What can be told about a version from its text alone."""

import re

_PRERELEASE = re.compile(
    r"(?i)(?<![a-z])(alpha|beta|rc|pre|preview|dev|nightly|snapshot|canary|master|main|weekly|ea|head|tip)(?![a-z])"
    r"|\d[ab]\d|[.-]m\d"
)
_NUMBERS = re.compile(r"[0-9]{1,18}(?:\.[0-9]{1,18})*")


def is_prerelease(version: str) -> bool:
    return bool(_PRERELEASE.search(version))


def numbers(version: str) -> tuple[int, ...]:
    """The first dotted number, so that `v1.10.0+3` gives (1, 10, 0)."""
    found = _NUMBERS.search(version)
    return tuple(map(int, found[0].split("."))) if found else ()


def flavour(version: str) -> str:
    """What is left around that number, without a build number."""
    return re.sub(r"\+[\d.]+|^v", "", _NUMBERS.sub("", version, count=1))
