"""Tell the tool's releases and files from those of the other programs in its repository."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from ...model.errors import InputError
from .builds import Build, read_build, squash
from .repositories import Release, Repository
from .tags import Tag, read_tag
from .vocabulary import OTHER

# Takes a question and its options. Gives the chosen one, or None if nobody can be asked or none is right.
Ask = Callable[[str, Sequence[str]], str | None]

# How well a name fits the tool's.
_SAME, _WITH_CLI, _PART, _UNRELATED = 3, 2, 1, 0


@frozen(eq=False)
class ToolRelease:
    """A release that has a version, with its files that may hold a program."""

    release: Release
    tag: Tag
    builds: tuple[Build, ...]

    @property
    def is_stable(self) -> bool:
        """Whether neither the forge nor its tag calls it a prerelease."""
        return not (self.release.is_prerelease or self.tag.is_prerelease)

    @property
    def programs(self) -> list[str]:
        """Each program that has a file for some platform, or if none has, each that has any file."""
        with_platform = [build for build in self.builds if build.os or build.arch]
        return list(dict.fromkeys(build.program for build in with_platform or self.builds))


class Likeness(NamedTuple):
    """How well a name fits the tool's. The greater fits better."""

    # Whether it is the very name: for each that the author gave, and then for the repository's.
    is_same_as: tuple[bool, ...]
    degree: int


class Names:
    """What the tool is known to be called. The names that the author gave count before the repository's."""

    def __init__(self, repository: Repository, given: Mapping[str, str]) -> None:
        *_, owner, self.repository = repository.full_name.split("/")
        self._given = [squash(given[key]) for key in ("executable", "name") if key in given]
        self._owner = squash(owner)

    def fit(self, name: str) -> Likeness:
        """How well a squashed name fits."""
        degrees = [_degree(name, own) for own in (*self._given, squash(self.repository))]
        to_owner = min(_degree(name, self._owner), _WITH_CLI)
        return Likeness(tuple(degree == _SAME for degree in degrees), max(*degrees, to_owner))

    def is_related(self, name: str) -> bool:
        """Whether a squashed name has anything to do with the tool's."""
        return self.fit(name).degree != _UNRELATED


def _degree(name: str, own: str) -> int:
    if name == own:
        return _SAME
    if name.removesuffix("cli").removesuffix("ctl") == own.removesuffix("cli") != "":
        return _WITH_CLI
    return _PART if len(name) > 1 and name in own else _UNRELATED


def read_releases(releases: Iterable[Release], names: Names, asset_pattern: str) -> list[ToolRelease]:
    """The releases that have a version, and a file that matches the pattern and may hold a program."""
    wanted = re.compile(".+".join(map(re.escape, re.split(r"\{\w+\}|\*", asset_pattern))), re.DOTALL).fullmatch
    found = []
    for release in releases:
        if tag := read_tag(release.tag):
            files = filter(wanted, release.assets)
            builds = (read_build(name, tag.version, names.repository, asset_pattern) for name in files)
            usable = tuple(build for build in builds if build and build.os != OTHER)
            found += [ToolRelease(release, tag, usable)] if usable else []
    return found


def choose_series(releases: list[ToolRelease], names: Names, ask: Ask) -> list[ToolRelease]:
    """The releases whose tags belong to this tool: those of one series, and of its other spellings."""
    programs: dict[str, set[str]] = {}
    for each in releases:
        programs.setdefault(each.tag.series, set()).update(each.programs)
    rolling = {each.tag.series for each in releases if each.tag.has_prerelease_prefix}

    def rank(series: str) -> tuple[object, ...]:
        best_fit = max(names.fit(series), *map(names.fit, programs[series]))
        is_named = any(names.fit(series).is_same_as)
        return series not in rolling, best_fit.is_same_as, is_named, series == "cli", series == "", best_fit

    prefixes = {each.tag.series: each.tag.pattern for each in reversed(releases)}
    main = _best(list(programs), rank, prefixes.__getitem__, ask, "tag_pattern", "tags")

    def belongs(series: str) -> bool:
        is_spelling = series in ("", "cli", *rolling, *programs[main]) or (main == "" and names.is_related(series))
        return series == main or (is_spelling and bool(programs[series] & programs[main]))

    return [each for each in releases if belongs(each.tag.series)]


def choose_program(releases: list[ToolRelease], names: Names, ask: Ask) -> list[ToolRelease]:
    """The releases with only the tool's own files, under whatever name it had at the time."""
    chosen: list[str] = []
    siblings = _siblings_of_namesake(releases, names)
    found = []
    for each in sorted(releases, key=lambda each: not each.is_stable):
        candidates = [program for program in each.programs if program not in siblings]
        program = next((program for program in chosen if program in candidates), None)
        if program is None and candidates:
            try:
                program = _choose_among(candidates, each, names, ask)
            except InputError:
                if not chosen:
                    raise
                continue
            chosen.append(program)
        if program is not None:
            siblings |= set(each.programs) - set(chosen)
            found.append(evolve(each, builds=_builds_of(program, each.builds)))
    order = {each.release: position for position, each in enumerate(releases)}
    return sorted(found, key=lambda each: order[each.release])


def _builds_of(program: str, builds: Sequence[Build]) -> tuple[Build, ...]:
    """Its own files, and for any system that it lacks, those of its command-line edition."""
    systems = {build.os for build in builds if build.program == program}
    return tuple(
        build
        for build in builds
        if build.program == program or (build.program == program + "cli" and build.os not in systems)
    )


def _siblings_of_namesake(releases: list[ToolRelease], names: Names) -> set[str]:
    """If a program has the tool's very name, the others that are not that program under an earlier or a later one."""
    positions: dict[str, list[int]] = {}
    for position, each in enumerate(releases):
        for program in each.programs:
            positions.setdefault(program, []).append(position)
    namesake = max(positions, key=names.fit)
    if names.fit(namesake).degree != _SAME:
        return set()

    def is_sibling(program: str) -> bool:
        newest, oldest = min(positions[program]), max(positions[program])
        lived_alongside = any(newest <= own <= oldest for own in positions[namesake])
        return lived_alongside or (program.startswith(namesake) and names.fit(program).degree != _WITH_CLI)

    return set(filter(is_sibling, positions.keys() - {namesake}))


def _choose_among(candidates: list[str], release: ToolRelease, names: Names, ask: Ask) -> str:
    platforms = Counter(program for program, _, _ in {(each.program, each.os, each.arch) for each in release.builds})

    def rank(program: str) -> tuple[object, ...]:
        # Companions are often named after the main program: tool-server, libtool.
        companions = sum(program in other for other in candidates) if program else 0
        # A lone file for Windows beside another program's for several systems is likely an installer.
        is_beyond_windows = any(build.program == program and build.os != "windows" for build in release.builds)
        fit = names.fit(program)
        return fit.is_same_as, is_beyond_windows, fit, companions, program.endswith(("cli", "ctl")), platforms[program]

    return _best(candidates, rank, str, ask, "executable", "program")


def _best(
    options: list[str],
    rank: Callable[[str], tuple[object, ...]],
    label: Callable[[str], str],
    ask: Ask,
    key: str,
    what: str,
) -> str:
    """The option of the highest rank. A tie is for the author to settle, on the terminal or with `--data`."""
    top = rank(max(options, key=rank))
    tied = {label(option): option for option in options if rank(option) == top}
    answer = next(iter(tied)) if len(tied) == 1 else ask(f"Which {what} is this plugin for?", list(tied))
    if answer is None:
        raise InputError(
            f"cannot tell which {what} this plugin is for: {', '.join(tied)}; choose with --data {key}=..."
        )
    return tied[answer]
