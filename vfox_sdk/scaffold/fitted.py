"""Present what was worked out about a repository: to the templates and to the author."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..model.text import lua_string, printable
from .inference.fit import Fit

_TABLE_WIDTH = 80


def _literals(texts: Iterable[str]) -> list[str]:
    return [lua_string(text) for text in texts]


def template_data(fit: Fit, given: Mapping[str, str]) -> dict[str, Any]:
    """The answers that follow from a fit, and as `fit` the config's values. What the author has `given` wins."""
    entries: dict[str, dict[str, Any]] = {
        str(platform): {
            "assets": _literals(each.assets),
            "allow_unlisted": each.checksums.is_unlisted and "checksums" not in given,
        }
        for platform, each in fit.platforms.items()
    }
    config = {
        "url": lua_string(fit.repository.releases_url),
        "tags": _literals(fit.tags),
        "prerelease_tags": _literals(fit.prerelease_tags),
        "stable_words": _literals(fit.stable_words),
        "needs_chmod": fit.needs_chmod,
        "platforms": entries,
    }
    paths = {str(platform): each.paths for platform, each in fit.platforms.items()}
    checksums = {str(platform): each.checksums.patterns for platform, each in fit.platforms.items()}
    for key, question, lists in (("paths", "path", paths), ("checksums", "checksums", checksums)):
        longest = max(lists.values(), key=len)
        # A list that serves all the platforms is written once.
        if question in given or all(set(patterns) <= set(longest) for patterns in lists.values()):
            config[key] = _literals([given[question]] if question in given else longest)
        else:
            for platform, patterns in lists.items():
                entries[platform][key] = _literals(patterns)

    guesses = {
        "repo": fit.repository.full_name,
        "executable": fit.executable,
        "description": " ".join(re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", fit.repository.description).split()),
    }
    return {
        **{question: guess for question, guess in guesses.items() if guess},
        **{
            question: given[question]
            for question in ("name", "description", "executable", "command", "plugin_repo")
            if question in given
        },
        "platforms": [str(platform) for platform, each in fit.platforms.items() if each.file],
        "needs": sorted(fit.needs),
        "fit": config,
    }


def _platform_table(fit: Fit, given: Mapping[str, str]) -> Iterator[str]:
    """Each platform's file and checksum. Where long names leave no room for the checksums, those follow the table."""
    chosen = {str(platform): each for platform, each in fit.platforms.items() if each.file}
    files = {"Platform": f"File in {fit.newest.tag}"} | {name: each.file for name, each in chosen.items()}
    checksums = {name: given.get("checksums") or each.checksums.description for name, each in chosen.items()}

    narrow_rows = {name: f"{name:<13}  {file}" for name, file in files.items()}
    width = max(map(len, narrow_rows.values()))
    wide_rows = [f"{row:<{width}}  {checksums.get(name, 'Checksum')}" for name, row in narrow_rows.items()]
    has_room = max(map(len, wide_rows)) <= _TABLE_WIDTH
    yield from wide_rows if has_room else narrow_rows.values()
    for platform, reason in fit.left_out.items():
        yield f"{platform!s:<13}  left out: {reason}"
    yield ""
    if not has_room:
        for source in dict.fromkeys(checksums.values()):
            users = [name for name in checksums if checksums[name] == source]
            yield f"Checksum: {source}" if len(users) == len(checksums) else f"Checksum on {', '.join(users)}: {source}"


def describe(fit: Fit, given: Mapping[str, str]) -> list[str]:
    """A table of what was chosen and what was left out, as lines."""
    return [printable(line) for line in _summary(fit, given)]


def _summary(fit: Fit, given: Mapping[str, str]) -> Iterator[str]:
    count = len(fit.releases)
    yield f"{fit.repository.full_name}: {count} release{'s' if count > 1 else ''}, tagged {' or '.join(fit.tags)}"
    yield ""
    yield from _platform_table(fit, given)

    basis = f"as seen in {fit.seen_in}" if fit.seen_in else "going by the names of the files"
    yield f"Program: {given['executable']}" if "executable" in given else f"Program: {fit.executable}, {basis}"
    if older := {name for each in fit.platforms.values() for name in each.assets[1:]}:
        yield f"Names that only other releases have: {len(older)}, in lib/config.lua"
    if skipped := len(fit.repository.releases) - count:
        yield f"Releases left out, for another tag or no usable file: {skipped}"
