"""The order of the version list."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...model.results import Release
from ..report import Finding
from ..subject import Subject
from ..versions import flavour, is_prerelease, numbers

_PRERELEASE_NOTE = re.compile(r"(?i)\b(pre-?release|beta|alpha|nightly|unstable)\b")


def find(subject: Subject) -> Iterator[Finding]:
    assert subject.listing
    for trial in subject.listings.values():
        for message, severity in _problems(trial.result or ()):
            yield subject.lab.finding("version-order", trial, message, severity=severity)

    first, other = subject.listing, subject.again(subject.listing, variant="other_chance")
    for place, (one, another) in enumerate(zip(first.result, other.result or (), strict=False), 1):
        if one.version != another.version:
            example = f"entry {place} is {one.version} or {another.version}"
            message = f"the order depends on chance ({example}): vfox walks a JSON object's keys at random"
            yield subject.lab.finding("version-order", first, message, severity="error" if place == 1 else "warning")
            break


def _problems(releases: Sequence[Release]) -> Iterator[tuple[str, str]]:
    versions = [release.version for release in releases]
    stable = [version for version in versions if not is_prerelease(version) and numbers(version)]
    if not stable:
        return
    if is_prerelease(versions[0]) or (
        _PRERELEASE_NOTE.search(releases[0].note) and not all(_PRERELEASE_NOTE.search(each.note) for each in releases)
    ):
        yield f"`{versions[0]}` comes first, so `latest` installs a prerelease", "error"
    # Builds of different vendors or editions may be listed in groups. 1.2 and 1.2.0 are the same.
    ranks = {version: (numbers(version) + (0,) * 8)[:8] for version in stable}
    lowest: dict[str, str] = {}
    for version in stable:
        earlier = lowest.get(kind := flavour(version), version)
        if ranks[version] > ranks[earlier]:
            newest = max((each for each in stable if flavour(each) == flavour(stable[0])), key=ranks.__getitem__)
            if ranks[newest] > ranks[stable[0]]:
                yield f"`{stable[0]}` comes before the newest version, `{newest}`", "error"
            else:
                yield f"`{earlier}` comes before the newer `{version}`", "warning"
            break
        lowest[kind] = version
    if repeated := [version for version, times in Counter(versions).items() if times > 1]:
        yield f"`{repeated[0]}` is listed more than once", "warning"
