"""The platforms that a plugin's source names, and the platform that a URL names."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from ..model.platform import ARCHITECTURES, COMMON_PLATFORMS, SYSTEMS, Platform
from ..model.platform_words import ARCHITECTURE_WORDS, SYSTEM_WORDS, any_of
from .sources import SourceFile

_SYSTEM_WORDS = {system: any_of(words) for system, words in SYSTEM_WORDS.items()}
_PROCESSOR_WORDS = {arch: any_of(words) for arch, words in ARCHITECTURE_WORDS.items()}
_PROCESSOR_WORDS["amd64"] += "|win64|linux64"
_PROCESSOR_WORDS["386"] = f"(?:{_PROCESSOR_WORDS['386']})(?![_-]64)"
_INTEL_WORDS = any_of([*ARCHITECTURE_WORDS["amd64"], *ARCHITECTURE_WORDS["386"]])
_INTEL_WORD = re.compile(rf"(?i)(?<![a-z])({_INTEL_WORDS})(?![a-z0-9])")
_COMMON_WORDS = frozenset(word for platform in COMMON_PLATFORMS for word in platform)
_NATIVE_WORDS = ("arm64", "aarch64", "universal")


def named_platforms(files: Iterable[SourceFile]) -> list[Platform]:
    """The platforms beyond the common six that the source names in Go's words, whole or by one part."""
    words = {word for file in files for word in _tested_words(file)}
    pairs = {Platform(*parts) for word in words if len(parts := re.split("[/_-]", word)) == 2}
    named = {pair for pair in pairs if pair.os in SYSTEMS and pair.arch in ARCHITECTURES}
    named |= {Platform(system, "amd64") for system in SYSTEMS if system in words}
    named |= {Platform("linux", arch) for arch in ARCHITECTURES if arch in words}
    if "386" in words:
        named.add(Platform("windows", "386"))
    return sorted(named.difference(COMMON_PLATFORMS))


def _tested_words(file: SourceFile) -> Iterator[str]:
    """What a platform's name may be compared with or looked up by. Any other word is the upstream's."""
    tree = file.tree
    yield from map(tree.member_name, file.nodes("named"))
    for string in file.nodes("string"):
        holder = file.parents[string]
        is_key = holder.kind in ("keyed", "index") and holder.key is string
        is_compared = holder.kind == "binary" and tree.operator(holder) in ("==", "~=")
        is_searched_for = holder.kind == "method" and tree.member_name(holder) in ("find", "match")
        is_listed = holder.kind == "table" and any(tree.string(item) in _COMMON_WORDS for item in holder.items)
        text = tree.string(string) or ""
        if is_key or is_compared or is_listed or (holder.kind == "table" and re.search("[/_-]", text)):
            yield text
        elif is_searched_for and re.search("(?i)arch|cpu", tree.text(holder.owner)):
            yield text.strip("^$")


def other_platform(url: str, platform: Platform) -> str | None:
    """The system or processor that a URL names, if it does not name the right one too."""
    path = unquote(re.sub(r"^\w+://[^/]*", "", url)).lower()
    for words, own in ((_SYSTEM_WORDS, platform.os), (_PROCESSOR_WORDS, platform.arch)):
        # The file's name decides. Its folders count only if it is silent.
        for part in (path.rpartition("/")[2], path):
            named = [name for name, pattern in words.items() if _has_word(part, pattern)]
            is_32_bit_on_windows = (platform.os, own, named) == ("windows", "amd64", ["386"])
            if own in named or _has_word(part, own) or "universal" in part or is_32_bit_on_windows:
                break
            if named:
                return named[0]
    return None


def names_platform(text: str, platform: Platform) -> bool:
    """Whether a text has a usual word for both the system and the processor."""
    patterns = _SYSTEM_WORDS.get(platform.os, platform.os), _PROCESSOR_WORDS.get(platform.arch, platform.arch)
    return all(_has_word(text.lower(), pattern) for pattern in patterns)


def _has_word(text: str, pattern: str) -> bool:
    return bool(re.search(rf"(?<![a-z])({pattern})((?![a-z0-9])|(?=32|64))", text))


def is_emulated(url: str, platform: Platform) -> bool:
    """Whether the URL is an Intel build for macOS or Windows on ARM, which can run it."""
    can_emulate = platform.arch == "arm64" and platform.os in ("darwin", "windows")
    return can_emulate and other_platform(url, platform) in ("amd64", "386")


def native_spellings(url: str) -> Iterator[str]:
    """The URL of an Intel build, with each usual word for ARM in place of its word for Intel."""
    origin, path = re.split(r"(?<=[^/])(?=/[^/])|$", url, maxsplit=1)
    is_upper_case = any(found.isupper() for found in _INTEL_WORD.findall(path))
    for word in _NATIVE_WORDS:
        yield origin + _INTEL_WORD.sub(word.upper() if is_upper_case else word, path)
