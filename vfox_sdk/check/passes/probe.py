"""Ask whether the download URLs answer."""

import time
from collections.abc import Iterator

from ...hosts.vfox.http_client import fetch
from ...model.errors import TransportError
from ...system.system import System
from ..report import Finding
from ..subject import Subject

_SECONDS_BETWEEN_REQUESTS = 0.2


def find(subject: Subject) -> Iterator[Finding]:
    system, problems = System(http=subject.lab.upstream.ask), dict[str, tuple[str, str] | None]()
    for trial in subject.installs:
        for package in (each for each in (trial.result, *trial.result.addition) if each.url.startswith("http")):
            if package.url not in problems:
                if problems:
                    time.sleep(_SECONDS_BETWEEN_REQUESTS)
                    subject.lab.upstream.waited += _SECONDS_BETWEEN_REQUESTS
                problems[package.url] = _problem(system, package.url, dict(package.headers))
            if problem := problems[package.url]:
                subject.grid.get(trial.context["version"], {})[str(trial.platform)] = "fault"
                yield subject.lab.finding("dead-url", trial, f"`{package.url}` {problem[0]}", severity=problem[1])


def _problem(system: System, url: str, headers: dict[str, str]) -> tuple[str, str] | None:
    try:
        status = fetch(system, "HEAD", url, headers)[1].status_code
    except TransportError as error:
        return f"does not answer ({error})", "warning"
    # Many servers refuse HEAD itself, or limit its rate.
    if status < 400 or status in (403, 405, 429, 501):
        return None
    return f"answers HTTP {status}", "error" if status < 500 else "warning"
