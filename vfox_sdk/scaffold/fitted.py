"""Present what was worked out about a repository: to the templates and to the author."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from typing import Any
from urllib.parse import urlsplit

from attrs import asdict

from ..model.text import lua_string, printable
from .inference.fit import Fit
from .inference.forges import GITHUB_API, Place

_TABLE_WIDTH = 80


def _literals(texts: Iterable[str]) -> list[str]:
    return [lua_string(text) for text in texts]


def template_data(fit: Fit, place: Place, given: Mapping[str, str]) -> dict[str, Any]:
    """The answers that follow from a fit, and as `fit` the config's values. What the author has `given` wins."""
    entries: dict[str, dict[str, Any]] = {
        str(platform): {
            "assets": _literals(each.assets),
            "by_libc": {libc: _literals(patterns) for libc, patterns in each.by_libc.items()},
            "ending": each.ending,
            "allow_unlisted": each.checksums.is_unlisted and "checksums" not in given,
        }
        for platform, each in fit.platforms.items()
    }
    config = {
        "url": lua_string(fit.listing.url),
        "token_variable": place.token_variable if place.api != GITHUB_API else "",
        "page_size": fit.listing.page_size,
        "tags": _literals(fit.tags),
        "prerelease_tags": _literals(fit.prerelease_tags),
        "stable_words": _literals(fit.stable_words),
        "needs_chmod": fit.layout.needs_chmod,
        "server": asdict(fit.server, filter=lambda field, _: field.name != "sample") if fit.server else {},
        "platforms": entries,
    }
    # A bare program's path is the same as that of one at the top of an archive.
    is_named = any(fit.layout.executable in each.paths for each in fit.platforms.values())
    alike = {"{executable}": fit.layout.executable} if is_named else {}
    paths = {
        str(platform): tuple(dict.fromkeys(alike.get(path, path) for path in each.paths))
        for platform, each in fit.platforms.items()
    }
    checksums = {str(platform): each.checksums.patterns for platform, each in fit.platforms.items()}
    for key, question, lists in (("paths", "path", paths), ("checksums", "checksums", checksums)):
        longest = max(lists.values(), key=len)
        # A list that serves all the platforms is written once.
        is_shared = all(set(patterns) <= set(longest) for patterns in lists.values())
        if key == "paths":
            # The first is where the program is expected before anything is installed.
            is_shared &= len({patterns[0] for patterns in lists.values() if patterns}) <= 1
        elif fit.server:
            # A server's answer for a file that one platform lacks may look like an outage.
            is_shared &= all(lists.values()) or not longest
        if question in given or is_shared:
            config[key] = _literals([given[question]] if question in given else longest)
        else:
            for platform, patterns in lists.items():
                entries[platform][key] = _literals(patterns)

    guesses = {
        "repo": fit.repository.full_name,
        "executable": fit.layout.executable,
        "description": " ".join(re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", fit.repository.description).split()),
    }
    return {
        **{question: guess for question, guess in guesses.items() if guess},
        **{
            question: given[question]
            for question in ("name", "description", "executable", "command", "plugin_repo")
            if question in given
        },
        "platforms": [str(platform) for platform, each in fit.platforms.items() if each.file and not each.doubt],
        "forge": place.forge.name,
        "token_variable": place.token_variable,
        "listing": fit.listing.kind if fit.server else "files",
        "needs": sorted(_needs(fit)),
        "fit": config,
    }


def _needs(fit: Fit) -> Iterator[str]:
    yield from fit.needs
    if any(each.checksums.is_utf16 for each in fit.platforms.values()):
        yield "utf-16"
    # GitHub lists 1,000 releases, which this repository has or will soon have.
    if fit.listing.kind == "releases" and len(fit.listing.releases) >= 950:
        yield "older-tags"


def _common_folder(files: list[str]) -> str:
    levels = zip(*(file.partition("?")[0].split("/")[:-1] for file in files), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _platform_table(fit: Fit, given: Mapping[str, str]) -> Iterator[str]:
    """Each platform's file and checksum. Where long names leave no room for the checksums, those follow the table."""
    chosen = {str(platform): each for platform, each in fit.platforms.items() if each.file}
    # The start that all URLs share stands once.
    folder = _common_folder([each.file for each in chosen.values()])
    files = {"Platform": f"File in {folder or fit.newest.tag}"}
    files |= {name: each.file.removeprefix(folder) for name, each in chosen.items()}
    checksums = {name: given.get("checksums") or each.checksums.description for name, each in chosen.items()}

    narrow_rows = {name: f"{name:<13}  {file}" for name, file in files.items()}
    width = max(map(len, narrow_rows.values()))
    wide_rows = [f"{row:<{width}}  {checksums.get(name, 'Checksum')}" for name, row in narrow_rows.items()]
    has_room = max(map(len, wide_rows)) <= _TABLE_WIDTH
    yield from wide_rows if has_room else narrow_rows.values()
    for platform, reason in fit.left_out.items():
        yield f"{platform!s:<13}  left out: {reason}"
    for platform, each in fit.platforms.items():
        if each.doubt:
            yield f"{platform!s:<13}  not among the platforms that must work: {each.doubt}"
    yield ""
    if not has_room:
        for source in dict.fromkeys(checksums.values()):
            users = [name for name in checksums if checksums[name] == source]
            yield f"Checksum: {source}" if len(users) == len(checksums) else f"Checksum on {', '.join(users)}: {source}"


def describe(fit: Fit, place: Place, given: Mapping[str, str]) -> list[str]:
    """A table of what was chosen and what was left out, as lines."""
    return [printable(line) for line in _summary(fit, place, given)]


def _summary(fit: Fit, place: Place, given: Mapping[str, str]) -> Iterator[str]:
    count, layout = len(fit.releases), fit.layout
    kind = "version" if fit.server else "release"
    yield f"{fit.repository.full_name}: {count} {kind}{'s' if count > 1 else ''}, tagged {' or '.join(fit.tags)}"
    yield ""
    yield from _platform_table(fit, given)

    basis = f"as seen in {layout.seen_in}" if layout.seen_in else "going by the names of the files"
    yield f"Program: {given['executable']}" if "executable" in given else f"Program: {layout.executable}, {basis}"
    if "command" not in given:
        guess = f"{given.get('executable', layout.executable)} --version"
        yield f"Command for smoke and CI: `{guess}` is a guess. If the program refuses it, edit vfox-sdk.toml"
    if both := [str(platform) for platform, each in fit.platforms.items() if each.by_libc]:
        yield f"Builds for glibc and for musl, of which mise takes the right one: {', '.join(both)}"
    if not fit.server and (older := {name for each in fit.platforms.values() for name in each.assets[1:]}):
        yield f"Names that only other releases have: {len(older)}, in lib/config.lua"
    if skipped := len(fit.listing.releases) - count:
        yield f"{fit.listing.kind.capitalize()} left out, for another tag or no usable file: {skipped}"
    if fit.server and "no file found" in fit.left_out.values():
        yield "If a platform has a file that was not found, give its URL: --data OS/ARCH=URL"
    if place.api != GITHUB_API:
        need = "is needed, since the repository is private" if fit.repository.is_private else "is optional"
        yield f"Token: {place.token_variable} {need}. The plugin sends it to {urlsplit(place.api).netloc} alone"
    elif fit.repository.is_private:
        yield f"Token: {place.token_variable} is needed, since the repository is private"
    yield from fit.notes
