"""Which of the observed calls become cases, and what each case gives the hook."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model.limits import MIB
from ..model.text import to_text
from .observe import Call, HostRecord
from .observe.trial import INSTALL_HOOKS
from .problems import find_outage, is_crash

_OUTAGES = ("a refused connection", "HTTP 403", "HTTP 404", "HTTP 500", "an HTML error page")
# Each call reads its answers anew. Past this much in all, the test would be too slow, and the less needed calls go.
_MOST_BYTES_READ = 48 * MIB
_CHEAP_CALL_BYTES = MIB // 16
_STAGES_BY_NEED = ("listing", "lifecycle", "faults", "variants", "install", "inputs", "mirrors")


class Chosen(NamedTuple):
    """An observed call, in the terms of the test."""

    call: Call
    name: str
    # The case's `given`, which `support/contexts.lua` and its neighbours read.
    given: dict[str, Any]
    # What its commands print and how they end, in order.
    replies: list[dict[str, Any]]


class LeftOut(NamedTuple):
    """A call that has no case, and why."""

    call: Call
    reason: str


def choose_calls(record: HostRecord) -> Iterator[Chosen | LeftOut]:
    """The calls to make in the test, and those that would deserve a case and can't have one."""
    candidates = [call for call in record.calls if _is_worth_a_case(call, record)]
    affordable = set(_within_budget(candidates))
    for call in candidates:
        if call.unrecorded:
            yield LeftOut(call, "the recording has no answer to its request")
        elif outage := find_outage(call):
            yield LeftOut(call, f"the upstream did not answer it: {outage.problem}")
        elif call not in affordable:
            yield LeftOut(call, "the answers are so large that the test would be slow")
        else:
            yield Chosen(call, case_name(call), _given(call), _replies(call))


def _is_worth_a_case(call: Call, record: HostRecord) -> bool:
    if not call.hook or call.label == "control" or is_crash(call):
        return False
    if call.fault:
        return call.fault.name in _OUTAGES
    if call.mirror:
        return any(url.startswith(call.mirror[1].rstrip("/")) for url in call.urls)
    if call.legacy_file and call.label != "plain":
        # One file is enough to show how the ways of saving it are read.
        assert record.metadata
        return record.metadata.legacy_filenames[0].endswith(call.legacy_file.name)
    return call.label != "installed" or call.version == call.installed_versions[0]


def _within_budget(calls: list[Call]) -> Iterator[Call]:
    """The calls that fit, the most needed first. Those for the newest version and the common platforms always do."""
    newest = next((call.version for call in calls if call.stage == "install"), None)

    def is_essential(call: Call) -> bool:
        return not call.is_extra and (call.stage != "install" or call.version == newest)

    total = 0
    for call in sorted(calls, key=lambda call: (not is_essential(call), _STAGES_BY_NEED.index(call.stage))):
        size = bytes_read(call)
        if is_essential(call) or size < _CHEAP_CALL_BYTES or total + size <= _MOST_BYTES_READ:
            total += size
            yield call


def bytes_read(call: Call) -> int:
    """The size of the answers that a call got, which tells best how long it takes."""
    return sum(len(each.response.read()) for each in call.exchanges if each.response)


def _version(call: Call) -> str:
    """What the hook is given: the version as it was typed, or else as it was installed."""
    if call.hook in ("MiseEnv", "MisePath", "Detect", "BackendListTools", "BackendSearchTools"):
        return ""
    is_typed = call.hook in (*INSTALL_HOOKS, "PreUse")
    return call.package.version if call.package and not is_typed else call.version


def case_name(call: Call) -> str:
    """The hook, its input and the conditions. It does not name the host or the platform."""
    name = " ".join(filter(None, (call.hook, call.tool, _version(call))))
    if call.legacy_file:
        form = "" if call.label == "plain" else f" with {call.label}"
        name = f"{call.hook} {call.legacy_file.name}{form}"
    conditions = []
    if call.label == "nothing":
        conditions.append("nothing is installed")
    if call.fault:
        conditions.append(f"{_request_name(call)} meets {call.fault.name}")
    if call.mirror:
        conditions.append(f"{call.mirror[0]} {'ends with a slash' if call.mirror[1].endswith('/') else 'is set'}")
    if call.command_mode != "silent":
        conditions.append("commands fail" if call.command_mode == "failing" else "commands print")
    if call.assume_files_exist:
        conditions.append("files exist")
    return f"{name} when {' and '.join(conditions)}" if conditions else name


def _request_name(call: Call) -> str:
    assert call.fault and call.baseline
    urls = list(dict.fromkeys(each.request.url for each in call.baseline.exchanges if not each.follows_redirect))
    if call.fault.url not in urls:
        return "every request"
    return f"request {urls.index(call.fault.url) + 1}" if len(urls) > 1 else "its request"


def _given(call: Call) -> dict[str, Any]:
    given: dict[str, Any] = {"tool": call.tool, "version": _version(call)}
    if call.hook in ("PreUse", "ParseLegacyFile"):
        given["installed"] = list(call.installed_versions)
    elif call.package and given["version"]:
        given["note"] = call.package.note
        additions = ({"name": each.name, "version": each.version, "note": each.note} for each in call.package.addition)
        given["additions"] = list(map(_without_blanks, additions))
    if call.fault:
        answer = call.fault.answer
        failure = (
            {"error": answer}
            if isinstance(answer, str)
            else {"status": answer.status_code, "body": to_text(answer.read())}
        )
        given["outage"] = _without_blanks({"url": call.fault.url, **failure})
    if call.mirror:
        given |= {"env": dict([call.mirror]), "mirrored": _mirrored_urls(call)}
    given = _without_blanks(
        given | {"files_exist": call.assume_files_exist, "after_pre_install": call.after_pre_install}
    )
    if call.legacy_file:
        given |= {"file": call.legacy_file.name, "content": to_text(call.legacy_file.content)}
    return given


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _mirrored_urls(call: Call) -> dict[str, str]:
    """The recorded URL whose answer the mirror gives, for each URL that the call asked the mirror for."""
    assert call.baseline
    recorded = {id(each.response): each.request.url for each in call.baseline.exchanges if not each.is_stand_in}
    pairs = ((each.request.url, recorded.get(id(each.response))) for each in call.exchanges)
    return {asked: original for asked, original in pairs if original and asked != original}


def _replies(call: Call) -> list[dict[str, Any]]:
    replies = []
    for run in call.commands:
        is_read = run.command.kind in ("popen", "exec")
        output = to_text(run.stdout).replace(call.root, "<sandbox>").replace("<sandbox>\\", "<sandbox>/")
        reply = {"prints": output.replace("<sandbox>/tmp", "<tmp>") if is_read else "", "status": run.status}
        replies.append(_without_blanks(reply))
    return replies
