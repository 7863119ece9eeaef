"""A trial as a case gives it: plain data, with no host and no platform. Keys with nothing to say are left out."""

from collections.abc import Mapping
from typing import Any

from ..model.platform import Platform
from ..model.text import to_bytes, to_text
from ..observe.trial import Fault, Guess, LegacyFile, Mirror, Trial
from ..system.web.http import Response

# The key in a case for each field of a trial that is plain data already.
_PLAIN_FIELDS = {
    "tool": "tool",
    "version": "version",
    "hook": "until",
    "is_real": "real",
    "goes_on": "goes_on",
    "failing_command": "failing_command",
}
# The fields that only describe a trial, or that come back in another form.
_OTHERWISE_GIVEN = ("stage", "label", "is_extra", "fault", "guesses")


def given_of(trial: Trial) -> dict[str, Any]:
    """The input and the conditions of a trial."""
    given = {key: getattr(trial, field) for field, key in _PLAIN_FIELDS.items()}
    given["installed"] = list(trial.installed_versions)
    given["made_up"] = {hook: _guess_data(guess) for hook, guess in trial.guesses.items() if guess != Guess()}
    if trial.legacy_file:
        given["file"] = {"name": trial.legacy_file.name, "content": to_text(trial.legacy_file.content)}
    if trial.mirror:
        given["mirror"] = {**trial.mirror._asdict(), "originals": dict(trial.mirror.originals)}
    if fault := trial.fault:
        given["outage"] = {"url": fault.url} if fault.url else {}
        if isinstance(fault.answer, str):
            given["outage"]["error"] = fault.answer
        else:
            given["outage"] |= {"status": fault.answer.status_code, "body": to_text(fault.answer.read())}
    return {key: value for key, value in given.items() if value}


def can_be_given(trial: Trial) -> bool:
    """Whether a case can say all that matters about a trial. It has no key for variables, which may be secrets."""
    again = trial_of(given_of(trial), trial.host_name, trial.platform).as_fields()
    return all(again[field] == value for field, value in trial.as_fields().items() if field not in _OTHERWISE_GIVEN)


def _guess_data(guess: Guess) -> dict[str, Any]:
    return {key: value for key, value in guess._asdict().items() if value != Guess._field_defaults[key]}


def trial_of(given: Mapping[str, Any], host_name: str, platform: Platform) -> Trial:
    """The reverse of `given_of`."""
    fields = {field: given[key] for field, key in _PLAIN_FIELDS.items() if key in given}
    if any(type(value) is not Trial.__annotations__[field] for field, value in fields.items()):
        raise TypeError(fields)
    fields["installed_versions"] = tuple(map(str, given.get("installed", ())))
    fields["guesses"] = {hook: Guess(**guess) for hook, guess in given.get("made_up", {}).items()}
    if file := given.get("file"):
        fields["legacy_file"] = LegacyFile(file["name"], to_bytes(file["content"]))
    if mirror := given.get("mirror"):
        fields["mirror"] = Mirror(mirror["variable"], mirror["url"], tuple(mirror["originals"].items()))
    if outage := given.get("outage"):
        answer = outage.get("error") or Response(outage["status"], outage["body"])
        fields["fault"] = Fault("an outage", answer, outage.get("url"))
    # As an extra, a hook that no longer ends costs only its own case.
    return Trial(host_name=host_name, stage="install", platform=platform, is_extra=True, **fields)
