"""A short listing that stands for a repository's releases, so that a plugin's first snapshot is small."""

import json
import re
from typing import Any

from ..system.http import Request, Response, Transport
from .inference.checksum_files import checksum_files
from .inference.downloads import Downloads
from .inference.fit import Fit
from .inference.name_patterns import first_match
from .inference.repositories import Release
from .inference.tags import read_tag

_NEWEST_KEPT = 3
_MOST_KEPT = 6
# In bytes, for the listing and the checksum files. With the test and its support, a snapshot then stays under 200 KB.
_BUDGET = 60_000
_BUDGET_FOR_ONE = 15_000


def with_trimmed_listing(fit: Fit, listing_url: str, downloads: Downloads, rest: Transport) -> Transport:
    """A transport that gives a few of the releases, and of a long list of checksums only the lines that they need."""
    entries = _trimmed(fit)
    listing = json.dumps(list(entries.values()), indent=1)
    long_lists = {
        asset.url: (asset, _files(fit, release))
        for release in entries
        for asset in map(release.assets.__getitem__, checksum_files(release))
        if asset.size > _BUDGET_FOR_ONE
    }

    def answer(request: Request) -> Response:
        if request.url == listing_url:
            return Response(200, listing, {"Content-Type": "application/json"})
        if request.url in long_lists:
            asset, files = long_lists[request.url]
            lines = downloads.read(asset.url).replace(b"\0", b"").decode(errors="ignore").splitlines(keepends=True)
            return Response(200, "".join(line for line in lines if any(name in line for name in files)))
        return rest(request)

    return answer


def _files(fit: Fit, release: Release) -> tuple[str, ...]:
    tag = read_tag(release.tag)
    lists = (patterns for each in fit.platforms.values() for patterns in (each.assets, *each.by_libc.values()))
    names = (first_match(patterns, tag.version if tag else "", release.assets) for patterns in lists)
    return tuple(dict.fromkeys(filter(None, names)))


def _trimmed(fit: Fit) -> dict[Release, dict[str, Any]]:
    """The newest releases, and then one of each other form: a prerelease, another tag, other names for the files."""
    entries: dict[Release, dict[str, Any]] = {}
    forms, size = set(), 0
    for release in fit.releases:
        files = _files(fit, release)
        form = release.is_prerelease, re.sub(r"\d+", "0", " ".join([release.tag, *files]))
        if len(entries) >= _NEWEST_KEPT and form in forms:
            continue
        forms.add(form)
        checksums = checksum_files(release)
        entry = _entry(release, list(release.assets))
        if len(json.dumps(entry)) > _BUDGET_FOR_ONE:
            entry = _entry(release, [*files, *_about(files, checksums, release)])
        size += len(json.dumps(entry)) + sum(min(release.assets[name].size, _BUDGET_FOR_ONE) for name in checksums)
        if entries and (size > _BUDGET or len(entries) == _MOST_KEPT):
            break
        entries[release] = entry
    return {release: entries[release] for release in fit.listing.releases if release in entries}


def _about(files: tuple[str, ...], checksums: list[str], release: Release) -> list[str]:
    """The checksum files, without those that are named after a download that is not among `files`."""
    others = release.assets.keys() - files
    return [name for name in checksums if name.removesuffix(".txt").rpartition(".")[0] not in others]


def _entry(release: Release, names: list[str]) -> dict[str, Any]:
    assets = [
        {"name": asset.name, "browser_download_url": asset.url, "digest": asset.digest}
        for asset in map(release.assets.__getitem__, names)
    ]
    return {"tag_name": release.tag, "draft": False, "prerelease": release.is_prerelease, "assets": assets}
