"""What a case expects of a call: the same on any machine, and with no credential in it."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

from ..model.credentials import MASK, is_credential
from ..model.errors import LuaError
from ..model.secret_options import secret_options
from ..model.secrets import Secrets, redact
from ..model.text import to_bytes, to_text
from ..observe.call import Call, CommandRun
from ..observe.record import Life
from ..plugin.converters import lua_converter
from ..system.placeholders import Placeholders
from .cases import Outcomes

_LONGEST_SHOWN = 200
_LONGEST_CONTENT = 2000
_PATH_IN_FOLDER = re.compile(r"\}\}[\\/][^\s\"']*")
_CRASH = re.compile(r"\.lua:\d+: attempt to (index|call|concatenate|compare|perform)")
# An error that is passed on has its place in it, and a line that only moves is no change.
_LINE_NUMBER = re.compile(r"\.lua:\d+")
# The host gives these to each command.
_HOSTS_VARIABLE = re.compile(r"PWD|MISE_TOOL_OPTS__.*")
_MISSING: Any = object()


def is_crash(call: Call) -> bool:
    """Whether it ended in a way that no author chose: a fault in Lua, a result that the host refuses, or no end."""
    if not isinstance(call.error, LuaError):
        return call.error is not None
    # A plugin may catch its own fault, and raise that.
    return call.error_kind in ("crash", "missing", "abort") or bool(_CRASH.search(call.problem))


def expected_calls(life: Life) -> tuple[Call, ...]:
    """The calls that a case is about. Where a life goes on past any error, its first calls only lead there."""
    if not life.trial.goes_on:
        return life.calls
    return life.calls[-1:] if life.trial.hook else life.calls[1:]


def outcomes_of(life: Life, directory: str) -> Outcomes:
    """By hook. A second call of one is left out unless it has another outcome."""
    outcomes: dict[str, dict[str, Any]] = {}
    for call in expected_calls(life):
        outcome = _portable(_outcome(call), _hiding(call, directory))
        if outcomes.setdefault(call.hook, outcome) != outcome:
            outcomes[f"{call.hook} again"] = outcome
    return outcomes


def _outcome(call: Call) -> dict[str, Any]:
    outcome = {
        "result": _without_blanks(lua_converter().unstructure(call.result)),
        "error": _LINE_NUMBER.sub(".lua", call.error_words or "(no words)") if call.error else "",
        "rejected": call.rejection.partition("\n")[0],
        # A made-up mirror answers any URL, so only this shows a wrong one.
        "requests": [each.request.url for each in call.exchanges] if call.mirror else [],
        "downloads": [each.request.url for each in call.exchanges if each.is_package],
        "commands": [_command(run, call) for run in call.commands],
        "files": {path: _content(content) for path, content in call.changed_files.items()},
    }
    if call.hook == "Available":
        outcome["result"] = [each["version"] if list(each) == ["version"] else each for each in outcome["result"] or ()]
    return {key: value for key, value in outcome.items() if value}


def _command(run: CommandRun, call: Call) -> Any:
    folder = run.command.cwd if run.command.cwd != os.path.join(call.root, "project") else None
    # A script may be gone by the end of the call.
    scripts = {path: each for path, each in run.files.items() if each != call.changed_files.get(path)}
    details = {
        "line": run.command.line,
        "in": folder,
        "env": {name: value for name, value in run.variables.items() if not _HOSTS_VARIABLE.fullmatch(name)},
        "input": to_text(run.command.stdin),
        "reads": {path: _content(each) for path, each in scripts.items() if isinstance(each, bytes)},
        "status": run.status,
    }
    details = {key: value for key, value in details.items() if value}
    return run.command.line if len(details) < 2 else details


def _content(content: bytes | str) -> Any:
    if isinstance(content, str):
        return content
    # The bytes of a made-up archive depend on the system that packs it.
    return "a binary file" if b"\0" in content else {"content": to_text(content)}


def _without_blanks(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_without_blanks(item) for item in value]
    if not isinstance(value, Mapping):
        return value
    # A variable that is set to nothing is not the same as none.
    return {key: _without_blanks(item) for key, item in value.items() if item or key in ("value", "satisfied")}


def _hiding(call: Call, directory: str) -> Callable[[str], str]:
    """The function that takes a call's folders out of a text, and the secret options that the settings gave it."""
    placeholders, secrets = _placeholders(call, directory), Secrets()
    secrets.learn_named(options := secret_options(call.context.get("options") or {}))

    def hide(text: str) -> str:
        text = secrets.mask(text) if options else text
        return placeholders.hide(text) if "/" in text or "\\" in text else text

    return hide


def _placeholders(call: Call, directory: str) -> Placeholders:
    context = call.context
    main: Mapping[str, str] = next(iter(context.get("sdkInfo", {}).values()), {})
    return Placeholders(
        {
            "root": call.root,
            "install": context.get("path") or context.get("install_path") or main.get("path", ""),
            "download": context.get("download_path", ""),
            "plugin": directory,
            "project": os.path.join(call.root, "project"),
            "home": os.path.join(call.root, "home"),
            "temp": os.path.join(os.path.dirname(call.root), "tmp"),
        }
    )


def _portable(value: Any, hide: Callable[[str], str], name: str = "") -> Any:
    """`name` is that of the variable or the header whose value this is, or the key of a table."""
    if isinstance(value, str):
        text = hide(value)
        # A folder is no credential, whatever its variable is called.
        if name and "{{" not in text and is_credential(name, text):
            return MASK
        # The same Lua gives a path another separator on a Windows machine.
        return redact(_PATH_IN_FOLDER.sub(lambda path: re.sub(r"\\+", "/", path[0]), text))
    if isinstance(value, list):
        return [_portable(item, hide) for item in value]
    if not isinstance(value, Mapping):
        return value
    names = {key: key for key in value} if name in ("headers", "env") else {"value": value.get("key", "")}
    portable = {
        _portable(key, hide): _portable(item, hide, names.get(key, "") if isinstance(item, str) else key)
        for key, item in value.items()
    }
    if isinstance(content := portable.get("content"), str) and len(content) > _LONGEST_CONTENT:
        return {"sha256": hashlib.sha256(to_bytes(content)).hexdigest()}
    return portable


def first_difference(expected: Outcomes, actual: Outcomes) -> str:
    """Such as `EnvKeys: result[1].value: expected "a", got "b"`. It is empty if there is none."""
    for hook in {**expected, **actual}:
        if hook not in actual or hook not in expected:
            return f"{hook}: it is {'no longer' if hook in expected else 'now'} called"
        # An error explains all else.
        keys = sorted({**expected[hook], **actual[hook]}, key=lambda key: key != "error")
        for key in keys:
            for difference in _differences(key, expected[hook].get(key, _MISSING), actual[hook].get(key, _MISSING)):
                return f"{hook}: {difference}"
    return ""


def _differences(path: str, expected: Any, actual: Any) -> Iterator[str]:
    if expected == actual:
        return
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in {**expected, **actual}:
            yield from _differences(f"{path}.{key}", expected.get(key, _MISSING), actual.get(key, _MISSING))
    elif isinstance(expected, list) and isinstance(actual, list):
        for number, (one, other) in enumerate(zip_longest(expected, actual, fillvalue=_MISSING), 1):
            yield from _differences(f"{path}[{number}]", one, other)
    else:
        yield f"{path}: expected {_shown(expected)}, got {_shown(actual)}"


def _shown(value: Any) -> str:
    text = "nothing" if value is _MISSING else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + " ..."
