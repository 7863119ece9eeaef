"""Fit a plugin to one link, for a tool whose versions are in a repository and whose files are elsewhere."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import partial

from attrs import evolve

from ...model.errors import InputError, TransportError
from ...model.platform import COMMON_PLATFORMS, Platform
from ...model.prereleases import version_words
from ...model.text import printable
from .api import Api
from .builds import CHANGING_PART
from .downloads import Downloads, file_name
from .fit import Fit, PlatformFit, Server
from .layout import find_layout, needs_of
from .link_checksums import RARE_NAMES, USUAL_NAMES, checksums_of, find_checksum_file, has_checksum
from .link_search import Found, Search
from .link_versions import MAYBE_MAJOR, Series, Version, as_pattern, fill, find_series, numbers_of
from .links import Link, read_link
from .programs import Ask, Names
from .repositories import Listing, Repository
from .tags import sort_key

# The spellings up to this cost are tried before the checksums, and the others after them.
_LIKELY = 3
_MOST_IN_SNAPSHOT = 3


def fit_link(
    downloads: Downloads, api: Api, repository: Repository, url: str, given: Mapping[str, str], ask: Ask
) -> Fit:
    """Work out the link's pattern, and find the files beside it. `given` has what the author gave with `--data`."""
    names, link = Names(repository, given), read_link(url)
    listing, series = _find_versions(api, link, names, given.get("tag_pattern"))
    version = series.own.text
    link = _with_placeholders(link, version)
    downloads.is_paced = True
    search = Search(downloads, link, version, names)

    def has(pattern: str, other: Version) -> bool:
        return search.has(fill(pattern, other.text), link.ending)

    notes = _check_other_versions(search, series, has)
    read_major = _settle_major(search.own.pattern, series, has)
    wanted = [platform for platform in COMMON_PLATFORMS if str(platform) not in given]
    checksum_file, doubts = _find_files(search, link, wanted, given, version)
    left_out = {each: "no file found" if each in wanted else "as you asked" for each in COMMON_PLATFORMS}
    _offer_emulation(search.files, wanted, left_out, ask)
    files = {platform: search.files[platform] for platform in COMMON_PLATFORMS if platform in search.files}
    if not files:
        raise InputError("--data leaves out each platform that has a file")

    if "checksums" in given and not any(checksums_of(search, file, checksum_file).patterns for file in files.values()):
        raise InputError(f"the server has no checksum file named {checksum_file} beside these downloads")

    by_build = {file.build: file for file in files.values()}
    builds = {platform: file.build for platform, file in files.items()}
    layout = find_layout(builds, version, names, lambda build: search.contents(by_build[build]))
    platforms = {
        platform: PlatformFit(
            assets=read_major(file.pattern),
            paths=tuple(layout.paths.get(platform, ())),
            checksums=checksums_of(search, file, checksum_file),
            file=file.url,
            by_libc={other[0]: read_major(other[1].pattern)} if (other := search.other_libc.get(platform)) else {},
            ending=file.build.name.removeprefix(file_name(file.url)),
            doubt=doubts.get(platform, ""),
        )
        for platform, file in files.items()
    }
    needs = {need for platform, file in files.items() for need in needs_of(file.build.ending, file.url, platform)}
    answers_head = _answers_head(downloads, search)
    own_pattern = read_major(search.own.pattern)[0]
    # Without requests to spare, a version stays listed, and needs no checksum.
    oldest = _find_oldest(search, series, "", lambda other: has(own_pattern, other), unasked=True)
    is_verified = partial(has_checksum, search, checksum_file or "", own_pattern)
    checksums_since = _find_oldest(search, series, oldest, is_verified, unasked=False) if checksum_file else ""
    listed = (each for each in series.versions if sort_key(each.text) >= sort_key(oldest))
    releases = tuple(each.release for each in sorted(listed, key=lambda each: not each.is_stable))
    # For each file, the plugin asks whether it is there, and for its checksum.
    questions = sum(len(each.assets) + 1 + 2 * len(each.by_libc) for each in platforms.values())
    others = min(search.questions_left // questions - 1, _MOST_IN_SNAPSHOT - 1)
    sample = dict.fromkeys([*releases[: max(others, 0)], series.own.release])
    return Fit(
        repository=repository,
        listing=listing,
        releases=releases,
        newest=series.own.release,
        tags=series.tags,
        prerelease_tags=(),
        stable_words=tuple(dict.fromkeys(version_words(version) if series.own.is_stable else ())),
        layout=layout,
        needs=frozenset(needs),
        platforms=platforms,
        left_out={platform: reason for platform, reason in left_out.items() if platform not in files},
        server=Server(answers_head, oldest, checksums_since, tuple(sample)),
        notes=notes,
    )


def _find_versions(api: Api, link: Link, names: Names, tag_pattern: str | None) -> tuple[Listing, Series]:
    """The releases if one of them is the link's, and else the tags."""
    for read in (api.read_releases, api.read_tags):
        listing = read()
        if series := find_series(link.path + link.query, listing.releases, names, tag_pattern):
            return listing, series
    tags = printable(", ".join(release.tag for release in listing.releases[-3:])) or "no tags"
    raise InputError(
        f"the link has no version that {api.place.name} has a tag{f' like {tag_pattern}' if tag_pattern else ''} for "
        f"(it has {tags}{', ...' if len(listing.releases) > 3 else ''}); give a link to one exact version"
    )


def _with_placeholders(link: Link, version: str) -> Link:
    return evolve(link, path=as_pattern(link.path, version), query=as_pattern(link.query, version))


def _neighbours(series: Series) -> list[Version]:
    """The other stable versions, with those next to the link's first."""
    position = next(index for index, each in enumerate(series.versions) if each.text == series.own.text)
    others = [(abs(index - position), each) for index, each in enumerate(series.versions) if index != position]
    return [each for _, each in sorted(others, key=lambda pair: pair[0]) if each.is_stable]


def _check_other_versions(search: Search, series: Series, has: Callable[[str, Version], bool]) -> tuple[str, ...]:
    """Refuse a link with a part that no version tells, and give a note if its pattern fits no version near it."""
    pattern, others = search.own.pattern, _neighbours(series)[:3]
    if not others or any(has(pattern, other) for other in others):
        return ()
    tried = ", ".join(other.text for other in others)
    if changing := CHANGING_PART.search(pattern.split("/", 3)[3]):
        raise InputError(
            f"the link has {changing[0]}, which does not follow from the version, and fails for {tried}; "
            "if the server lists its files, use --template html-index or json-index"
        )
    return (f"The server has no such file for {tried}. It may keep only the newest, or name them otherwise.",)


def _settle_major(
    pattern: str, series: Series, has: Callable[[str, Version], bool]
) -> Callable[[str], tuple[str, ...]]:
    """A function from a pattern to the config's, which says whether a lone number is the version's first."""
    own = next(iter(numbers_of(series.own.text)), "")
    # One that is joined to a word is more often a part of it.
    readings = [own, "{major}"] if re.search(f"[a-zA-Z]{re.escape(MAYBE_MAJOR)}", pattern) else ["{major}", own]
    other = next((each for each in _neighbours(series) if numbers_of(each.text)[0] != own), None)
    if other and MAYBE_MAJOR in pattern:
        readings = [each for each in readings if has(pattern.replace(MAYBE_MAJOR, each), other)][:1] or readings
    return lambda each: tuple(dict.fromkeys(each.replace(MAYBE_MAJOR, reading) for reading in readings))


def _find_files(
    search: Search, link: Link, wanted: list[Platform], given: Mapping[str, str], version: str
) -> tuple[str | None, dict[Platform, str]]:
    """Fill `search.files`. Gives the pattern of the checksum file, and why a file may not run on its platform."""
    runs_on = set() if link.os and link.arch else search.runs_on(search.own)
    if not (link.os or link.arch or runs_on):
        raise InputError(f"{search.own.url} names no platform, and no program was seen in it")
    named = [
        each for each in COMMON_PLATFORMS if link.os in ("", each.os) and link.arch in ("", "universal", each.arch)
    ]
    own = next((each for each in named if each in runs_on), named[0])
    for platform in named if link.arch == "universal" and link.os else [own]:
        search.add_own(platform)

    is_portable = not (link.os or link.arch) and len({each.os for each in runs_on}) > 1
    search.find_platforms(wanted, _LIKELY)
    checksum_file = given.get("checksums") or find_checksum_file(search, USUAL_NAMES)
    search.find_other_libc()
    # A script needs no other builds, so a few questions are enough to see that it has none.
    is_portable &= all(file is search.own or platform.os == "windows" for platform, file in search.files.items())
    if not is_portable:
        search.find_platforms(wanted)
    checksum_file = checksum_file or find_checksum_file(search, RARE_NAMES)

    served = {platform.os for platform, file in search.files.items() if file is not search.own}
    shared = [each for each in wanted if is_portable and each.os not in served]
    search.files |= dict.fromkeys(shared, search.own)
    doubts = {each: "its program is a script for Unix" for each in shared if each not in runs_on}

    # A file for macOS that names no architecture may have both.
    mac = next((file for platform, file in search.files.items() if platform.os == "darwin"), None)
    lacking = [each for each in wanted if each.os == "darwin" and each not in search.files]
    if mac and lacking and not read_link(mac.url).arch and lacking[0] in search.runs_on(mac):
        search.files[lacking[0]] = mac

    for platform in (each for each in COMMON_PLATFORMS if each not in wanted):
        search.files.pop(platform, None)
        search.other_libc.pop(platform, None)
        if given[str(platform)]:
            other = _with_placeholders(read_link(fill(given[str(platform)], version)), version)
            search.add_given(platform, other.spell(other.words), other.ending)
    return checksum_file, doubts


def _offer_emulation(
    files: dict[Platform, Found], wanted: list[Platform], left_out: dict[Platform, str], ask: Ask
) -> None:
    for platform in wanted:
        intel = files.get(platform._replace(arch="amd64"))
        if intel and platform.os != "linux" and platform not in files:
            left_out[platform] = "no file found; the one for amd64 would run under emulation"
            if ask(f"{platform} has no file of its own. Run this one under emulation?", [intel.url]):
                files[platform] = intel


def _answers_head(downloads: Downloads, search: Search) -> bool:
    """Whether the plugin can tell by HEAD what the server has."""

    def verdict(url: str) -> bool | None:
        response = downloads.ask(url, "HEAD")
        if response.status_code == 200:
            return not response.headers.get("Content-Type", "").startswith("text/html")
        return False if response.status_code in (403, 404, 410) else None

    try:
        return verdict(search.own.url) is True and verdict(search.missing_url) is False
    except TransportError:
        return False


def _find_oldest(search: Search, series: Series, start: str, has: Callable[[Version], bool], *, unasked: bool) -> str:
    """The oldest version from `start` on that `has` accepts, by halving, or "" if it accepts the first."""
    lowest, own = sort_key(start), sort_key(series.own.text)
    older = [each for each in reversed(series.versions) if each.is_stable and lowest <= sort_key(each.text) < own]
    if not older or has(older[0]):
        return ""
    position = bisect_left(older, True, lo=1, key=lambda each: has(each) if search.can_ask(is_guess=False) else unasked)
    return [*older, series.own][position].text
