"""Fit a plugin to the files of a repository's releases."""

from collections.abc import Iterable, Mapping
from functools import cache, partial

from ...model.errors import InputError
from ...model.platform import COMMON_PLATFORMS, Platform
from ...model.prereleases import version_words
from ...model.text import printable
from .api import Api
from .checksum_files import checksum_files, find_checksums, names_a_file
from .contents import Look, look_into
from .downloads import Downloads
from .fit import Fit, PlatformFit
from .forges import GITHUB_API
from .layout import find_layout, former_names, needs_of
from .programs import Ask, Names, ToolRelease, choose_program, choose_series, read_releases
from .repositories import Listing, Repository
from .selection import Selection, Selector, select_by_pattern
from .tags import Tag, sort_key
from .unlabelled import place_unlabelled

# How many releases a plugin reads, at least, to tell the latest.
_RECENT = 25


class NoFilesError(InputError):
    """The repository's releases have no file that a plugin could install."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem}. If its files are published elsewhere, add --download with the URL of one")
        self.problem = problem


def check_public(downloads: Downloads, api: Api, fit: Fit) -> None:
    """Refuse a server that keeps even a public repository's files from those who are not logged in."""
    if api.is_logged_in and api.place.api != GITHUB_API:
        name = next(each.file for each in fit.platforms.values() if each.file)
        if not downloads.glimpse(fit.newest.assets[name].url).is_file:
            raise _needs_login(fit.repository)


def _needs_login(repository: Repository) -> InputError:
    # mise sends no header with a download, so no token would help.
    return InputError(
        f"the files of {repository.full_name} need a login{', since it is private' if repository.is_private else ''}, "
        "which a plugin can't give on every host. If they are also published elsewhere, add --download with the URL "
        "of one"
    )


def fit_releases(
    downloads: Downloads, repository: Repository, listing: Listing, given: Mapping[str, str], ask: Ask
) -> Fit:
    """Choose the tags and the files. `given` has what the author gave with `--data`."""
    if repository.is_private:
        raise _needs_login(repository)
    names = Names(repository, given)
    releases = _latest_first(_tool_releases(repository, listing, names, given, ask))
    look = cache(lambda release, build: look_into(downloads, build, release.release.assets[build.name]))

    selections, doubts = _select(releases, names, given, ask, partial(look, releases[0]))
    usable = [each for each in releases if any(each in selection.files for selection in selections.values())]
    if not usable and doubts:
        platform, doubt = next(iter(doubts.items()))
        raise InputError(f"{doubt}; choose with --data asset_pattern=... or --data {platform}=...")
    if not usable:
        raise _nothing_usable(repository, listing)
    if "checksums" in given and not any(names_a_file(given["checksums"], each.files) for each in selections.values()):
        raise InputError(f"no release of {repository.full_name} has a checksum file named {given['checksums']}")

    newest = usable[0]
    newest_files = {platform: each.files[newest] for platform, each in selections.items() if newest in each.files}
    layout = find_layout(newest_files, newest.tag.version, names, partial(look, newest))
    checksum_names = {each: checksum_files(each.release) for each in usable}
    never_latest = _never_latest([each.tag for each in usable], newest.tag)

    def why_left_out(platform: Platform) -> str:
        if given.get(str(platform)) == "":
            return "as you asked"
        return doubts.get(platform, "only older releases have a file" if platform in selections else "no file")

    return Fit(
        repository=repository,
        listing=listing,
        releases=tuple(each.release for each in usable),
        newest=newest.release,
        tags=_distinct(each.tag.pattern for each in usable if each.tag.pattern not in never_latest),
        prerelease_tags=tuple(sorted(never_latest)),
        stable_words=_distinct(version_words(newest.tag.version) if newest.is_stable else ()),
        layout=layout,
        needs=frozenset(need for platform, each in selections.items() for need in _needs(platform, each)),
        platforms={
            platform: PlatformFit(
                assets=tuple(patterns),
                paths=_distinct([*layout.paths.get(platform, []), *former_names(files, names)]),
                checksums=find_checksums(platform, files, checksum_names, newest, names.repository, downloads.read),
                file=files[newest].name if newest in files else "",
                by_libc={libc: tuple(each.patterns) for libc, each in by_libc.items()},
            )
            for platform, (patterns, files, by_libc) in selections.items()
        },
        left_out={platform: why_left_out(platform) for platform in COMMON_PLATFORMS if platform not in newest_files},
    )


def _latest_first(releases: list[ToolRelease]) -> list[ToolRelease]:
    """In the order in which they count: the one that a plugin takes for the latest, then the stable ones by date."""
    first, *others = sorted(releases, key=lambda each: not each.is_stable)
    # The last to be published may be a fix for an older series.
    rivals = [each for each in others[:_RECENT] if each.is_stable and each.tag.pattern == first.tag.pattern]
    latest = max([first, *rivals], key=lambda each: sort_key(each.tag.version))
    return [latest, *(each for each in (first, *others) if each is not latest)]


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


def _needs(platform: Platform, selection: Selection) -> set[str]:
    files = (pair for each in (selection, *selection.by_libc.values()) for pair in each.files.items())
    urls = {build.ending: each.release.assets[build.name].url for each, build in files}
    return {need for ending, url in urls.items() for need in needs_of(ending, url, platform)}


def _never_latest(tags: list[Tag], newest: Tag) -> set[str]:
    """The forms of tag for nightly builds, and those of a former numbering that would outrank today's: r27 and v1.0."""
    highest = max(tag.first_number for tag in tags if tag.pattern == newest.pattern)
    return {tag.pattern for tag in tags if tag.has_prerelease_prefix or tag.first_number > highest} - {newest.pattern}


def _tool_releases(
    repository: Repository, listing: Listing, names: Names, given: Mapping[str, str], ask: Ask
) -> list[ToolRelease]:
    if not listing.releases:
        raise NoFilesError(f"{repository.full_name} has no releases")
    releases = read_releases(listing.releases, names, given.get("asset_pattern", "*"))
    if not releases:
        raise _nothing_usable(repository, listing, given.get("asset_pattern"))
    forms = _distinct(each.tag.pattern for each in releases)
    if "tag_pattern" not in given:
        releases = choose_series(releases, names, ask)
    elif not (releases := [each for each in releases if each.tag.pattern == given["tag_pattern"]]):
        raise InputError(
            f"no release of {repository.full_name} with a usable file has a tag like {given['tag_pattern']}; "
            f"there are {printable(', '.join(forms))}"
        )
    return choose_program(releases, names, ask)


def _nothing_usable(repository: Repository, listing: Listing, pattern: str | None = None) -> InputError:
    newest = listing.releases[0]
    files = printable(", ".join(list(newest.assets)[:5])) + (", ..." if len(newest.assets) > 5 else "")
    return NoFilesError(
        f"{repository.full_name} has no usable file{f' named like {pattern}' if pattern else ''}: no release with a "
        f"version has a program for Linux, macOS or Windows. The newest, {printable(newest.tag)}, has "
        f"{files or 'no files'}"
    )


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
