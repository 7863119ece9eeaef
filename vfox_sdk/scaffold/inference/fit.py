"""Put the guesses about a repository together into the data of a config."""

from collections.abc import Iterable, Mapping
from functools import cache

from attrs import frozen

from ...model.errors import InputError
from ...model.platform import COMMON_PLATFORMS, Platform
from ...model.text import printable
from .checksum_files import ChecksumSource, find_checksums
from .contents import look_into
from .github import GitHub, Release, Repository
from .layout import find_layout, former_names
from .programs import Ask, Names, ToolRelease, choose_program, choose_series, read_releases
from .selection import Selector, place_unlabelled


@frozen
class PlatformFit:
    """What was chosen for one platform."""

    # The config's patterns.
    assets: tuple[str, ...]
    paths: tuple[str, ...]
    checksums: ChecksumSource
    # The file in the newest release, or "" if it has none.
    file: str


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
    # What is right for the newest stable releases counts most.
    releases = sorted(_tool_releases(repository, names, given, ask), key=lambda each: not each.is_stable)
    look = cache(lambda release, build: look_into(github, build, release.release.assets[build.name]))

    unlabelled = place_unlabelled(releases[0], names, lambda build: look(releases[0], build))
    if "asset_pattern" in given and not unlabelled:
        unlabelled = {build.ending: set(COMMON_PLATFORMS) for build in releases[0].builds}
    selector = Selector(releases, unlabelled, ask)
    selections = {platform: selection for platform, selection in selector.select_all().items() if selection.files}
    usable = {
        each: _distinct(files[each].name for _, files in selections.values() if each in files) for each in releases
    }
    usable = {each: files for each, files in usable.items() if files}
    if not usable and selector.doubts:
        raise InputError(f"{next(iter(selector.doubts.values()))}; choose with --data asset_pattern=...")
    if not usable:
        raise _nothing_usable(repository)

    newest = next(iter(usable))
    newest_files = {platform: files[newest] for platform, (_, files) in selections.items() if newest in files}
    layout = find_layout(newest_files, newest.tag.version, names, lambda build: look(newest, build))
    read = cache(github.read_text)
    rolling = {each.tag.pattern for each in usable if each.tag.has_prerelease_prefix} - {newest.tag.pattern}
    return Fit(
        repository=repository,
        releases={each.release: files for each, files in usable.items()},
        newest=newest.release,
        tags=_distinct(each.tag.pattern for each in usable if each.tag.pattern not in rolling),
        prerelease_tags=tuple(sorted(rolling)),
        stable_words=_distinct(newest.tag.words if newest.is_stable else ()),
        executable=layout.executable,
        seen_in=layout.seen_in,
        needs_chmod=layout.needs_chmod,
        platforms={
            platform: PlatformFit(
                assets=tuple(patterns),
                paths=_distinct([*layout.paths.get(platform, []), *former_names(files, names)]),
                checksums=find_checksums(files, newest, names.repository, read),
                file=files[newest].name if newest in files else "",
            )
            for platform, (patterns, files) in selections.items()
        },
        left_out={
            platform: selector.doubts.get(
                platform, "only older releases have a file" if platform in selections else "no file"
            )
            for platform in COMMON_PLATFORMS
            if platform not in newest_files
        },
    )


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


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
