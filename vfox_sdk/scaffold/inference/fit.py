"""Put the guesses about a repository together into the data of a config."""

from collections.abc import Iterable, Mapping
from functools import cache, partial

from attrs import frozen

from ...model.errors import InputError
from ...model.platform import COMMON_PLATFORMS, Platform
from ...model.prereleases import version_words
from ...model.text import printable
from .checksum_files import ChecksumSource, find_checksums, names_a_file
from .contents import Look, look_into
from .github import GitHub, Release, Repository
from .layout import find_layout, former_names, needs_of
from .programs import Ask, Names, ToolRelease, choose_program, choose_series, read_releases
from .selection import Selection, Selector, select_by_pattern
from .tags import Tag
from .unlabelled import place_unlabelled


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
    # The parts of the library to render.
    needs: frozenset[str]
    platforms: Mapping[Platform, PlatformFit]
    # Why the newest release gives a platform no file.
    left_out: Mapping[Platform, str]


def fit_upstream(github: GitHub, name: str, given: Mapping[str, str], ask: Ask) -> Fit:
    """Read the repository OWNER/NAME. `given` has what the author gave with `--data`."""
    repository = github.read_repository(name)
    names = Names(repository, [given[key] for key in ("executable", "name") if key in given])
    # What is right for the newest stable releases counts most.
    releases = sorted(_tool_releases(repository, names, given, ask), key=lambda each: not each.is_stable)
    look = cache(lambda release, build: look_into(github, build, release.release.assets[build.name]))

    selections, doubts = _select(releases, names, given, ask, partial(look, releases[0]))
    usable = {
        each: _distinct(files[each].name for _, files in selections.values() if each in files) for each in releases
    }
    usable = {each: files for each, files in usable.items() if files}
    if not usable and doubts:
        platform, doubt = next(iter(doubts.items()))
        raise InputError(f"{doubt}; choose with --data asset_pattern=... or --data {platform}=...")
    if not usable:
        raise _nothing_usable(repository)
    if "checksums" in given and not any(names_a_file(given["checksums"], files) for _, files in selections.values()):
        raise InputError(f"no release of {repository.full_name} has a checksum file named {given['checksums']}")

    newest = next(iter(usable))
    newest_files = {platform: files[newest] for platform, (_, files) in selections.items() if newest in files}
    layout = find_layout(newest_files, newest.tag.version, names, partial(look, newest))
    read = cache(github.read)
    never_latest = _never_latest([each.tag for each in usable], newest.tag)

    def why_left_out(platform: Platform) -> str:
        if given.get(str(platform)) == "":
            return "as you asked"
        return doubts.get(platform, "only older releases have a file" if platform in selections else "no file")

    return Fit(
        repository=repository,
        releases={each.release: files for each, files in usable.items()},
        newest=newest.release,
        tags=_distinct(each.tag.pattern for each in usable if each.tag.pattern not in never_latest),
        prerelease_tags=tuple(sorted(never_latest)),
        stable_words=_distinct(version_words(newest.tag.version) if newest.is_stable else ()),
        executable=layout.executable,
        seen_in=layout.seen_in,
        needs_chmod=layout.needs_chmod,
        needs=frozenset(
            need
            for platform, (_, files) in selections.items()
            for build in files.values()
            for need in needs_of(build.ending, platform)
        ),
        platforms={
            platform: PlatformFit(
                assets=tuple(patterns),
                paths=_distinct([*layout.paths.get(platform, []), *former_names(files, names)]),
                checksums=find_checksums(platform, files, newest, names.repository, read),
                file=files[newest].name if newest in files else "",
            )
            for platform, (patterns, files) in selections.items()
        },
        left_out={platform: why_left_out(platform) for platform in COMMON_PLATFORMS if platform not in newest_files},
    )


def _select(
    releases: list[ToolRelease], names: Names, given: Mapping[str, str], ask: Ask, look_into_newest: Look
) -> tuple[dict[Platform, Selection], dict[Platform, str]]:
    """The selection of each platform that has a file, and the doubts that may have left others without one."""
    newest = releases[0]
    unlabelled = place_unlabelled(newest, names, look_into_newest)
    if "asset_pattern" in given and not unlabelled.platforms and not any(build.os for build in newest.builds):
        # The author vouches for a file whose name and content say nothing, such as a .jar.
        unlabelled = unlabelled._replace(platforms={build.ending: set(COMMON_PLATFORMS) for build in newest.builds})
    settled = {
        platform: select_by_pattern(given[str(platform)], releases, names.repository)
        for platform in COMMON_PLATFORMS
        if str(platform) in given
    }
    selector = Selector(releases, unlabelled, ask)
    selections = selector.select_all(settled)
    return {platform: each for platform, each in selections.items() if each.files}, selector.doubts


def _never_latest(tags: list[Tag], newest: Tag) -> set[str]:
    """The forms of tag for nightly builds, and those of a former numbering that would outrank today's: r27 and v1.0."""
    highest = max(tag.first_number for tag in tags if tag.pattern == newest.pattern)
    return {tag.pattern for tag in tags if tag.has_prerelease_prefix or tag.first_number > highest} - {newest.pattern}


def _tool_releases(repository: Repository, names: Names, given: Mapping[str, str], ask: Ask) -> list[ToolRelease]:
    if not repository.releases:
        raise InputError(f"{repository.full_name} has no releases")
    releases = read_releases(repository, names, given.get("asset_pattern", "*"))
    if not releases:
        raise _nothing_usable(repository, given.get("asset_pattern"))
    forms = _distinct(each.tag.pattern for each in releases)
    if "tag_pattern" not in given:
        releases = choose_series(releases, names, ask)
    elif not (releases := [each for each in releases if each.tag.pattern == given["tag_pattern"]]):
        raise InputError(
            f"no release of {repository.full_name} with a usable file has a tag like {given['tag_pattern']}; "
            f"there are {printable(', '.join(forms))}"
        )
    return choose_program(releases, names, ask)


def _nothing_usable(repository: Repository, pattern: str | None = None) -> InputError:
    newest = repository.releases[0]
    files = printable(", ".join(list(newest.assets)[:5])) + (", ..." if len(newest.assets) > 5 else "")
    return InputError(
        f"{repository.full_name} has no usable file{f' named like {pattern}' if pattern else ''}: no release with a "
        f"version has a program for Linux, macOS or Windows. The newest, {printable(newest.tag)}, has "
        f"{files or 'no files'}"
    )


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
