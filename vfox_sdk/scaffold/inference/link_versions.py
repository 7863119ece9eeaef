"""Find which of a repository's tags a link is for, and where the link spells that version."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from ...model.prereleases import is_prerelease
from .builds import squash, with_version_as
from .programs import Names
from .repositories import Release
from .tags import read_tag, sort_key

# A lone number that equals the version's first. It may be that, as in maven-3, or chance, as in maven2.
MAYBE_MAJOR = "{maybe_major}"
_PARTS = ("{major}", "{minor}", "{patch}")
_NUMBERS = re.compile(r"(\d{4})(\d\d)(\d\d)|(\d+)(?:[^a-zA-Z\d](\d+))?(?:[^a-zA-Z\d](\d+))?", re.ASCII)


class Version(NamedTuple):
    """A version of the tool, and its release."""

    text: str
    release: Release

    @property
    def is_stable(self) -> bool:
        """Whether neither the forge nor its words call it a prerelease."""
        return not (self.release.is_prerelease or is_prerelease(self.text))


class Series(NamedTuple):
    """The versions that a link's pattern serves."""

    # The config's patterns for their tags.
    tags: tuple[str, ...]
    own: Version
    # The highest first.
    versions: list[Version]


def numbers_of(version: str) -> list[str]:
    """The values of {major}, {minor} and {patch}, as far as a version has them. A date such as 20240131 has three."""
    found = _NUMBERS.fullmatch(version) or re.match(r"(\d+)(?:[._+-](\d+))?(?:[._+-](\d+))?", version)
    return [number for number in found.groups() if number] if found else []


def fill(pattern: str, version: str) -> str:
    """The URL that the generated plugin makes of a pattern."""
    filled = pattern.replace(MAYBE_MAJOR, _PARTS[0]).replace("{version}", version.replace("+", "%2B"))
    for part, number in zip(_PARTS, numbers_of(version), strict=False):
        filled = filled.replace(part, number)
    return filled


def _spellings(version: str) -> Iterator[tuple[str, str]]:
    """Each text that may stand for a whole version, and its pattern."""
    yield version, "{version}"
    yield quote(version), "{version}"
    numbers = numbers_of(version)
    if len(numbers) > 1 and _NUMBERS.fullmatch(version):
        for separator in (".", "_", "-", ""):
            yield separator.join(numbers), separator.join(_PARTS[: len(numbers)])


def _spelling_in(text: str, version: str) -> tuple[str, str] | None:
    for spelling, pattern in _spellings(version):
        # Beside a number with dots, a short one is only a part of the version, or something else.
        is_vague = len(spelling) < 6 and spelling.isdigit() and re.search(r"\d\.\d", text)
        if not is_vague and with_version_as(pattern, text, spelling) != text:
            return spelling, pattern
    return None


def as_pattern(text: str, version: str) -> str:
    """A part of a link with the placeholders for a version, and for its first numbers where they stand alone."""
    for spelling, pattern in _spellings(version):
        if len(spelling) > 3 or spelling == version:
            text = with_version_as(pattern, text, spelling)
    numbers = numbers_of(version)
    if len(numbers) > 1:
        for count in range(len(numbers), 1, -1):
            text = with_version_as(".".join(_PARTS[:count]), text, ".".join(numbers[:count]))
        text = re.sub(rf"(?<![0-9.%])(?<!%[0-9A-F]){numbers[0]}(?![0-9a-wyzA-Z]|\.\d)", MAYBE_MAJOR, text)
    return text


def _readings(tag: str) -> Iterator[tuple[str, str]]:
    """Each pattern that a tag may have, and its version then."""
    if read := read_tag(tag):
        yield read.pattern, read.version
        # A link may lack what follows the numbers, as in 1.2.3-stable.
        if (found := re.fullmatch(r"([\d.]*\d)([-+_.][a-zA-Z.]+)", read.version)) and not read.is_prerelease:
            yield read.pattern + found[2], found[1]


def find_series(text: str, releases: Iterable[Release], names: Names, tag_pattern: str | None) -> Series | None:
    """The series of the version that `text` has, or None if it has none of these releases'."""
    releases, words = list(releases), squash(text)
    ranked = []
    for release in releases:
        for pattern, version in _readings(release.tag):
            if tag_pattern in (None, pattern) and (found := _spelling_in(text, version)):
                read = read_tag(release.tag)
                series = read.series if read else ""
                likeness = len(series) if series in words else -1, names.fit(series), series == "cli"
                rank = len(squash(found[0])), found[0] == version, pattern.endswith("}"), likeness
                ranked.append((rank, pattern, Version(version, release)))
    if not ranked:
        return None
    _, pattern, own = max(ranked, key=lambda each: each[0])

    # Projects take up the v, or drop it.
    twin = pattern.replace("v{", "{") if re.search(r"(^|\W|_)v\{", pattern) else pattern.replace("{", "v{")
    by_pattern = {each: _versions_of(each, releases) for each in ((pattern,) if tag_pattern else (pattern, twin))}
    versions = {version.text: version for each in reversed(by_pattern.values()) for version in each}
    tags = tuple(each for each, found in by_pattern.items() if found)
    return Series(tags, own, sorted(versions.values(), key=lambda version: sort_key(version.text), reverse=True))


def _versions_of(pattern: str, releases: list[Release]) -> list[Version]:
    form = re.compile(r"(\d[\w.+-]*)".join(map(re.escape, pattern.split("{version}"))), re.ASCII)
    return [Version(found[1], release) for release in releases if (found := form.fullmatch(release.tag))]
