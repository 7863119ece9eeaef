"""Take a download's URL apart into its platform, its ending and the rest, and spell it for other platforms."""

import re
from typing import NamedTuple
from urllib.parse import quote

from attrs import frozen

from ...model.errors import InputError
from ...model.platform_words import ARCHITECTURE_WORDS, SYSTEM_WORDS, any_of
from ...model.secrets import redact
from .vocabulary import ENDINGS

# In a shape, these stand for the words of the platform.
SYSTEM, ARCH, LIBC = "\1", "\2", "\3"
# Programs that need an interpreter, whatever the platform.
SCRIPT_ENDINGS = (".js", ".mjs", ".cjs", ".py", ".pl", ".rb", ".jar")

_ARCHITECTURES = {
    "amd64": any_of(ARCHITECTURE_WORDS["amd64"]) + "|64-?bit",
    # Alone, "arm" means 64 bits only on macOS.
    "arm64": any_of(ARCHITECTURE_WORDS["arm64"]) + "|arm(?![-_]?v?[5-7])|apple[-_]?silicon",
    "universal": "universal2?",
}
_DISTRIBUTION = r"(?:ubuntu|debian|deb|rhel|el|centos|rocky|fedora|alpine|glibc)\d+(?:[._]\d\d)?|ubuntu[-_]\d\d\.04"
_SYSTEMS = {
    "linux": rf"(?:(?:{_DISTRIBUTION})[-_])?linux(?:[-_](?:{_DISTRIBUTION}))?|{_DISTRIBUTION}|alpine|ubuntu",
    # Alone, "apple" is more often a publisher.
    "darwin": "mac[-_]os(?:[-_]?x)?|" + any_of(set(SYSTEM_WORDS["darwin"]) - {"apple"}),
    "windows": any_of(set(SYSTEM_WORDS["windows"]) - {"win64", "msvc"}) + "|mingw64|mingw32|winnt",
}
_ANY_ARCH = "|".join(_ARCHITECTURES.values())
# The oldest release of a system that a build runs on, as in darwin-10.9-amd64.
_SYSTEM_RELEASE = rf"(?<!linux)-(?:10\.\d\d?|1[1-5]\.0|6\.[1-3])(?=-(?:{_ANY_ARCH}))"
_START = r"(?:(?<![a-z0-9%])|(?<=%2f))"
# With the vendor and the library of a target triple. An architecture may follow at once, as in linux64.
_SYSTEM_WORD = re.compile(
    rf"{_START}(?:(?:unknown|pc|apple|alpine)[-_])?(?P<word>{'|'.join(_SYSTEMS.values())})"
    rf"(?:[-_](?:gnu|musl|glibc|msvc|unknown|static)|{_SYSTEM_RELEASE})?(?=(?:{_ANY_ARCH}|64)?(?![a-z0-9]))",
    re.IGNORECASE,
)
_ARCH_WORD = re.compile(
    rf"(?:{_START}(?P<word>{_ANY_ARCH})|(?:(?<={SYSTEM})|(?<={SYSTEM}[-_]))64(?!\.\d))(?![a-z0-9])",
    re.IGNORECASE,
)
# A distribution names the system, unless "linux" has done that.
_LIBC_WORD = re.compile(
    rf"(?P<start>(?P<linux>linux[-_.])?(?:{_ANY_ARCH}))"
    rf"(?P<word>[-_.](?:gnu|glibc|(?(linux)(?:{_DISTRIBUTION}|musl)|musl)))(?![a-z0-9])",
    re.IGNORECASE,
)
_OTHER_PLATFORM = re.compile(
    rf"(?<![a-z0-9.])({any_of([*ARCHITECTURE_WORDS['386'], *ARCHITECTURE_WORDS['arm'], 'freebsd'])})(?![a-z0-9])",
    re.IGNORECASE,
)
_URL = re.compile(r"(https?://[^/?#@\s{}]+)(/[^?#]*)(\?[^#]*)?(?:#.*)?", re.IGNORECASE)
_INSTALLER = re.compile(r"\.(pkg|dmg|msi|msix|deb|rpm|apk|snap|flatpak|nupkg|whl)$", re.IGNORECASE)
_COMPANION = re.compile(
    r"\.(sha\d*(sum)?|md5(sum)?|checksum|asc|sig|minisig|pem|sbom|txt|jsonl?|html?)$", re.IGNORECASE
)
_ENDING = re.compile(rf"(?:{any_of([*ENDINGS, *SCRIPT_ENDINGS, '.AppImage'])})$")


class Words(NamedTuple):
    """What a URL says for a platform. An empty word is left out, with its separator."""

    system: str
    arch: str
    libc: str
    ending: str


@frozen
class Link:
    """A download's URL."""

    origin: str
    # The path without its ending, and the query, with marks for the platform's words.
    path: str
    query: str
    # The word at each mark. A folder may spell the platform otherwise than the file does.
    spellings: dict[str, list[str]]
    ending: str
    # Go's names, or "universal". Each is empty if the URL does not say.
    os: str
    arch: str

    @property
    def words(self) -> Words:
        """Its own."""
        system, arch, libc = ((self.spellings[mark] or [""])[-1] for mark in (SYSTEM, ARCH, LIBC))
        return Words(system, arch, libc, self.ending)

    def spell(self, words: Words, path: str | None = None) -> str:
        """The URL with these words. `path` is another shape for its path."""
        text = f"{self.path if path is None else path}{words.ending}{self.query}"
        for mark, word, own in zip((SYSTEM, ARCH, LIBC), words, self.words, strict=False):
            if not word and mark != LIBC:
                text = re.sub(f"[-_.]{mark}|{mark}[-_]|(?<=/){mark}/", "", text)
            for spelling in self.spellings[mark] if word == own else ():
                text = text.replace(mark, spelling, 1)
            text = text.replace(mark, word)
        return self.origin + text


def read_link(url: str) -> Link:
    """The parts of a URL that a user gave."""
    found = _URL.fullmatch(url.strip().strip("<>\"'"))
    if not found:
        raise InputError("--download takes the http or https URL of a file, with no login in it")
    if found[3] and redact(found[0]) != found[0]:
        raise InputError("the link has a token or a signature, which the plugin would publish; give one without")
    path, query = (quote(part or "", safe="%/?&=:@+,;~!$'()*", errors="replace") for part in found.group(2, 3))
    if installer := _INSTALLER.search(path):
        raise InputError(f"a {installer[0]} file is for the system's installer; give an archive or the bare program")
    if companion := _COMPANION.search(path):
        raise InputError(f"a {companion[0]} file is no program; give an archive or the bare program")
    ending = _ENDING.search(path)
    text = f"{path[: ending.start()] if ending else path}\0{query}"

    libcs = [found["word"] for found in _LIBC_WORD.finditer(text)]
    text, system, systems = _mark(_LIBC_WORD.sub(rf"\g<start>{LIBC}", text), _SYSTEM_WORD, _SYSTEMS, SYSTEM)
    marked, arch, architectures = _mark(text, _ARCH_WORD, _ARCHITECTURES, ARCH)
    is_32_bit = architectures[-1:] == ["arm"] and system != "darwin"
    if other := "arm" if is_32_bit else not arch and next(iter(_OTHER_PLATFORM.findall(text.rpartition("/")[2])), ""):
        raise InputError(f"that file is for {other}; give one for Linux, macOS or Windows, on amd64 or arm64")
    spellings = {SYSTEM: systems, ARCH: architectures, LIBC: libcs}
    path, _, query = marked.partition("\0")
    scheme, _, host = found[1].partition(":")
    return Link(f"{scheme.lower()}:{host}", path, query, spellings, ending[0] if ending else "", system, arch)


def _mark(text: str, pattern: re.Pattern[str], names: dict[str, str], mark: str) -> tuple[str, str, list[str]]:
    """Mark the words for the platform that is named last. Any other's are a part of a name, as in mac-tools."""

    def name_of(found: re.Match[str]) -> str:
        return next(name for name, words in names.items() if re.fullmatch(words, found["word"] or "64bit", re.I))

    matches = list(pattern.finditer(text))
    name = name_of(matches[-1]) if matches else ""
    spellings = [found[0] for found in matches if name_of(found) == name]
    return pattern.sub(lambda found: mark if name_of(found) == name else found[0], text), name, spellings
