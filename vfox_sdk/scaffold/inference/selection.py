"""Choose each platform's file in all the releases of a tool."""

from collections.abc import Callable
from typing import NamedTuple

from ...model.platform import COMMON_PLATFORMS, Platform
from .builds import Build, squash
from .contents import Contents
from .layout import main_program
from .name_patterns import Choice, first_match, list_patterns
from .platforms import candidates_for
from .programs import Ask, Names, ToolRelease
from .vocabulary import UNIVERSAL


class Selection(NamedTuple):
    """One platform's patterns, and the file that they give in each release that has one."""

    patterns: list[str]
    files: dict[ToolRelease, Build]


def _is_unlabelled(build: Build) -> bool:
    return not build.os and build.arch in ("", UNIVERSAL)


def place_unlabelled(
    newest: ToolRelease, names: Names, look: Callable[[Build], Contents | None]
) -> dict[str, set[Platform]]:
    """Where a file that names no platform runs, by its ending. Only its content can tell."""
    if any(build.os == "linux" or (not build.os and not _is_unlabelled(build)) for build in newest.builds):
        return {}
    for build in _unlabelled_programs(newest):
        contents = look(build) if names.is_related(build.program) else None
        if contents and not contents.has_sources and (main := main_program(contents, build, names)):
            # A script for Unix may have a twin for Windows.
            twins = [member for member in contents.programs if squash(member.name) == squash(main.name)]
            return {build.ending: {platform for member in twins for platform in member.platforms}}
    return {}


def _unlabelled_programs(release: ToolRelease) -> list[Build]:
    # Beside the files for Linux or macOS, an archive that names no platform has the sources.
    may_be_archive = all(build.os in ("", "windows") for build in release.builds)
    found = [build for build in release.builds if _is_unlabelled(build) and (may_be_archive or not build.is_archive)]
    return sorted(found, key=lambda build: len(build.variant))


class Selector:
    """Selects files in releases, of which the first count most. It asks no question twice."""

    def __init__(self, releases: list[ToolRelease], unlabelled: dict[str, set[Platform]], ask: Ask) -> None:
        self._releases, self._unlabelled, self._ask = releases, unlabelled, ask
        self._variants: dict[Platform, tuple[str, ...] | None] = {}
        # Why a platform may be left without a file.
        self.doubts: dict[Platform, str] = {}

    def select_all(self) -> dict[Platform, Selection]:
        """The selection for each platform, which may be empty."""
        selections = {platform: self._select(platform) for platform in COMMON_PLATFORMS}
        newest = next((each for each in self._releases if any(each in files for _, files in selections.values())), None)
        for platform in COMMON_PLATFORMS:
            intel = platform._replace(arch="amd64")
            can_emulate = platform.os != "linux" and newest in selections[intel].files
            if newest and can_emulate and newest not in selections[platform].files:
                self.doubts.setdefault(platform, "no file; the one for amd64 would run under emulation")
                question = f"{platform} has no file of its own. Run this one under emulation?"
                if self._ask(question, [selections[intel].files[newest].name]):
                    selections[platform] = self._select(platform, intel)
        return selections

    def _select(self, *platforms: Platform) -> Selection:
        """In each release, the file of the first of these platforms that has one."""
        choices = []
        for each in self._releases:
            builds = next(filter(None, (self._acceptable(platform, each) for platform in platforms)), [])
            choices.append(Choice(each.tag.version, each.release.assets, [build.name for build in builds]))
        selection = Selection(list_patterns(choices), {})
        for each in self._releases:
            name = first_match(selection.patterns, each.tag.version, each.release.assets)
            if build := next((build for build in each.builds if build.name == name), None):
                selection.files[each] = build
        return selection

    def _acceptable(self, platform: Platform, release: ToolRelease) -> list[Build]:
        """The equally right files of a release for a platform, with the best first."""
        found = candidates_for(platform, release.builds)
        if not found and not any(build.os == platform.os for build in release.builds):
            found = [
                each for each in _unlabelled_programs(release) if platform in self._unlabelled.get(each.ending, ())
            ]
        if not found:
            return []
        plainest = {build.variant: build for build in reversed(found) if len(build.variant) == len(found[0].variant)}
        variant = self._choose_variant(platform, plainest) if len(plainest) > 1 else found[0].variant
        return [build for build in found if build.variant == variant]

    def _choose_variant(self, platform: Platform, builds: dict[tuple[str, ...], Build]) -> tuple[str, ...] | None:
        if platform not in self._variants:
            options = {builds[variant].name: variant for variant in sorted(builds)}
            answer = self._ask(f"Which file is right for {platform}?", list(options))
            self._variants[platform] = options[answer] if answer else None
            self.doubts[platform] = f"cannot tell which file is right: {', '.join(options)}"
        return self._variants[platform]
