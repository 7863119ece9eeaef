"""Choose each platform's file in all the releases of a tool."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from ...model.errors import InputError
from ...model.platform import COMMON_PLATFORMS, Platform
from .builds import Build, read_build
from .name_patterns import Choice, first_match, list_patterns
from .platforms import candidates_for, libc_of
from .programs import Ask, ToolRelease
from .unlabelled import Unlabelled, plain_files


class Selection(NamedTuple):
    """One platform's patterns, and the file that they give in each release that has one."""

    patterns: list[str]
    files: dict[ToolRelease, Build]
    # The selection for each C library that has other builds than these.
    by_libc: Mapping[str, "Selection"] = MappingProxyType({})


def select_by_pattern(pattern: str, releases: list[ToolRelease], own_name: str) -> Selection:
    """The files that the author's own pattern gives. An empty one gives none."""
    selection = Selection([pattern], {})
    for each in releases:
        name = first_match([pattern], each.tag.version, each.release.assets)
        if build := name and read_build(name, each.tag.version, own_name, trusted=pattern):
            selection.files[each] = build
    if pattern and not selection.files:
        raise InputError(
            f"no release has a usable file named {pattern}, where * is any text and {{version}} the version"
        )
    return selection


def _selection_of(acceptable: Mapping[ToolRelease, list[Build]]) -> Selection:
    choices = [
        Choice(each.tag.version, each.release.assets, [build.name for build in builds])
        for each, builds in acceptable.items()
    ]
    selection = Selection(list_patterns(choices), {})
    for each in acceptable:
        name = first_match(selection.patterns, each.tag.version, each.release.assets)
        if build := next((build for build in each.builds if build.name == name), None):
            selection.files[each] = build
    return selection


class Selector:
    """Selects files in releases, of which the first count most. It asks no question twice."""

    def __init__(self, releases: list[ToolRelease], unlabelled: Unlabelled, ask: Ask) -> None:
        self._releases, self._unlabelled, self._ask = releases, unlabelled, ask
        self._variants: dict[Platform, tuple[str, ...] | None] = {}
        # Why a platform may be left without a file.
        self.doubts: dict[Platform, str] = {}

    def select_all(self, settled: Mapping[Platform, Selection]) -> dict[Platform, Selection]:
        """The selection for each platform, which may be empty. Those that the author has `settled` stay as they are."""
        selections = {platform: settled.get(platform) or self._select(platform) for platform in COMMON_PLATFORMS}
        newest = next(
            (each for each in self._releases if any(each in files for _, files, _ in selections.values())), None
        )
        for platform in COMMON_PLATFORMS:
            intel = platform._replace(arch="amd64")
            can_emulate = platform.os != "linux" and newest in selections[intel].files
            if newest and can_emulate and platform not in settled and newest not in selections[platform].files:
                self.doubts.setdefault(platform, "no file; the one for amd64 would run under emulation")
                question = f"{platform} has no file of its own. Run this one under emulation?"
                if self._ask(question, [selections[intel].files[newest].name]):
                    selections[platform] = self._select(platform, intel)
        return selections

    def _select(self, *platforms: Platform) -> Selection:
        """In each release, the file of the first of these platforms that has one."""
        acceptable = {
            each: next(filter(None, (self._acceptable(platform, each) for platform in platforms)), [])
            for each in self._releases
        }
        selection = _selection_of(acceptable)
        newest = next(iter(selection.files), None)
        if not newest or platforms[0].os != "linux" or len(set(map(libc_of, acceptable[newest]))) == 1:
            return selection
        # A host that does not name the C library keeps the build that runs in most places.
        other = "gnu" if libc_of(selection.files[newest]) == "musl" else "musl"
        builds = {each: [build for build in found if libc_of(build) == other] for each, found in acceptable.items()}
        return selection._replace(by_libc={other: _selection_of(builds)})

    def _acceptable(self, platform: Platform, release: ToolRelease) -> list[Build]:
        """The equally right files of a release for a platform, with the best first."""
        found = candidates_for(platform, release.builds, self._unlabelled.system)
        if not found and not any(build.os == platform.os for build in release.builds):
            placed = self._unlabelled.platforms
            found = [build for build in plain_files(release) if platform in placed.get(build.ending, ())]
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
