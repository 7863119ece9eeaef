"""Find the file that publishes a download's checksum."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...lua.checksum_files import checksum_in
from ...model.platform import Platform
from .builds import Build, read_name, squash, with_version_as
from .name_patterns import first_match, patterns_for
from .programs import ToolRelease
from .repositories import Release
from .vocabulary import ENDINGS

# The words that mark a checksum file, with the best algorithm first.
_MARKS = [
    r"sha[2_-]*256",
    r"sha[2_-]*512",
    r"check_?sums?",
    r"sha-?sums?",
    r"sha-?1",
    r"md5",
    r"sha",
    r"hashes",
    r"sums?",
]
_MARK = re.compile(rf"(?:{'|'.join(_MARKS)})(?:[._-]?(?:check)?sums?|\d+|s)?(?![a-z])")
_OWN_ENDING = re.compile(rf"[._-]{_MARK.pattern}(?:\.txt)?")
_ANY_MARK = re.compile(rf"(?<![a-z]){_MARK.pattern}")


class ChecksumSource(NamedTuple):
    """Where one platform's checksums are published."""

    patterns: tuple[str, ...]
    # The place for the newest release, in words.
    description: str
    # Whether that release has lists of checksums, and none has the platform's file.
    is_unlisted: bool = False
    # Whether the file is in UTF-16, as PowerShell writes one.
    is_utf16: bool = False


def find_checksums(
    platform: Platform,
    files: Mapping[ToolRelease, Build],
    checksum_names: Mapping[ToolRelease, list[str]],
    newest: ToolRelease,
    own_name: str,
    read: Callable[[str], bytes],
) -> ChecksumSource:
    """The checksum files of a platform's downloads. Only those of the newest release are read."""
    patterns: list[str] = []
    source = ChecksumSource((), "none published")
    seen = set()
    for each, build in files.items():
        assets, candidates = each.release.assets, checksum_names[each]
        # Most releases differ from another only in the version.
        form = with_version_as("", "/".join([build.name, *candidates]), each.tag.version)
        if form in seen and each is not newest:
            continue
        seen.add(form)
        own = _own_file(build, candidates)
        lists = [] if own else _lists_for(platform, build, candidates, each.tag.version, own_name)
        if each is newest and assets[build.name].digest:
            source = ChecksumSource((), "GitHub's digest")
        elif each is newest and own:
            # PowerShell writes UTF-16, and a file for Windows may be written by it in any release.
            source = ChecksumSource((), "its own " + own.partition("}")[2], is_utf16=platform.os == "windows")
        elif each is newest and lists:
            listing = next((name for name in lists if checksum_in(read(assets[name].url), build.name)), None)
            is_utf16 = b"\0" in read(assets[listing or lists[0]].url)
            source = ChecksumSource((), listing or f"none: {lists[0]} lacks it", listing is None, is_utf16)
            lists = [listing] if listing else []
        patterns += [own] if own else [next(patterns_for(name, each.tag.version)) for name in lists[:1]]
    return source._replace(patterns=tuple(dict.fromkeys(patterns)))


def names_a_file(pattern: str, files: Mapping[ToolRelease, Build]) -> bool:
    """Whether an entry of the config's `checksums` gives a file in any of these releases."""
    for each, build in files.items():
        filled = pattern.replace("{asset}", build.name).replace("{stem}", build.stem)
        if first_match([filled], each.tag.version, each.release.assets):
            return True
    return False


def _strength(name: str) -> int:
    return next(rank for rank, mark in enumerate(_MARKS) if re.search(mark, name.lower()))


def checksum_files(release: Release) -> list[str]:
    """The files of a release that hold checksums, without their signatures, from the best algorithm to the worst."""
    return sorted((name for name in release.assets if _is_checksum_file(name.lower())), key=_strength)


def _is_checksum_file(name: str) -> bool:
    ending = _ANY_MARK.search(name) and re.search(r"\.([a-z]\w*)$|$", name)
    return bool(ending and (ending[1] in (None, "txt") or _MARK.search(ending[1])))


def _own_file(build: Build, files: list[str]) -> str | None:
    """The pattern of the file that is named after this one download, if there is one."""
    for placeholder, start in (("{asset}", build.name), ("{stem}", build.stem)):
        for name in files:
            if name.startswith(start) and _OWN_ENDING.fullmatch(name[len(start) :].lower()):
                return placeholder + name[len(start) :]
    return None


def _lists_for(platform: Platform, build: Build, files: list[str], version: str, own_name: str) -> list[str]:
    """The lists that may have a download's checksum, with the likeliest first."""
    ranked = []
    for name in files:
        subject = _ANY_MARK.sub("", with_version_as("1.0", name, version).lower()).removesuffix(".txt").strip("._-")
        read = read_name(subject, "1.0", own_name)
        is_about_one_file = subject.endswith(tuple(filter(None, ENDINGS))) or name == build.name
        if read.os in ("", platform.os) and read.arch in ("", platform.arch, build.arch) and not is_about_one_file:
            program = "".join(read.leading)
            is_ours = program in ("", build.program, squash(own_name))
            ranked.append(((not is_ours, not read.arch, not read.os, len(read.trailing)), name))
    return [name for _, name in sorted(ranked, key=lambda pair: pair[0])]
