"""Choose the file of one release for each platform."""

from collections.abc import Sequence

from ...model.platform import Platform
from . import vocabulary as words
from .builds import Build

_WINDOWS_CANNOT_UNPACK = (".xz", ".bz2", ".zst")


def candidates_for(platform: Platform, builds: Sequence[Build], unnamed_system: str) -> list[Build]:
    """The files that run natively on a platform, with the best first.

    Files that differ only in their architecture, such as tool and tool-arm64, are for `unnamed_system`.
    """
    of_system = [build for build in builds if _system_of(build, builds, unnamed_system) == platform.os]
    if platform.os == "windows":
        of_system = [build for build in of_system if build.ending not in _WINDOWS_CANNOT_UNPACK]
    fitting = [platform.arch, words.UNIVERSAL]
    # A file that names no architecture is for amd64. On macOS it is universal, or else Rosetta runs it.
    if platform.arch == "amd64" or platform.os == "darwin":
        fitting.append("")
    # Where nothing is called amd64, "x86" is the upstream's word for it.
    if platform.arch == "amd64" and not any(build.arch == "amd64" for build in builds):
        fitting.append(words.X86)
    for arch in fitting:
        if found := [build for build in of_system if _arch_of(build) == arch]:
            return sorted(found, key=_preference)
    return []


def _system_of(build: Build, builds: Sequence[Build], unnamed_system: str) -> str:
    if build.os:
        return build.os
    if named := [other for other in builds if other.os == unnamed_system]:
        # tool-arm64.zip can be the sibling of tool-linux.zip, and not of tool-linux-amd64.zip.
        is_sibling = _names_arch(build) and not any(map(_names_arch, named))
    else:
        is_sibling = any(_names_arch(other) for other in builds if not other.os and other.ending == build.ending)
    return unnamed_system if is_sibling else ""


def _names_arch(build: Build) -> bool:
    return build.arch not in ("", words.UNIVERSAL)


def _arch_of(build: Build) -> str:
    if "32" in build.all_words and build.arch == words.X86:
        return words.OTHER
    if build.os == "darwin":
        # No Mac of today has 32 bits.
        return {words.ARM: "arm64", words.X86: "amd64"}.get(build.arch, build.arch)
    return build.arch


def libc_of(build: Build) -> str:
    """The C library of a build for Linux, as mise names it. One that names none counts as glibc's."""
    return "gnu" if build.all_words.isdisjoint(("musl", "alpine", "musllinux")) else "musl"


def _preference(build: Build) -> tuple[object, ...]:
    has = build.all_words.__contains__
    if has("static") or (has("musl") and has("unknown")):
        # Rust's musl targets are linked statically, so they run on any Linux.
        library = 0
    elif libc_of(build) == "musl":
        # Any other may need musl to be installed.
        library = 3
    else:
        library = 2 if has("gnu") or has("mingw") else 1
    is_rare = build.ending in (*words.RARE_ARCHIVE_ENDINGS, *words.RARE_BARE_ENDINGS)
    # A name such as linux64 beside linux-amd64 is kept for old scripts, and will be the first to go.
    is_vague = has("64") or has("64bit")
    ending = words.ENDINGS.index(build.ending)
    return len(build.variant), is_rare, library, ending, is_vague, len(build.all_words), build.name
