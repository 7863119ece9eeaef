"""Tell from their contents where the files run whose names have no system."""

from collections.abc import Mapping
from typing import NamedTuple

from ...model.platform import COMMON_PLATFORMS, Platform
from .builds import Build, squash
from .contents import Look, Member
from .layout import main_program
from .programs import Names, ToolRelease
from .vocabulary import OTHER, UNIVERSAL


class Unlabelled(NamedTuple):
    """What the newest release's files showed, which is taken to hold for the older ones."""

    # The system of the files that name only an architecture, such as tool-arm64.
    system: str
    # Where a file that names no platform at all runs, by its ending.
    platforms: Mapping[str, set[Platform]]


def place_unlabelled(newest: ToolRelease, names: Names, look: Look) -> Unlabelled:
    """Look into at most one file of each of the two sorts."""
    with_arch = [build for build in newest.builds if not build.os and build.arch not in ("", UNIVERSAL, OTHER)]
    if not with_arch:
        return Unlabelled("linux", _place_plain_file(newest, names, look))
    first = min(with_arch, key=lambda build: build.arch != "amd64")
    systems = {platform.os for member in _program_in(first, names, look) for platform in member.platforms}
    return Unlabelled(systems.pop() if len(systems) == 1 else "linux", {})


def plain_files(release: ToolRelease) -> list[Build]:
    """The files that name no platform and may hold the program, with the likeliest first."""
    # Beside the files for Linux or macOS, a tarball has the sources. A zip may be for Windows or macOS.
    may_be_tarball = all(build.os in ("", "windows") for build in release.builds)
    found = [
        build
        for build in release.builds
        if not build.os and build.arch in ("", UNIVERSAL)
        if may_be_tarball or not build.is_archive or build.ending == ".zip"
    ]
    return sorted(found, key=lambda build: len(build.variant))


def _place_plain_file(newest: ToolRelease, names: Names, look: Look) -> dict[str, set[Platform]]:
    systems = {build.os for build in newest.builds}
    if systems >= {platform.os for platform in COMMON_PLATFORMS}:
        return {}
    for build in plain_files(newest):
        members = _program_in(build, names, look) if names.is_related(build.program) else []
        # Beside a build for Linux, a script in a file that is named after the version is a part of the sources.
        if "linux" in systems and squash(build.stem) != build.program:
            members = [member for member in members if not member.is_script]
        if members:
            platforms = {platform for member in members for platform in member.platforms}
            return {build.ending: {platform for platform in platforms if platform.os not in systems}}
    return {}


def _program_in(build: Build, names: Names, look: Look) -> list[Member]:
    """The main program and its twins, such as a script's for Windows. Sources have none."""
    contents = look(build)
    if not contents or contents.has_sources or not (main := main_program(contents, build, names)):
        return []
    # Sources have scripts too, such as scripts/release.sh.
    if main.is_script and "." in main.name and not names.is_related(squash(main.name)):
        return []
    return [member for member in contents.programs if squash(member.name) == squash(main.name)]
