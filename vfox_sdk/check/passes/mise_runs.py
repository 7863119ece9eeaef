"""What running the hooks shows about mise."""

from collections.abc import Iterator

from ..lab import Trial
from ..report import Finding
from ..subject import Subject

# Each variant of `instruments.lua`, the module that it changes, and how.
_DIFFERENCES = {
    "mise_null": ("json", "a JSON null is a true value on mise"),
    "mise_headers": ("http", "header names are in lower case on mise"),
    "mise_html": (
        "html",
        "on mise `text` gives the first match's markup, `each` counts from 0, and `find` searches the first match",
    ),
    "mise_trim": ("vfox.strings", "`trim` strips a suffix on mise"),
}


def find(subject: Subject) -> Iterator[Finding]:
    assert subject.listing
    for trial in subject.installs:
        for message, severity in _package_problems(trial):
            yield subject.lab.finding("mise-package", trial, message, severity=severity)

    used = {module for file in subject.sources for module, _ in file.requires}
    for variant, (module, difference) in _DIFFERENCES.items():
        for baseline in [subject.listing, *subject.installs[:1]] if module in used else ():
            trial = subject.again(baseline, variant=variant)
            if _essence(trial) != _essence(baseline):
                outcome = f"it fails there ({trial.problem})" if trial.error else "its result changes"
                yield subject.lab.finding(
                    "mise-differs", trial, f"{difference}, so {outcome}", trial.error_place, reproduction=None
                )
                break


def _essence(trial: Trial) -> object:
    """The part of a result that mise uses."""
    if trial.hook == "Available":
        return [release.version for release in trial.result or ()]
    return trial.result and (trial.result.url.replace(trial.root, ""), trial.result.checksum)


def _package_problems(trial: Trial) -> Iterator[tuple[str, str]]:
    package = trial.result
    if package.sha1 or package.md5:
        yield "mise 2026.4 fails on a sha1 or an md5", "error"
    if not package.url.startswith("http"):
        if package.url or "url" in trial.blank_keys:
            yield "mise fails on an empty or a local url", "error"
    elif "sha256" in trial.blank_keys:
        yield "mise takes an empty sha256 for a checksum, which never matches", "error"
    for name in ("headers", "addition"):
        if getattr(package, name):
            yield f"mise ignores the {name}", "warning"
