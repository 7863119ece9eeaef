"""Feed Available's entries to PreInstall, on each platform."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from ...model.platform import Platform
from ...model.results import Package
from ..lab import Trial
from ..report import Finding
from ..subject import Subject
from ..versions import is_prerelease, numbers

_UNKNOWN_VERSION = "987.65.43"
_SYSTEMS = {
    "linux": "linux",
    "darwin": "darwin|macos|macosx|osx|mac|apple",
    "windows": "windows|win|win32|win64|msvc|mingw",
}
_PROCESSORS = {
    "amd64": "amd64|x86[_-]64|x64|win64|linux64",
    "arm64": "arm64|aarch[_-]?64|armv8",
    "386": "i?386|i686|ia32|x86(?![_-]64)",
    "arm": "armv[67]l?|armhf",
}


def find(subject: Subject) -> Iterator[Finding]:
    assert subject.listing
    for version, row in subject.matrix.items():
        cells = subject.grid[version] = dict.fromkeys(map(str, subject.listings), "unlisted")
        for platform, trial in row.items():
            findings = list(_judge(subject, version, trial, row))
            state = "ok" if trial.has_package else "refused" if trial.is_conclusive else "unknown"
            cells[str(platform)] = "fault" if findings else state
            yield from findings
    if subject.installs:
        yield from _unknown_version(subject, subject.installs[0].platform)


def _judge(subject: Subject, version: str, trial: Trial, row: Mapping[Platform, Trial]) -> Iterator[Finding]:
    finding, package = subject.lab.finding, trial.result
    if not trial.has_package:
        # A clear error on some platforms is how a plugin says that it does not support them.
        is_nowhere = not any(other.has_package for other in row.values())
        is_missing = not trial.commands and any(asked.status in (404, 410) for asked in trial.requests)
        if trial.is_conclusive and (trial.crashed or is_nowhere or not trial.error):
            outcome = f"fails ({trial.problem})" if trial.error else "gives no version"
            yield finding(
                "not-installable", trial, f"`{version}` is listed, but PreInstall {outcome}", trial.error_place
            )
        elif is_nowhere and is_missing and subject.installs:
            message = (
                f"`{version}` is listed, but the upstream lacks what PreInstall asks for ({trial.upstream_problem})"
            )
            yield finding("not-installable", trial, message, trial.error_place, severity="warning")
        return
    if _is_other_version(version, package.version, subject):
        yield finding("wrong-version", trial, f"asked for `{version}`, it installs `{package.version}`")
    for each in (package, *package.addition):
        if problem := checksum_problem(each):
            yield finding("bad-checksum", trial, f"{problem} ({(each.checksum or '  ')[1][:70]!r} for {version})")
    if other := _other_platform(package.url, trial.platform):
        # macOS and Windows on ARM run x86 programs, and an old version may have nothing else.
        is_emulated = trial.platform.os != "linux" and trial.platform.arch == "arm64" and other in ("amd64", "386")
        natives = (
            each
            for each in subject.installs
            if each.platform == trial.platform and not _other_platform(each.result.url, each.platform)
        )
        if not is_emulated:
            yield finding("wrong-platform", trial, f"the URL names `{other}` ({package.url})")
        elif trial.platform.os == "darwin" and not any(natives):
            yield finding(
                "wrong-platform",
                trial,
                f"every URL names `{other}`, which needs emulation ({package.url})",
                severity="warning",
            )


def _is_other_version(asked: str, given: str, subject: Subject) -> bool:
    """A plugin may complete a version, or resolve a name such as `nightly`."""
    assert subject.listing
    wanted, got = numbers(asked), numbers(given)
    if given == asked or not wanted or not got:
        return False
    is_listed = any(release.version == given for release in subject.listing.result)
    return got[: len(wanted)] != wanted or (is_listed and is_prerelease(given) != is_prerelease(asked))


def checksum_problem(package: Package) -> str | None:
    if not package.checksum or not package.url.startswith("http"):
        return None
    algorithm, digest = package.checksum
    length = 2 * hashlib.new(algorithm).digest_size
    return (
        None
        if re.fullmatch(f"[0-9a-f]{{{length}}}", digest)
        else f"the {algorithm} is not {length} lower-case hex digits"
    )


def _other_platform(url: str, platform: Platform) -> str | None:
    """The system or processor that a URL names, if it does not name the right one too."""
    path = unquote(re.sub(r"^\w+://[^/]*", "", url)).lower()
    for words, own in ((_SYSTEMS, platform.os), (_PROCESSORS, platform.arch)):
        # The file's name decides. Its folders count only if it is silent.
        for part in (path.rpartition("/")[2], path):
            named = [
                name
                for name, pattern in words.items()
                if re.search(rf"(?<![a-z])({pattern})(?![a-z0-9])|(?<![a-z])({pattern})(?=32|64)", part)
            ]
            if own in named or "universal" in part or (own, platform.os, named) == ("amd64", "windows", ["386"]):
                break
            if named:
                return named[0]
    return None


def _unknown_version(subject: Subject, platform: Platform) -> Iterator[Finding]:
    trial = subject.pre_install(platform, _UNKNOWN_VERSION)
    package = trial.result
    if trial.crashed and not trial.commands and all(asked.status in (200, 404) for asked in trial.requests):
        outcome = f"crashes ({trial.problem})"
    elif package and not package.version:
        outcome = "gives a package with no version, and no error"
    elif package and numbers(package.version) != numbers(_UNKNOWN_VERSION):
        outcome = f"installs `{package.version}`"
    elif package and trial.requests and trial.is_conclusive:
        # Building a URL with no request is fine: the download will say that it is missing.
        outcome = "asks the upstream, and accepts it all the same"
    else:
        return
    yield subject.lab.finding(
        "unknown-version", trial, f"given a version that does not exist, it {outcome}", trial.error_place
    )
