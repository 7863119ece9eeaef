"""Fail each request in turn, in each way that upstreams fail."""

from collections.abc import Iterator

from ...model.text import lua_string
from ...system.http import Response
from ..lab import Asked, Trial
from ..report import Finding
from ..subject import Subject
from .matrix import checksum_problem

_ERROR_PAGE = (
    "<!DOCTYPE html>\n<html><head><title>Error</title></head>\n<body><h1>Something went wrong</h1></body>\n</html>\n"
)
_HTML = {"Content-Type": "text/html"}
_MOST_REQUESTS = 6

Fault = Response | str


def _faults(real: Response) -> dict[str, Fault]:
    faults: dict[str, Fault] = {
        "a refused connection": "connection refused",
        "HTTP 403": Response(403, '{"message": "API rate limit exceeded"}'),
        "HTTP 404": Response(404, "Not Found"),
        "HTTP 500": Response(500, _ERROR_PAGE, _HTML),
    }
    if body := real.read():
        faults |= {"an empty body": Response(200), "an HTML error page": Response(200, _ERROR_PAGE, _HTML)}
    if body.lstrip()[:1] in (b"[", b"{"):
        faults["cut-off JSON"] = Response(200, body[: min(len(body) // 2, 60)])
    return faults


def find(subject: Subject) -> Iterator[Finding]:
    assert subject.listing
    # One call for each way through the code: platforms and versions that ask from the same places are alike.
    calls = [trial for trial in subject.listings.values() if trial.result] + subject.installs
    ways = {(trial.hook, *dict.fromkeys(asked.place for asked in trial.requests)): trial for trial in reversed(calls)}
    for baseline in reversed(ways.values()):
        asked_for = {
            asked.request.url: asked for asked in baseline.requests if not asked.is_redirected and not asked.problem
        }
        requests = list(asked_for.values())
        for asked in requests if len(requests) <= _MOST_REQUESTS else [*requests[: _MOST_REQUESTS - 1], requests[-1]]:
            yield from _inject(subject, baseline, asked)


def _inject(subject: Subject, baseline: Trial, asked: Asked) -> Iterator[Finding]:
    outcomes: dict[tuple[str, object, str], list[tuple[str, Fault, Trial]]] = {}
    for name, fault in _faults(subject.lab.upstream.ask(asked.request)).items():
        trial = subject.again(baseline, fault=(asked.request.url, fault))
        if verdict := _judge(baseline, trial):
            rule, what = verdict
            outcomes.setdefault((rule, trial.error_place, "" if trial.crashed else what), []).append(
                (name, fault, trial)
            )
    for (rule, _, what), cases in outcomes.items():
        _, fault, trial = cases[0]
        causes = ", ".join(name for name, _, _ in cases)
        message = f"{what or 'it crashes'} (on {causes} from {asked.request.url})" + (
            f": {trial.problem}" if not what else ""
        )
        test = _lua_test(trial, asked, fault, rule, is_first=asked is baseline.requests[0])
        yield subject.lab.finding(rule, trial, message, trial.error_place or asked.place, reproduction=test)


def _judge(baseline: Trial, trial: Trial) -> tuple[str, str] | None:
    if trial.error:
        # A crash after a command that was not run may be our doing.
        return ("crash-on-fault", "") if trial.crashed and len(trial.commands) <= len(baseline.commands) else None
    if trial.hook == "PreInstall":
        is_bad = trial.result and checksum_problem(trial.result) and not checksum_problem(baseline.result)
        return ("bad-checksum", "a failed answer becomes the checksum") if is_bad else None
    if not trial.result:
        return "empty-on-fault", "it lists no version, and raises no error"
    known = {release.version for release in baseline.result}
    if any(release.version not in known and not any(map(str.isdigit, release.version)) for release in trial.result):
        return "empty-on-fault", "it lists parts of a failed answer as versions"
    return None


def _lua_test(trial: Trial, asked: Asked, fault: Fault, rule: str, *, is_first: bool) -> str:
    if isinstance(fault, str):
        answer = f"nil, {lua_string(fault)}"
    else:
        answer = f"{{ status_code = {fault.status_code}, headers = {{}}, body = {lua_string(fault.read())} }}"
    platform, function = f'os = "{trial.platform.os}", arch = "{trial.platform.arch}"', asked.request.method.lower()
    if is_first:
        setup = ["-- vfox-sdk plugin test . --file repro.lua"]
        platform += f", http = function() return {answer} end"
    else:
        setup = [
            "-- vfox-sdk plugin test . --file repro.lua --online",
            f'local http = require("http"); local {function} = http.{function}',
            f"http.{function} = function(request)",
            f"    if request.url == {lua_string(asked.request.url)} then return {answer} end",
            f"    return {function}(request)",
            "end",
        ]
    context = ", ".join(f"{key} = {lua_string(value)}" for key, value in trial.context.items())
    call = f"plugin:{trial.hook}({{ {context} }})".replace("{  }", "{}")
    ending = (
        [call]
        if rule == "crash-on-fault"
        else [f"printTable({call} or {{}})", 'error("the hook should have raised an error")']
    )
    return "\n".join([*setup, f'local plugin = require("vfox.test").load({{ {platform} }})', *ending])
