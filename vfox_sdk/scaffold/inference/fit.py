"""Put the guesses about a repository together into the data of a config."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from attrs import frozen

from ...model.errors import InputError
from ...model.platform import COMMON_PLATFORMS, Platform
from ...model.text import printable, to_text
from .builds import Build, squash
from .checksum_files import checksum_files, lists_for, own_file
from .contents import Contents, look_into
from .github import Asset, GitHub, Release, Repository
from .layout import find_layout, main_program, name_in
from .name_patterns import Choice, first_match, list_patterns, patterns_for
from .platforms import candidates_for
from .programs import Ask, Names, ToolRelease, choose_program, choose_series, read_releases


@frozen
class PlatformFit:
    """What was chosen for one platform."""

    # The config's patterns.
    assets: tuple[str, ...]
    checksums: tuple[str, ...]
    paths: tuple[str, ...]
    # The file in the newest release, if it has one, and where its checksum comes from.
    file: str
    checksum_source: str
    # Whether the release has lists of checksums, and none has this file.
    is_unlisted: bool


@frozen
class Fit:
    """What `new --from` made of a repository."""

    repository: Repository
    # The tool's releases that some platform can install, with the stable ones first, and the files that they give.
    releases: Mapping[Release, tuple[str, ...]]
    newest: Release
    tags: tuple[str, ...]
    prerelease_tags: tuple[str, ...]
    stable_words: tuple[str, ...]
    executable: str
    # The archive in which the program was seen, or "" if its name is a guess.
    seen_in: str
    needs_chmod: bool
    platforms: Mapping[Platform, PlatformFit]
    # Why the newest release gives a platform no file.
    left_out: Mapping[Platform, str]


def fit_upstream(github: GitHub, name: str, given: Mapping[str, str], ask: Ask) -> Fit:
    """Read the repository OWNER/NAME. `given` may have its `name`, `executable`, `asset_pattern` and `tag_pattern`."""
    repository = github.read_repository(name)
    names = Names(repository, [given[key] for key in ("executable", "name") if key in given])
    releases = _tool_releases(repository, names, given, ask)
    return _Fitting(github, repository, names, releases, ask, trusts_names="asset_pattern" in given).finish()


def _tool_releases(repository: Repository, names: Names, given: Mapping[str, str], ask: Ask) -> list[ToolRelease]:
    if not repository.releases:
        raise InputError(f"{repository.full_name} has no releases")
    releases = read_releases(repository, names, given.get("asset_pattern", "*"))
    if not releases:
        raise _nothing_usable(repository, given.get("asset_pattern"))
    if "tag_pattern" not in given:
        releases = choose_series(releases, names, ask)
    elif not (releases := [each for each in releases if each.tag.pattern == given["tag_pattern"]]):
        raise InputError(
            f"no release of {repository.full_name} with a usable file has a tag like {given['tag_pattern']}"
        )
    return choose_program(releases, names, ask)


def _nothing_usable(repository: Repository, pattern: str | None = None) -> InputError:
    newest = repository.releases[0]
    files = printable(", ".join(list(newest.assets)[:5])) + (", ..." if len(newest.assets) > 5 else "")
    return InputError(
        f"{repository.full_name} has no usable file{f' named like {pattern}' if pattern else ''}: no release with a "
        f"version has a program for Linux, macOS or Windows. The newest, {newest.tag}, has {files or 'no files'}"
    )


class _Fitting:
    """The choices for the releases of one tool. It downloads no file twice, and asks no question twice."""

    def __init__(
        self,
        github: GitHub,
        repository: Repository,
        names: Names,
        releases: list[ToolRelease],
        ask: Ask,
        *,
        trusts_names: bool,
    ) -> None:
        self._github, self._repository, self._names, self._ask = github, repository, names, ask
        # What is right for the newest stable releases counts most.
        self._releases = sorted(releases, key=lambda each: not each.is_stable)
        self._look = cache(lambda build, asset: look_into(github, build, asset))
        self._read = cache(self._read_text)
        self._variants: dict[Platform, tuple[str, ...] | None] = {}
        self._doubts: dict[Platform, str] = {}
        self._unlabelled = self._platforms_of_unlabelled()
        if trusts_names and not self._unlabelled:
            self._unlabelled = {build.ending: set(COMMON_PLATFORMS) for build in self._releases[0].builds}

    def finish(self) -> Fit:
        picks, patterns = {}, {}
        for platform in COMMON_PLATFORMS:
            patterns[platform], picks[platform] = self._choose_files(platform)
        usable = [each for each in self._releases if any(each in picked for picked in picks.values())]
        if not usable and self._doubts:
            raise InputError(f"{next(iter(self._doubts.values()))}; choose with --data asset_pattern=...")
        if not usable:
            raise _nothing_usable(self._repository)
        newest = usable[0]
        for platform in COMMON_PLATFORMS:
            intel = platform._replace(arch="amd64")
            if newest not in picks[platform] and self._wants_emulation(platform, picks[intel].get(newest)):
                patterns[platform], picks[platform] = self._choose_files(platform, intel)

        files = {platform: picked[newest] for platform, picked in picks.items() if newest in picked}
        layout = find_layout(files, newest.tag.version, self._names, lambda build: self._contents(build, newest))
        platforms = {
            platform: self._platform_fit(patterns[platform], picked, newest, layout.paths.get(platform, []))
            for platform, picked in picks.items()
            if picked
        }
        return Fit(
            repository=self._repository,
            releases={
                each.release: _distinct(picked[each].name for picked in picks.values() if each in picked)
                for each in usable
            },
            newest=newest.release,
            tags=_distinct(each.tag.pattern for each in usable if not each.tag.has_prerelease_prefix or each is newest),
            prerelease_tags=_distinct(
                each.tag.pattern
                for each in usable
                if each.tag.has_prerelease_prefix and each.tag.prefix != newest.tag.prefix
            ),
            stable_words=_distinct(newest.tag.words if newest.is_stable else ()),
            executable=layout.executable,
            seen_in=layout.seen_in,
            needs_chmod=layout.needs_chmod,
            platforms=platforms,
            left_out={
                platform: self._doubts.get(platform) or ("only older releases have a file" if picked else "no file")
                for platform, picked in picks.items()
                if platform not in files
            },
        )

    def _contents(self, build: Build, release: ToolRelease) -> Contents | None:
        return self._look(build, release.release.assets[build.name])

    def _platforms_of_unlabelled(self) -> dict[str, set[Platform]]:
        """Where the newest file that names no platform runs, by its ending. Only its content can tell."""
        newest = self._releases[0]
        systems = {build.os for build in newest.builds} - {""}
        # Beside the files for Linux or macOS, such an archive has the sources.
        may_be_archive = systems <= {"windows"} and not any(build.arch for build in newest.builds if not build.os)
        for build in sorted(newest.builds, key=lambda build: (len(build.variant), build.ending != ".zip")):
            if build.os or build.arch not in ("", "universal") or "linux" in systems:
                continue
            if (may_be_archive or not build.is_archive) and self._names.is_related(build.program):
                contents = self._contents(build, newest)
                main = contents and not contents.has_sources and main_program(contents, build, self._names)
                if contents and main:
                    twins = [member for member in contents.programs if squash(member.name) == squash(main.name)]
                    return {build.ending: {platform for member in twins for platform in member.platforms}}
        return {}

    def _acceptable(self, platform: Platform, release: ToolRelease) -> list[Build]:
        """The equally right files of a release for a platform, with the best first."""
        found = candidates_for(platform, release.builds)
        if not found and not any(build.os == platform.os for build in release.builds):
            is_alone = all(build.os in ("", "windows") for build in release.builds)
            found = [
                build
                for build in sorted(release.builds, key=lambda build: len(build.variant))
                if not build.os
                and platform in self._unlabelled.get(build.ending, ())
                and build.arch in ("", "universal")
                if is_alone or not build.is_archive
            ]
        plainest = {build.variant: build for build in reversed(found) if len(build.variant) == len(found[0].variant)}
        if len(plainest) > 1 and platform not in self._variants:
            options = {build.name: variant for variant, build in sorted(plainest.items())}
            answer = self._ask(f"Which file is right for {platform}?", list(options))
            self._variants[platform] = options[answer] if answer else None
            self._doubts[platform] = f"cannot tell which file is right: {', '.join(options)}"
        variant = self._variants[platform] if len(plainest) > 1 else next(iter(plainest), None)
        return [build for build in found if build.variant == variant]

    def _choose_files(self, *platforms: Platform) -> tuple[list[str], dict[ToolRelease, Build]]:
        """Patterns for the files of the first of the platforms that has any, and the file that each release gets."""
        choices = []
        for each in self._releases:
            builds = next(filter(None, (self._acceptable(platform, each) for platform in platforms)), [])
            choices.append(Choice(each.tag.version, each.release.assets, [build.name for build in builds]))
        patterns = list_patterns(choices)
        picks = {}
        for each in self._releases:
            name = first_match(patterns, each.tag.version, each.release.assets)
            if build := next((build for build in each.builds if build.name == name), None):
                picks[each] = build
        return patterns, picks

    def _wants_emulation(self, platform: Platform, intel: Build | None) -> bool:
        if intel is None or platform.os == "linux":
            return False
        self._doubts.setdefault(platform, "no file; the one for amd64 would run under emulation")
        return self._ask(f"{platform} has no file of its own. Run this one under emulation?", [intel.name]) is not None

    def _read_text(self, asset: Asset) -> str:
        with self._github.download(asset) as response:
            # Without its zero bytes, UTF-16 reads as ASCII.
            return to_text(response.read()).replace("\0", "") if response else ""

    def _lists(self, text: str, build: Build) -> bool:
        """Whether a list of checksums has the file's, by its name or as the only one."""
        return build.name in text or bool(re.fullmatch(r"\W*[0-9a-fA-F]{32,}[\s*-]*", text))

    def _platform_fit(
        self, patterns: list[str], picks: dict[ToolRelease, Build], newest: ToolRelease, paths: list[str]
    ) -> PlatformFit:
        checksums, source, is_unlisted = [], "", False
        for each, build in picks.items():
            assets, version = each.release.assets, each.tag.version
            files = checksum_files(each.release)
            own = own_file(build, files)
            lists = [] if own else lists_for(build, files, version, self._names.repository)
            if each is newest and assets[build.name].digest:
                source = "GitHub's digest"
            elif each is newest:
                listing = next((name for name in lists if self._lists(self._read(assets[name]), build)), None)
                is_unlisted, lists = bool(lists) and not listing, [listing] if listing else []
                source = own.format(asset=build.name, stem=build.stem) if own else listing or ""
            checksums += [own] if own else [next(patterns_for(name, version)) for name in lists[:1]]
        # A program that was renamed had its old name in the old archives.
        programs = {build.program: (build, each) for each, build in picks.items() if build.is_archive}
        old_names = [name_in(build.stem, each.tag.version, self._names) for build, each in programs.values()][1:]
        return PlatformFit(
            assets=tuple(patterns),
            checksums=_distinct(checksums),
            paths=_distinct([*paths, *filter(None, old_names)]),
            file=picks[newest].name if newest in picks else "",
            checksum_source=source,
            is_unlisted=is_unlisted,
        )


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
