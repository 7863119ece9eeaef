"""Look into a download: which program it holds, where, and for which platforms."""

import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...model import limits
from ...model.errors import TransportError
from ...model.platform import COMMON_PLATFORMS, Platform
from ...system.archives import readers
from ...system.deadline import Deadline
from ...system.disk.folders import temporary_folder
from ...system.programs.program_headers import HEAD_SIZE, SCRIPT_STARTS, binary_target
from ...system.web.client import save
from .builds import Build
from .downloads import Downloads
from .repositories import Asset

if TYPE_CHECKING:
    from zipfile import ZipInfo

_LARGEST_DOWNLOAD = 1024 * limits.MIB
_SECONDS_TO_READ = 300
WINDOWS_ENDINGS = (".exe", ".cmd", ".bat")
_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib|dll|node|a|o|jar|txt|md|json|html|pdb)$", re.IGNORECASE)
_BUILD_FILES = (
    *("Makefile", "configure", "configure.ac", "CMakeLists.txt", "meson.build"),
    *("Cargo.toml", "go.mod", "build.zig", "Package.swift", "pom.xml", "build.gradle", "setup.py", "pyproject.toml"),
)
_UNIX = tuple(platform for platform in COMMON_PLATFORMS if platform.os != "windows")
_WINDOWS = tuple(platform for platform in COMMON_PLATFORMS if platform.os == "windows")


class Member(NamedTuple):
    """A file in a download that can be run."""

    path: str
    size: int
    has_permission: bool
    is_script: bool
    # Where it runs, as far as its first bytes tell.
    platforms: tuple[Platform, ...]

    @property
    def bare_path(self) -> str:
        """The path without the ending that Windows wants."""
        stem, ending = posixpath.splitext(self.path)
        return stem if ending.lower() in WINDOWS_ENDINGS else self.path

    @property
    def name(self) -> str:
        """What a user types to run it."""
        return posixpath.basename(self.bare_path)


class Contents(NamedTuple):
    """The programs in a download."""

    programs: tuple[Member, ...]
    # Whether it has the files that a build starts from.
    has_sources: bool = False


# Looks into a file of one release.
Look = Callable[[Build], Contents | None]


def _zip_entry(member: "ZipInfo", read: readers.ReadContent) -> readers.Entry:
    return readers.entry_from_mode(member.filename, member.file_size, member.external_attr >> 16, member.is_dir(), read)


_READERS = {
    **dict.fromkeys((".tar.gz", ".tgz"), readers.read_tar_gzip),
    **dict.fromkeys((".tar.xz", ".txz"), readers.read_tar_xz),
    **dict.fromkeys((".tar.bz2", ".tbz", ".tbz2"), readers.read_tar_bzip2),
    **dict.fromkeys((".tar.zst", ".tzst"), readers.read_tar_zstd),
    ".zip": readers.zip_reader(_zip_entry),
    ".7z": readers.read_7z,
}


def look_into(downloads: Downloads, build: Build, asset: Asset) -> Contents | None:
    """What a download holds, or None if it is gone, damaged, too large, or of a kind that can't be read here."""
    if build.is_archive and (build.ending not in _READERS or asset.size > _LARGEST_DOWNLOAD):
        return None
    with downloads.download(asset.url) as response, temporary_folder() as scratch:
        if response is None or (build.is_archive and response.content_length > _LARGEST_DOWNLOAD):
            return None
        if not build.is_archive:
            return bare_contents(build.name, next(response.chunks(), b""))
        archive = Path(scratch, "archive")
        try:
            save(downloads.system, response, str(archive))
        except TransportError as error:
            raise TransportError(f"cannot download {asset.url}: {error}") from None
        try:
            with archive.open("rb") as file:
                return _survey(_READERS[build.ending](file, scratch, Deadline(_SECONDS_TO_READ)))
        except Exception:
            # Each decoder has errors of its own for damaged input.
            return None


def bare_contents(name: str, start: bytes) -> Contents:
    """What a download holds that is no archive, going by its first bytes."""
    member = _member(readers.Entry(name, "file", 0, read=lambda size: start[:size]))
    return Contents((member,) if member else ())


def _survey(entries: Iterator[readers.Entry]) -> Contents:
    programs, has_sources = [], False
    for entry in entries:
        path = posixpath.normpath(entry.name.replace("\\", "/"))
        if entry.kind in ("file", "symlink") and not path.startswith(("/", "../", "__MACOSX/")):
            has_sources |= posixpath.basename(path) in _BUILD_FILES and path.count("/") <= 1
            if member := _member(entry._replace(name=path)):
                programs.append(member)
    return Contents(tuple(programs), has_sources)


def _member(entry: readers.Entry) -> Member | None:
    if _LIBRARY.search(entry.name):
        return None
    if entry.kind == "symlink":
        return Member(entry.name, 0, True, False, ()) if "/bin/" in f"/{entry.name}" else None
    head = entry.read(HEAD_SIZE)
    platforms = _platforms_of(head)
    if entry.name.lower().endswith(WINDOWS_ENDINGS) and not head.startswith(b"MZ"):
        platforms = _WINDOWS
    has_permission = bool((entry.mode or 0) & 0o100)
    if not platforms and not has_permission:
        return None
    return Member(entry.name, entry.size, has_permission, head.startswith(b"#!"), platforms)


def _platforms_of(head: bytes) -> tuple[Platform, ...]:
    target = binary_target(head)
    if target is None:
        return _UNIX if head.startswith(SCRIPT_STARTS) else ()
    if target.os == "windows":
        # A 32-bit program runs on amd64 too.
        return (Platform("windows", "arm64" if target.arch == "arm64" else "amd64"),)
    is_universal = target == ("darwin", None)
    return tuple(each for each in _UNIX if each.os == target.os and (is_universal or each.arch == target.arch))
