"""Whether the plugin loads, and whether any call made so far went wrong by itself."""

from collections.abc import Iterator

from ...model.errors import DeadlineError, ResultError
from ..report import Finding
from ..subject import Subject


def find(subject: Subject) -> Iterator[Finding]:
    lab, loading = subject.lab, subject.loading
    reproduction = "vfox-sdk plugin run . EnvKeys --offline"
    for asked in loading.requests[:1]:
        message = f"`{asked.request.url}` is requested while the plugin loads"
        yield Finding("request-while-loading", message, None, *asked.place or (None, None), reproduction=reproduction)
    if loading.error:
        if not loading.upstream_problem:
            rule = "os-exit" if loading.exited else "load-error"
            yield Finding(rule, loading.problem, None, *loading.error_place or (None, None), reproduction=reproduction)
        return

    listings = [] if lab.time_left <= 0 else list(subject.listings.values())
    if (
        not subject.offline
        and listings
        and not subject.listing
        and listings[0].is_conclusive
        and not listings[0].crashed
    ):
        if not listings[0].exited:
            problem = (
                f"it fails on every platform: {listings[0].problem}" if listings[0].error else "it lists no version"
            )
            yield lab.finding("hook-error", listings[0], problem, listings[0].error_place)
    for trial in lab.trials:
        if trial.exited:
            yield lab.finding("os-exit", trial, "it calls os.exit", trial.error_place)
        elif isinstance(trial.error, DeadlineError | ResultError) or (
            # The matrix judges PreInstall, and PostInstall had no real files to work on.
            trial.crashed and trial.is_conclusive and trial.hook not in ("PreInstall", "PostInstall", "Fingerprint")
        ):
            yield lab.finding("hook-error", trial, trial.problem, trial.error_place)
