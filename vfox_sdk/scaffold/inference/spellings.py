"""The ways in which a server may spell a link for another platform, each with how unlikely it is.

A cost of 1 is the first thing to try, and costs multiply. A word that the server is known to use costs 1.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from ...model.platform import Platform
from . import vocabulary
from .links import ARCH, LIBC, SYSTEM, Link, Words

# Beyond this, a guess is not worth a request.
_HIGHEST_COST = 24.0
# The factor for a word or an ending that the system's other architecture does not have.
_UNLIKE_SIBLING = 10
_Costs = dict[str, float]

_SYSTEMS: dict[str, _Costs] = {
    "linux": {"linux": 1, "unknown-linux-gnu": 8, "unknown-linux-musl": 8},
    "darwin": {
        "darwin": 1,
        "macos": 1.5,
        "osx": 2,
        "mac": 2,
        "macosx": 2.5,
        "macOS": 3,
        "apple-darwin": 8,
        "Darwin": 6,
        "mac-os": 5,
        "mac_os": 8,
        "MacOS": 8,
    },
    "windows": {"windows": 1, "win": 1.5, "win32": 2.5, "pc-windows-msvc": 10, "mingw64": 8, "Windows": 8},
}
_CAPITALISED: dict[str, _Costs] = {
    "linux": {"Linux": 1},
    "darwin": {"Darwin": 1, "macOS": 1, "MacOS": 2, "MacOSX": 2, "Mac": 2, "OSX": 3},
    "windows": {"Windows": 1, "Win": 2},
}
# Where the architecture comes first, the rest is often a compiler's name for the target.
_TRIPLES: dict[str, _Costs] = {
    "linux": {"unknown-linux-gnu": 1, "unknown-linux-musl": 1},
    "darwin": {"apple-darwin": 1},
    "windows": {"pc-windows-msvc": 1, "pc-windows-gnu": 2, "mingw64": 2, "w64-mingw32": 3, "unknown-mingw32": 3},
}
_ARCHITECTURES: dict[str, _Costs] = {
    "amd64": {"": 3, "x64": 4, "x86_64": 4, "amd64": 4, "64bit": 12},
    "arm64": {"arm64": 2, "aarch64": 2.5, "aarch_64": 7, "ARM64": 10, "armv8": 16},
}
_ON_MACOS: dict[str, _Costs] = {
    "amd64": {"universal": 4, "all": 9, "universal2": 12, "intel": 6, "386": 8},
    "arm64": {"arm": 6, "apple-silicon": 8, "apple_silicon": 12, "m1": 12, "silicon": 16},
}
_ONLY_ON_MACOS = {word for words in _ON_MACOS.values() for word in words}
# Words that name the system and the architecture at once.
_WHOLE_NAMES: dict[Platform, _Costs] = {
    Platform("darwin", "amd64"): {"osx64": 6, "mac64": 6, "apple-intel": 7},
    Platform("darwin", "arm64"): {"apple-silicon": 4},
    Platform("windows", "amd64"): {"win64": 3},
}
# A system with its oldest release that a compiler's builds run on.
_WITH_RELEASE: dict[Platform, _Costs] = {
    Platform("darwin", "amd64"): {"darwin-10.9": 6},
    Platform("darwin", "arm64"): {"darwin-11.0": 6},
    Platform("windows", "amd64"): {"windows-6.2": 6},
}
# What a folder may call a system that the files in it call otherwise.
_FOLDERS = {"darwin": ("osx", "mac", "macos", "darwin"), "windows": ("win", "windows", "winnt")}
# Those who use one of a pair for one architecture tend to use the other for the other.
_PARTNERS = (("amd64", "arm64"), ("x86_64", "aarch64"), ("x64", "arm64"), ("64bit", "ARM64"), ("64", "arm64"))
# The factor for a platform while nothing is known of its system: few have arm64 alone.
_RARITY = {Platform("linux", "arm64"): 2.0, Platform("darwin", "arm64"): 2.0, Platform("windows", "arm64"): 8.0}


class Guess(NamedTuple):
    """A way to spell a platform's link."""

    cost: float
    platform: Platform
    words: Words
    # The link's path, or another shape for it.
    path: str


def guesses_for(platform: Platform, link: Link, known: Mapping[Platform, Guess]) -> Iterator[Guess]:
    """The spellings worth asking for, given those that are `known` to be right."""
    sibling = next((guess for other, guess in known.items() if other.os == platform.os), None)
    rarity = 1.0 if sibling else _RARITY.get(platform, 1.0)
    options = product(_systems(platform, link, sibling).items(), _architectures(platform, known).items())
    names = {(system, arch): system_cost * arch_cost for (system, system_cost), (arch, arch_cost) in options}
    names |= {(word, ""): cost for word, cost in _WHOLE_NAMES.get(platform, {}).items()}
    shapes, libc = _shapes(platform, link, known), link.words.libc if platform.os == "linux" else ""
    for (name, name_cost), (ending, ending_cost) in product(names.items(), _endings(platform, link, sibling).items()):
        words = Words(*name, libc, ending)
        cost = rarity * name_cost * ending_cost * (1 if words.system or not is_doubtful(words, platform) else 3)
        if cost <= _HIGHEST_COST and _is_telling(words, platform, link):
            for path, path_cost in shapes.items():
                whole = cost * path_cost * _joining_cost(words.arch, path, link)
                if whole <= _HIGHEST_COST and _has_room_for(words, path + link.query):
                    yield Guess(whole, platform, words, path)


def _joining_cost(arch: str, path: str, link: Link) -> float:
    """Beside linux64 stands mac64 or mac-x64, and seldom macx64 or mac-64."""
    is_odd = arch and (SYSTEM + ARCH in path) != (arch == "64")
    return 5 if is_odd and link.words.arch == "64" and SYSTEM + ARCH in link.path else 1


def _cheapest(*tables: Mapping[str, float]) -> _Costs:
    return {word: min(table.get(word, _HIGHEST_COST) for table in tables) for table in tables for word in table}


def _times(factor: float, costs: Mapping[str, float]) -> _Costs:
    return {word: cost * factor for word, cost in costs.items()}


def _systems(platform: Platform, link: Link, sibling: Guess | None) -> _Costs:
    own, costs = link.words.system, _SYSTEMS[platform.os]
    if re.search(f"{ARCH}[-_]{SYSTEM}", link.path):
        costs = _cheapest(
            _times(2 if "-" in own else 1, costs), _times(1 if "-" in own else 1.5, _TRIPLES[platform.os])
        )
    if own != own.lower():
        costs = _cheapest(_times(2, costs), _CAPITALISED[platform.os])
    if not own:
        costs = _times(2, costs)
    if platform.os == "windows":
        # The ending may be all that names the system.
        costs = {**costs, "": 2.5 if own else 1}
    elif platform.os == "linux" and link.ending == ".exe":
        costs = {**costs, "": 3}
    if sibling:
        costs = _cheapest(_times(_UNLIKE_SIBLING, costs), {sibling.words.system: 1})
    return _cheapest(costs, _WITH_RELEASE.get(platform, {}) if f"{SYSTEM}-{ARCH}" in link.path else {})


def _architectures(platform: Platform, known: Mapping[Platform, Guess]) -> _Costs:
    costs = _cheapest(_ARCHITECTURES[platform.arch], _ON_MACOS[platform.arch] if platform.os == "darwin" else {})
    seen = [guess.words.arch for other, guess in known.items() if other.arch == platform.arch]
    others = [guess.words.arch for other, guess in known.items() if other.arch != platform.arch]
    # Where "arm" has 64 bits on macOS it may have them elsewhere, unless a surer word has a file.
    partners: _Costs = {"arm": 8} if "arm" in seen else {}
    seen = [word for word in seen if platform.os == "darwin" or word not in _ONLY_ON_MACOS]
    # No word at all stands for amd64.
    seen = [word for word in seen if word or platform.arch == "amd64"]
    pairs = [pair[:: 1 if platform.arch == "arm64" else -1] for pair in _PARTNERS]
    partners |= {partner: 8 if seen else 1.5 for word, partner in pairs if word in others}
    if platform.arch == "amd64" and "64" in seen:
        partners |= {"x64": 2, "": 2}
    return _cheapest(costs, partners, dict.fromkeys(seen, 1))


def _endings(platform: Platform, link: Link, sibling: Guess | None) -> _Costs:
    own, is_windows = link.ending, platform.os == "windows"
    costs: _Costs
    if own in (*vocabulary.ARCHIVE_ENDINGS, *vocabulary.RARE_ARCHIVE_ENDINGS):
        if is_windows:
            costs = _cheapest({".zip": 1, ".exe": 5, ".tar.gz": 6, ".exe.zip": 4, ".7z": 12}, {own: 1.5})
        else:
            costs = _cheapest({".tar.gz": 1.5 if own == ".zip" else 3, ".zip": 2, ".tar.xz": 6}, {own: 1})
    elif own in vocabulary.COMPRESSED_ENDINGS:
        costs = {".zip": 1.5, ".exe.gz": 1, ".gz": 2, ".exe": 2} if is_windows else {own.removeprefix(".exe"): 1}
    elif is_windows:
        costs = {".exe": 1, "": 4, ".zip": 4}
    else:
        # Maven's repositories call each system's program .exe.
        is_for_all = link.os == "linux" if own == ".exe" else own.lower() != ".appimage" or platform.os == "linux"
        costs = _cheapest({"": 1, ".zip": 6, ".tar.gz": 6}, {own: 0.9} if is_for_all else {})
    return _cheapest(_times(_UNLIKE_SIBLING, costs), {sibling.words.ending: 1}) if sibling else costs


def _shapes(platform: Platform, link: Link, known: Mapping[Platform, Guess]) -> _Costs:
    """The link's path, and for each word that it lacks, the places where that could stand."""
    path = link.path
    name = path.rpartition("/")[2]
    usual = next(iter(re.findall(f"[-_.](?=[{SYSTEM}{ARCH}])", name) or re.findall("[-_](?=v?{)", name)), "-")
    separators = _cheapest({"-": 1.5, "_": 2.5}, {usual: 1})
    shapes: _Costs = {path: 1}
    if SYSTEM + ARCH in path:
        shapes |= {path.replace(SYSTEM + ARCH, SYSTEM + each + ARCH): cost for each, cost in separators.items()}
    elif SYSTEM in path and ARCH in path:
        # Without the system, tool.linux.amd64 may be tool-x64.exe.
        shapes.setdefault(re.sub(f"[._]{SYSTEM}[._]{ARCH}", f"-{SYSTEM}-{ARCH}", path), 1.5 if "." in usual else 6)
    elif SYSTEM not in link.query and ARCH not in link.query:
        for each, cost in separators.items():
            places = _places(path, each)
            shapes = _cheapest(shapes, {place: cost * (1 + rank / 2) for rank, place in enumerate(places)})
    if platform.os != link.os and SYSTEM in name and SYSTEM in path.removesuffix(name):
        shapes |= {path.replace(SYSTEM, word, 1): 3 for word in _FOLDERS.get(platform.os, ())}
    # A folder's own word holds for its system alone.
    paths = [each.path for other, each in known.items() if other.os == platform.os or path.count(SYSTEM) < 2]
    return _cheapest(shapes, dict.fromkeys(paths, 1))


def _places(path: str, separator: str) -> list[str]:
    """The path with marks for the words that it lacks, in each usual place."""
    if ARCH in path:
        return [_in_last(path, ARCH, SYSTEM + separator + ARCH)]
    if SYSTEM not in path:
        both = separator + SYSTEM + separator + ARCH
        return [path + both, re.sub(r"([-_]v?\{version\}[^/]*)$", both + r"\1", path)]
    beside, at_end = _in_last(path, SYSTEM, SYSTEM + separator + ARCH), path + separator + ARCH
    if SYSTEM in path.rpartition("/")[2]:
        return [beside, at_end]
    return [at_end, beside, _in_last(path, SYSTEM, f"{SYSTEM}/{ARCH}")]


def _in_last(path: str, mark: str, replacement: str) -> str:
    return replacement.join(path.rsplit(mark, 1))


def is_doubtful(words: Words, platform: Platform) -> bool:
    """Whether these words more often mean another platform, so that only the programs in the file can tell."""
    if platform.os == "windows" and not words.system:
        return words.ending != ".exe"
    return words.arch == "386" or (words.arch == "arm" and platform.os != "darwin")


def _is_telling(words: Words, platform: Platform, link: Link) -> bool:
    """Whether a file with these words can be taken for the platform's."""
    if not words.system and platform.os == "windows":
        is_plain = words.ending == ".exe" and (link.ending != ".exe" or link.os in ("", "windows"))
        return is_plain or bool(words.ending == ".zip" and words.arch and link.os)
    # win32 names the system only beside an architecture.
    return bool(words.arch) or words.system != "win32"


def _has_room_for(words: Words, shape: str) -> bool:
    """Whether a path and a query have a place for each word. A bare 64 has one only at the system's end."""
    has_marks = all(mark in shape for mark, word in ((SYSTEM, words.system), (ARCH, words.arch)) if word)
    return has_marks and (words.arch != "64" or bool(re.search(f"{SYSTEM}[-_]?{ARCH}", shape)))


def libc_guesses(own: Guess) -> Iterator[tuple[str, Guess]]:
    """The other C library than that of a build for Linux, and the spellings of its build."""
    words = own.words
    path = own.path if LIBC in own.path else _in_last(own.path, ARCH, ARCH + LIBC)
    if re.search("musl|alpine", words.system + words.libc, re.IGNORECASE):
        systems = (words.system.replace("musl", "gnu"), "linux")
        options = [words._replace(system=each, libc=libc) for each in systems for libc in ("", "-gnu")]
        yield from (("gnu", own._replace(words=each)) for each in dict.fromkeys(options))
    elif "gnu" in words.system:
        yield "musl", own._replace(words=words._replace(system=words.system.replace("gnu", "musl")))
    elif words.system:
        separator = "_" if f"{SYSTEM}_{ARCH}" in path else "-"
        yield "musl", own._replace(path=path, words=words._replace(libc=separator + "musl"))
        for system in (f"{words.system}{separator}musl", "alpine"):
            yield "musl", own._replace(words=words._replace(system=system, libc=""))
