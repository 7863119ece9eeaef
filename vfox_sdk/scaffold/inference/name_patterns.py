"""Turn the files that were chosen, release by release, into a platform's list of patterns.

The generated Lua takes the first pattern that a release has. So each new pattern is tried on the releases so far.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from .builds import CHANGING_PART, with_version_as

_BUILD_NUMBER = re.compile(r"(?<=build)\d+|(?<=build[-_.])\d+|(?<![a-z0-9])\d{4,}(?![a-z0-9])", re.IGNORECASE)


class Choice(NamedTuple):
    """What is right for one release on one platform."""

    version: str
    names: Iterable[str]
    # The best is first. It is empty if the release has no file for the platform.
    acceptable: Sequence[str]


def patterns_for(name: str, version: str) -> Iterator[str]:
    """The patterns that give a name, from the most general."""
    # A pattern has no way to spell these.
    exact = with_version_as("{version}", re.sub(r"[*{}]", "*", name), version)
    general = exact
    if version not in name and len(parts := re.split(r"[._+-]", version)) > 1 and parts[-1] in name:
        # The name may spell the version otherwise than the tag does, as 1_2_3 for 1.2.3.
        general = re.sub(rf"(?<!\d){'[._+-]'.join(parts)}(?!\d)", "*", exact)
    yield _BUILD_NUMBER.sub("*", CHANGING_PART.sub("*", general))
    yield exact


@lru_cache(maxsize=256)
def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(".*".join(map(re.escape, pattern.split("*"))), re.DOTALL)


def first_match(patterns: Iterable[str], version: str, names: Iterable[str]) -> str | None:
    """The file that the generated Lua takes."""
    for pattern in patterns:
        filled = pattern.replace("{version}", version)
        found = filter(_compile(filled).fullmatch, names) if "*" in filled else [filled] if filled in names else []
        if name := min(found, default=None):
            return name
    return None


def list_patterns(choices: Sequence[Choice]) -> list[str]:
    """Patterns that give an acceptable file for as many releases as they can, with the first ones counting most."""
    patterns: list[str] = []

    def is_right(candidate: list[str], choice: Choice) -> bool:
        return first_match(candidate, choice.version, choice.names) in choice.acceptable

    def does_harm(candidate: list[str], choice: Choice) -> bool:
        """Whether the release would get a wrong file that it does not get now."""
        name = first_match(candidate, choice.version, choice.names)
        return name not in choice.acceptable and name != first_match(patterns, choice.version, choice.names)

    for position, choice in enumerate(choices):
        if not choice.acceptable or is_right(patterns, choice):
            continue
        new = [pattern for name in choice.acceptable for pattern in patterns_for(name, choice.version)]
        for candidate in [each for pattern in new for each in ([*patterns, pattern], [pattern, *patterns])]:
            # Only a * can go wrong on the releases to come: for a plain name, their own patterns can be put first.
            others = choices if "*" in "".join(set(candidate) - set(patterns)) else choices[:position]
            if is_right(candidate, choice) and not any(does_harm(candidate, other) for other in others):
                patterns = candidate
                break
    return patterns
