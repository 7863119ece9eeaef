"""Ask a server which platforms' files lie beside a link."""

import re
from functools import cache
from typing import NamedTuple

from ...model import limits
from ...model.errors import InputError, TransportError
from ...model.platform import COMMON_PLATFORMS, Platform
from ...system.programs.program_headers import SCRIPT_STARTS, binary_target
from ...system.web.outages import is_web_page
from . import vocabulary
from .builds import Build, read_name
from .contents import Contents, bare_contents, look_into
from .downloads import Downloads, Glimpse, file_name
from .layout import main_program
from .link_versions import fill
from .links import SCRIPT_ENDINGS, Link
from .programs import Names
from .repositories import Asset
from .spellings import Guess, guesses_for, is_doubtful, libc_guesses

_MOST_REQUESTS = 150
# The questions that are kept for the first snapshot. Guesses leave more: for checksums, archives and older versions.
_KEPT_FOR_SNAPSHOT = 14
_KEPT_FROM_GUESSES = 28
_MISSING_STATUSES = (200, 400, 401, 403, 404, 410, 416)
# The first bytes of each way to pack a download, and the endings that go with them.
_PACKINGS = {
    b"\x1f\x8b": (".tar.gz", ".tgz", ".gz", ".exe.gz"),
    b"PK": (".zip", ".jar", ".pyz"),
    b"\xfd7zXZ": (".tar.xz", ".txz", ".xz"),
    b"BZh": (".tar.bz2", ".tbz", ".tbz2", ".bz2"),
    b"\x28\xb5\x2f\xfd": (".tar.zst", ".tzst", ".zst"),
    b"7z\xbc\xaf": (".7z",),
}
_INSTALLER_MARKS = re.compile(rb"Nullsoft|Inno Setup|InstallShield|\.wixburn|Advanced Installer")


class Found(NamedTuple):
    """A file that the server has."""

    # The config's pattern, and the URL for the link's version.
    pattern: str
    url: str
    build: Build
    glimpse: Glimpse


class Search:
    """The files of the version that a link is for. A guess is taken only if its content bears it out."""

    def __init__(self, downloads: Downloads, link: Link, version: str, names: Names) -> None:
        self.downloads, self.link, self.version, self._names = downloads, link, version, names
        self._glimpse = cache(downloads.glimpse)
        self._look = cache(self._look_into)
        self._asked: set[str] = set()
        self._known: dict[Platform, Guess] = {}
        self.files: dict[Platform, Found] = {}
        self.other_libc: dict[Platform, tuple[str, Found]] = {}

        pattern, before = link.spell(link.words), downloads.count
        self._own_glimpse = self._glimpse(url := fill(pattern, version))
        # With redirects, each question takes several requests.
        self._requests_for_one = downloads.count - before
        if not self._own_glimpse.is_file:
            answer = "a web page" if self._own_glimpse.status == 200 else f"HTTP {self._own_glimpse.status}"
            raise InputError(f"cannot download {url}: the server answered with {answer}")
        if not self._own_glimpse.start.startswith(_packing_of(link.ending)):
            raise InputError(f"cannot download {url}: what the server gives is no {link.ending} file")
        self.own = self._found(pattern, link.ending, link.os, link.arch)
        self._asked.add(url)

        # What the server says of a file that it surely lacks.
        words = link.words._replace(system="nosuch", arch="nosuch") if link.os or link.arch else None
        self.missing_url = fill(link.spell(words) if words else link.spell(link.words, link.path + "-nosuch"), version)
        self._missing = self._try(self.missing_url)

    @property
    def questions_left(self) -> int:
        """How many more URLs may be asked for."""
        return (_MOST_REQUESTS - self.downloads.count) // self._requests_for_one

    def can_ask(self, *, is_guess: bool = True) -> bool:
        """Whether one more question leaves enough for what follows."""
        return self.questions_left > (_KEPT_FROM_GUESSES if is_guess else _KEPT_FOR_SNAPSHOT)

    def contents(self, file: Found) -> Contents | None:
        """The programs in a file. An archive is downloaded once."""
        return self._look(file.url, file.build)

    def _look_into(self, url: str, build: Build) -> Contents | None:
        if build.is_archive:
            return look_into(self.downloads, build, Asset(build.name, url))
        return bare_contents(build.name, self._glimpse(url).start)

    def _try(self, url: str) -> Glimpse:
        try:
            return self._glimpse(url)
        except TransportError:
            return Glimpse(0, b"", -1)

    def _found(self, pattern: str, ending: str, system: str, arch: str) -> Found:
        url = fill(pattern, self.version)
        glimpse, name = self._glimpse(url), file_name(url)
        if not ending:
            # Only the content says how it is packed.
            ending = next((endings[0] for start, endings in _PACKINGS.items() if glimpse.start.startswith(start)), "")
            name += ending
        read = read_name(name[: len(name) - len(ending)], self.version, self._names.repository)
        return Found(
            pattern, url, Build(name, ending, "".join(read.leading), (), system, arch, read.all_words), glimpse
        )

    def has(self, url: str, ending: str) -> bool:
        """Whether the server has a file of this kind at a URL. An outage is an error, since it would hide files."""
        glimpse = self._try(url)
        if glimpse.status not in (*_MISSING_STATUSES, self._missing.status) or glimpse.status == 429:
            answer = f"answered HTTP {glimpse.status}" if glimpse.status else "did not answer"
            raise TransportError(f"cannot tell whether {url} exists: the server {answer}; try again later")
        # Some servers give one default file for whatever they are asked.
        if not glimpse.is_file or glimpse == self._missing:
            return False
        if _packing_of(ending):
            return glimpse.start.startswith(_packing_of(ending))
        # Any other text may be an error's, unless the link's own file starts so too.
        starts = (*SCRIPT_STARTS, self._own_glimpse.start[:4], *(() if ending else _PACKINGS))
        return bool(binary_target(glimpse.start)) or glimpse.start.startswith(starts) or ending == ".tar"

    def read(self, url: str) -> bytes:
        """The content of a small text, or nothing if the server lacks it."""
        # A server that gives a default file for whatever it is asked would be made to send all of that.
        if self._missing.is_file and self._glimpse(url) == self._missing:
            return b""
        response = self.downloads.ask(url)
        if response.status_code not in (*_MISSING_STATUSES, self._missing.status):
            raise TransportError(f"cannot download {url}: the server answered HTTP {response.status_code}")
        return response.read() if response.status_code == 200 and not is_web_page(response) else b""

    def runs_on(self, file: Found) -> set[Platform]:
        """Where the program in a file is seen to run. A script that starts native programs runs where those do."""
        contents = self.contents(file)
        main = contents and main_program(contents, file.build, self._names)
        if not contents or not main or (main.is_script and contents.has_sources):
            return set(COMMON_PLATFORMS) if file.build.ending in SCRIPT_ENDINGS else set()
        twins = {each for member in contents.programs if member.name == main.name for each in member.platforms}
        natives = {each for member in contents.programs if not member.is_script for each in member.platforms}
        unix_natives = {each for each in natives if each.os != "windows"}
        return unix_natives if main.is_script and len({each.os for each in unix_natives}) == 1 else twins

    def add_own(self, platform: Platform) -> None:
        """Take the link's own file for a platform."""
        self._known[platform], self.files[platform] = Guess(1, platform, self.link.words, self.link.path), self.own

    def add_given(self, platform: Platform, pattern: str, ending: str) -> None:
        """Take a file that the author vouches for."""
        if not self._glimpse(url := fill(pattern, self.version)).is_file:
            raise InputError(f"cannot download {url}, which was given for {platform}")
        self.files[platform] = self._found(pattern, ending, *platform)

    def find_platforms(self, wanted: list[Platform], highest_cost: float = float("inf")) -> None:
        """Ask for the likeliest spellings first. Each file that is found makes the next guesses better."""
        while True:
            lacking = [platform for platform in wanted if platform not in self.files]
            guesses = [guess for platform in lacking for guess in guesses_for(platform, self.link, self._known)]
            affordable = sorted((guess for guess in guesses if guess.cost <= highest_cost), key=lambda each: each.cost)
            if not any(self._take(guess, lacking) for guess in affordable if self.can_ask()):
                return

    def _take(self, guess: Guess, lacking: list[Platform]) -> bool:
        file = self._fetch(guess)
        if not file:
            return False
        platform, words = guess.platform, guess.words
        is_universal = words.arch.startswith(("universal", "all"))
        fitting = {each for each in lacking if each == platform or (is_universal and each.os == platform.os)}
        target = binary_target(file.glimpse.start)
        if target and (target.os != platform.os or not self.runs_on(file)):
            return False
        if is_doubtful(words, platform) and not self._is_seen_to_run(file, platform):
            return False
        # A server may ignore a word that it does not know.
        is_copy = any(file.glimpse == other.glimpse for other in self.files.values())
        if target or is_copy or not (words.system and words.arch):
            seen = self.runs_on(file)
            # A script says nothing against the name. A name without an architecture may be the build's for arm64.
            if len({each.os for each in seen}) == 1 and platform not in seen:
                fitting = {each for each in seen.intersection(lacking) if each.os == platform.os and not words.arch}
        for each in fitting:
            self._known[each], self.files[each] = guess._replace(platform=each), file
        return bool(fitting)

    def _is_seen_to_run(self, file: Found, platform: Platform) -> bool:
        contents = self.contents(file)
        natives = [member for member in contents.programs if not member.is_script] if contents else []
        return platform in self.runs_on(file) and (not natives or any(platform in each.platforms for each in natives))

    def _fetch(self, guess: Guess) -> Found | None:
        pattern, ending = self.link.spell(guess.words, guess.path), guess.words.ending.replace(".exe.zip", ".zip")
        if (url := fill(pattern, self.version)) in self._asked:
            return None
        self._asked.add(url)
        if not self.has(url, ending):
            return None
        # Beside archives and scripts, an .exe is often an installer.
        may_install = ending == ".exe" and self.link.ending not in vocabulary.BARE_ENDINGS
        if may_install and _INSTALLER_MARKS.search(self.downloads.glimpse(url, 2 * limits.MIB).start):
            return None
        return self._found(pattern, ending, *guess.platform)

    def find_other_libc(self) -> None:
        """For Linux, look for a build for the C library that the files so far are not for."""
        for platform in (each for each in self._known if each.os == "linux" and each not in self.other_libc):
            for libc, guess in libc_guesses(self._known[platform]):
                if self.can_ask() and (file := self._fetch(guess)):
                    self.other_libc[platform] = libc, file
                    break
            if not self.other_libc:
                return


def _packing_of(ending: str) -> bytes:
    """The first bytes of each file with this ending, if they are known."""
    return next((start for start, endings in _PACKINGS.items() if ending in endings), b"")
