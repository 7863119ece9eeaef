"""What the name of a release's file says: which program it holds, for which platform, and how it is packed."""

import re
from functools import lru_cache

from attrs import frozen

from . import vocabulary as words
from .vocabulary import OTHER

# Takes the place of a version, a date or a commit in a name.
_VERSION_MARK = "\0"
# A number with dots, a date or a commit's hash: a part of a name that changes from one release to the next.
CHANGING_PART = re.compile(
    r"(?<![0-9])\d+(?:\.\d+)+(?![0-9])|(?<![a-z0-9])(?:\d{4}-\d\d-\d\d|g?(?=[a-f]*\d)[0-9a-f]{7,})(?![a-z0-9])",
    re.IGNORECASE,
)
_SYSTEM = "|".join(pattern for system, pattern in words.SYSTEMS.items() if system != OTHER)
_ARCHITECTURE = "|".join(words.ARCHITECTURES[arch] for arch in ("amd64", "arm64", words.X86, words.ARM))
# Words that are written in pieces, and the one word for each.
_SPLIT_WORDS = {
    r"x86[-_.]?64|amd[-_]64": "amd64",
    r"(aarch|arm)[-_]64(?![-_]?bit)": "arm64",
    r"(32|64)[-_]bit": r"\1bit",
    r"(?<![a-z])arm[-_]v?([5-7])(?![a-z0-9.])": r"armv\1",
}
# Two words that are written as one, such as linux64.
_JOINED_WORDS = re.compile(rf"(?<![a-z0-9])({_SYSTEM})({_ARCHITECTURE}|\d+)(?![a-z0-9])")
_KINDS = [
    *(("os", system, re.compile(pattern)) for system, pattern in words.SYSTEMS.items()),
    *(("arch", arch, re.compile(pattern)) for arch, pattern in words.ARCHITECTURES.items()),
    ("filler", "", re.compile(words.FILLERS)),
    ("junk", "", re.compile(words.NOT_THE_PROGRAM)),
]
_VERSION_START, _VERSION_END = re.compile(r"(?<!\d)(?<!\d\.)"), re.compile(r"(?!\.?\d)")
# A plain number may also be a part of a word, as 64 is of amd64.
_NUMBER_START = re.compile(r"(?<![a-zA-Z0-9]{2})(?<!x86_)(?<!x)" + _VERSION_START.pattern)
_LONGEST_ENDING_FIRST = sorted(words.ENDINGS, key=len, reverse=True)


@frozen
class Build:
    """A file that may hold a program."""

    name: str
    ending: str
    # The words before the version and the platform, without separators and in lower case.
    program: str
    # Any unknown words after them, such as "baseline" or "cuda".
    variant: tuple[str, ...]
    # Go's names, or the vocabulary's. Each is empty if the file's name does not say.
    os: str
    arch: str
    all_words: frozenset[str]

    @property
    def stem(self) -> str:
        """The name without its ending."""
        return self.name[: len(self.name) - len(self.ending)]

    @property
    def is_archive(self) -> bool:
        """Whether it holds files, and is not itself the program."""
        return self.ending in (*words.ARCHIVE_ENDINGS, *words.RARE_ARCHIVE_ENDINGS)


@frozen
class Name:
    """A name taken apart into words of each kind."""

    leading: tuple[str, ...]
    trailing: tuple[str, ...]
    os: str
    arch: str
    all_words: frozenset[str]


def squash(name: str) -> str:
    """A name without its separators and letter case, which upstreams vary freely."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def with_version_as(mark: str, name: str, version: str) -> str:
    """The name with a mark wherever it has the whole version."""
    # A regular expression for each of many versions would take most of the time, in compiling.
    is_start = (_NUMBER_START if version.isdigit() else _VERSION_START).match
    marked, rest, start = "", 0, name.find(version)
    while start >= 0:
        if start >= rest and is_start(name, start) and _VERSION_END.match(name, start + len(version)):
            marked, rest = marked + name[rest:start] + mark, start + len(version)
        start = name.find(version, start + 1)
    return marked + name[rest:]


@lru_cache(maxsize=4096)
def _kind_of(word: str) -> tuple[str, str]:
    return next(((kind, value) for kind, value, pattern in _KINDS if pattern.fullmatch(word)), ("unknown", ""))


def read_name(name: str, version: str, own_name: str) -> Name:
    """Take a name apart. `own_name` is the repository's, whose words mean no platform at the start of a file's name."""
    return _read_marked_name(with_version_as(_VERSION_MARK, name, version).lower(), own_name.lower())


@lru_cache(maxsize=4096)
def _read_marked_name(text: str, own_name: str) -> Name:
    own_words = re.findall(r"[a-z0-9]+", own_name)
    own_start = re.match("[-_.]?".join(own_words) + "(?![a-z0-9])", text) if own_words else None
    leading = own_words if own_start else []
    text = text[own_start.end() :] if own_start else text
    for pieces, word in _SPLIT_WORDS.items():
        text = re.sub(pieces, word, text)
    text = _JOINED_WORDS.sub(r"\1-\2", CHANGING_PART.sub(_VERSION_MARK, text))

    found = re.findall(rf"[a-z0-9]+|{_VERSION_MARK}", text)
    trailing: list[str] = []
    systems, architectures = set(), set()
    is_past_program = False
    for word in found:
        kind, value = _kind_of(word)
        if kind == "os":
            systems.add(value)
        elif kind == "arch":
            architectures.add(value)
        elif word == _VERSION_MARK:
            is_past_program = bool(leading)
        elif kind != "filler":
            (trailing if is_past_program else leading).append(word)
        if kind in ("os", "arch") and leading:
            is_past_program = True
    return Name(
        tuple(leading), tuple(trailing), _one_system(systems), _one_arch(architectures, found), frozenset(found)
    )


def _one_system(systems: set[str]) -> str:
    # Android's names have "linux" too, and those of iOS "apple".
    return OTHER if len(systems) > 1 else next(iter(systems), "")


def _one_arch(architectures: set[str], found: list[str]) -> str:
    if OTHER in architectures:
        return OTHER
    has_64 = "64" in found or "64bit" in found
    if "arm64" in architectures or (words.ARM in architectures and has_64):
        return words.UNIVERSAL if "amd64" in found else "arm64"
    for arch in ("amd64", words.ARM, words.X86, words.UNIVERSAL):
        if arch in architectures:
            return arch
    # A number alone, as in win64, counts only if no word names the architecture.
    return "amd64" if has_64 else words.X86 if "32" in found else ""


def read_build(name: str, version: str, own_name: str, trusted: str = "") -> Build | None:
    """What a file is, or None if it is surely no program: a signature, a package, sources and the like.

    The words and the ending of `trusted`, a pattern that the author gave, don't count against it.
    """
    form = _read_form(with_version_as(_VERSION_MARK, name, version), own_name, trusted)
    return form and Build(name, form.ending, form.program, form.variant, form.os, form.arch, form.all_words)


@lru_cache(maxsize=4096)
def _read_form(name: str, own_name: str, trusted: str) -> Build | None:
    """Most names differ from another release's only in the version, so they are read once."""
    lower = name.lower()
    ending = next(ending for ending in _LONGEST_ENDING_FIRST if lower.endswith(ending))
    stem = name[: len(name) - len(ending)]
    # The hosts know an archive only by an ending in lower case.
    if not name.endswith(ending) and ending != ".appimage":
        return None
    if _has_foreign_ending(stem, own_name, is_bare=not ending) and not trusted.endswith(name[-4:]):
        return None
    read = _read_marked_name(stem.lower(), own_name.lower())
    own_words = re.findall(r"[a-z0-9]+", f"{own_name} {trusted}".lower())
    # The first word of a longer name is the program's own, as in "debug-tool".
    suspects = [*(read.leading[1:] or read.leading), *read.trailing]
    if any(_kind_of(word)[0] == "junk" and word not in own_words for word in suspects):
        return None
    system = read.os or ("windows" if ".exe" in ending else "linux" if ending == ".appimage" else "")
    return Build(name, ending, "".join(read.leading), read.trailing, system, read.arch, read.all_words)


def _has_foreign_ending(stem: str, own_name: str, *, is_bare: bool) -> bool:
    """Whether a name ends in a dot and a word that is no platform, as in .sig, .json.gz or .app.zip."""
    last = re.search(r"\.([a-z0-9]+)$", stem.lower())
    if not last or own_name.lower().endswith(last[0]):
        return False
    if not is_bare:
        return last[1] in ("app", "json", "txt", "jar", "so", "dll", "dylib", "a", "xcframework", "artifactbundle")
    read = _read_marked_name(last[1], "")
    is_number = last[1].isdigit() and re.search(r"\d\.\d+$", stem)
    return not (read.os or read.arch or is_number or last[1] in ("static", "musl", "gnu"))
