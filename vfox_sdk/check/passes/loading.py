"""Whether the plugin loads, and whether any call made so far went wrong by itself."""

from collections.abc import Iterator

from ...model.errors import DeadlineError, ResultError
from ..lab import Place
from ..report import Finding
from ..subject import Subject


def find(subject: Subject) -> Iterator[Finding]:
    lab, loading = subject.lab, subject.loading

    def while_loading(rule: str, message: str, place: Place | None) -> Finding:
        file, line = place or (None, None)
        return Finding(rule, message, None, file, line, reproduction="vfox-sdk plugin run . EnvKeys --offline")

    for asked in loading.requests[:1]:
        yield while_loading("request-while-loading", f"`{asked.request.url}` is requested while it loads", asked.place)
    if loading.error:
        if not loading.upstream_problem:
            yield while_loading("os-exit" if loading.exited else "load-error", loading.problem, loading.error_place)
        return

    if lab.time_left > 0 and not subject.listing:
        first = next(iter(subject.listings.values()))
        if first.is_conclusive and not (first.crashed or first.exited):
            problem = f"it fails on every platform: {first.problem}" if first.error else "it lists no version"
            yield lab.finding("hook-error", first, problem, first.error_place)
    for trial in lab.trials:
        if trial.exited:
            yield lab.finding("os-exit", trial, "it calls os.exit", trial.error_place)
        elif isinstance(trial.error, DeadlineError | ResultError) or (
            # The matrix judges PreInstall, and PostInstall had no real files to work on.
            trial.crashed and trial.is_conclusive and trial.hook not in ("PreInstall", "PostInstall", "Fingerprint")
        ):
            yield lab.finding("hook-error", trial, trial.problem, trial.error_place)
