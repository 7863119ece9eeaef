"""The plugin under check: what several passes need to know about it, each part found out once."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from ..lua.syntax.parser import parse, read_source
from ..model.errors import LuaError
from ..model.platform import COMMON_PLATFORMS, Platform
from ..plugin.folders import relative_name, source_files
from .lab import Lab, Trial
from .sources import SourceFile, reachable

Matrix = Mapping[str, Mapping[Platform, Trial]]


class Subject:
    def __init__(self, lab: Lab, *, offline: bool, sample_size: int) -> None:
        self.lab, self.directory, self.offline = lab, lab.directory, offline
        self._sample_size = sample_size
        self.has_main = os.path.exists(os.path.join(self.directory, "main.lua"))
        # What the matrix pass concludes about each version on each platform.
        self.grid: dict[str, dict[str, str]] = {}

    def available(self, platform: Platform, **options: Any) -> Trial:
        return self.lab.run("Available", platform, lambda plugin, _: plugin.available(), **options)

    def pre_install(self, platform: Platform, version: str, **options: Any) -> Trial:
        return self.lab.run(
            "PreInstall", platform, lambda plugin, _: plugin.pre_install(version), {"version": version}, **options
        )

    def again(self, trial: Trial, **options: Any) -> Trial:
        """Repeat a call of Available or PreInstall under other conditions."""
        if trial.hook == "Available":
            return self.available(trial.platform, **options)
        return self.pre_install(trial.platform, trial.context["version"], **options)

    @cached_property
    def loading(self) -> Trial:
        return self.lab.run("", COMMON_PLATFORMS[0], lambda *_: None)

    @cached_property
    def listings(self) -> Mapping[Platform, Trial]:
        """Available on each platform. A hook that is slow or loops is tried on the first alone."""
        first = self.available(COMMON_PLATFORMS[0])
        others = COMMON_PLATFORMS[1:] if first.seconds * 40 < self.lab.time_left else ()
        return {first.platform: first, **{platform: self.available(platform) for platform in others}}

    @cached_property
    def listing(self) -> Trial | None:
        """The first call of Available that listed anything."""
        return next((trial for trial in self.listings.values() if trial.result), None)

    @cached_property
    def matrix(self) -> Matrix:
        """PreInstall for the newest versions and a spread of the others, on each platform that lists them."""
        if self.listing is None:
            return {}
        versions = list(dict.fromkeys(release.version for release in self.listing.result))
        newest = (self._sample_size + 1) // 2
        older, spread = versions[newest:], self._sample_size - newest
        sample = [*versions[:newest], *(older[(len(older) * (i + 1) - 1) // spread] for i in range(spread) if older)]
        sample += [trial.result[0].version for trial in self.listings.values() if trial.result]
        listed = {
            platform: {release.version for release in trial.result or ()} for platform, trial in self.listings.items()
        }
        rows, reserve = {}, self.lab.time_left * 0.7
        for version in dict.fromkeys(sample):
            rows[version] = {
                platform: self.pre_install(platform, version) for platform in listed if version in listed[platform]
            }
            if self.lab.time_left < reserve:
                break
        return rows

    @cached_property
    def installs(self) -> list[Trial]:
        """The calls of the matrix that gave a package."""
        return [trial for row in self.matrix.values() for trial in row.values() if trial.has_package]

    def _read(self, paths: list[str]) -> list[SourceFile]:
        files = []
        for path in paths:
            # A file that does not compile is reported if vfox would load it.
            with suppress(LuaError, OSError):
                files.append(SourceFile(relative_name(path, self.directory), parse(read_source(path), path)))
        return files

    @cached_property
    def sources(self) -> list[SourceFile]:
        """The files that vfox loads, or can come to through `require`."""
        return reachable(self.all_sources)

    @cached_property
    def all_sources(self) -> list[SourceFile]:
        return self._read(source_files(self.directory))

    @cached_property
    def test_sources(self) -> list[SourceFile]:
        return self._read(source_files(os.path.join(self.directory, "tests")))
