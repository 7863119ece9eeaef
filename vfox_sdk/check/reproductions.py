"""A command, or a Lua test, that shows what a call did. Either is run in the plugin's folder."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..model.text import lua_string, to_text
from ..observe import SPACED_FOLDER, Call, Fault
from ..system.programs.commands import quote_command


def reproduction(call: Call, host_options: Sequence[str], upstream_options: Sequence[str]) -> str | None:
    """`upstream_options` are those that chose the check's upstream, such as `--replay FILE`."""
    if call.reversed_order or call.guess.files_exist or call.legacy_file or call.failing_command or call.is_real:
        # Neither a command nor a short test can set these conditions up.
        return None
    if call.fault or call.mirror or call.commands or call.variables:
        # `plugin run` would really run the commands.
        return _lua_test(call, host_options, upstream_options)
    arguments = ["vfox-sdk", "plugin", "run", ".", call.hook or _first_hook(call)]
    arguments += ["--os", call.platform.os, "--arch", call.platform.arch, *host_options]
    if call.tool:
        arguments += ["--tool", call.tool]
    if call.hook == "PreUse" or len(call.context.get("sdkInfo", ())) > 1:
        arguments += ["--input", json.dumps(_context(call))]
    elif call.version:
        arguments += ["--version", call.version]
    return quote_command([*arguments, *upstream_options])


def _first_hook(call: Call) -> str:
    """Any hook will do to show how the plugin loads."""
    return next(iter(call.host.hooks))


def _context(call: Call) -> Any:
    """The call's context, with its folders under the current one."""

    def moved(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: moved(item) for key, item in value.items() if item not in ("", None, (), [], {})}
        return value.replace(call.root, SPACED_FOLDER) if isinstance(value, str) else value

    return moved(call.context)


def _lua_test(call: Call, host_options: Sequence[str], upstream_options: Sequence[str]) -> str:
    handler = _handler(call)
    needs_upstream = bool(call.exchanges) and not handler and "--offline" not in upstream_options
    upstream = (upstream_options or ["--online"]) if needs_upstream else []
    command = quote_command(["vfox-sdk", "plugin", "test", ".", "--file", "repro.lua", *host_options, *upstream])
    lines = [f"-- {command}", *_printed_commands(call)]
    if call.fault and not handler:
        lines += _failing_url(call.fault)

    variables = dict([call.mirror[:2]] if call.mirror else call.variables) | (
        {"HOME": SPACED_FOLDER} if call.commands else {}
    )
    lines += [
        'local plugin = require("vfox.test").load({',
        f'    os = "{call.platform.os}", arch = "{call.platform.arch}",',
    ]
    if variables:
        lines.append(f"    env = {_lua_value(variables)},")
    if handler:
        lines.append(f"    http = {handler},")
    return "\n".join([*lines, "})", *_hook_call(call)])


def _handler(call: Call) -> str | None:
    """The function that answers every request, if one answer will do for all."""
    if call.mirror:
        return "function(request) error(request.url) end"
    if call.fault and call.fault.url in (None, *(each.request.url for each in call.exchanges[:1])):
        return f"function() return {_answer(call.fault)} end"
    return None


def _hook_call(call: Call) -> list[str]:
    if not call.hook:
        return []
    expression = f"plugin:{call.hook}({_lua_value(_context(call))})"
    if call.error or not (call.fault or call.mirror):
        return [expression]
    words = "the hook should have raised an error, and gave " if call.fault else "the hook gave "
    return [f'local result = require("json").encode({expression} or {{}})', f'error("{words}" .. result)']


def _printed_commands(call: Call) -> list[str]:
    """Lua that prints each command in place of running it, and gives it the result that it had."""
    lines = []
    for kind, run in {run.command.kind: run for run in reversed(call.commands)}.items():
        output = lua_string(run.stdout)
        result = {
            "popen": f"{{ read = function() return {output} end, close = print }}",
            "exec": f'error("exit status: {run.status}")' if run.status else output,
        }.get(kind, str(run.status))
        owner = {"execute": "os", "popen": "io"}.get(kind, 'require("cmd")')
        lines.append(f"{owner}.{kind} = function(line) print(line) return {result} end")
    return lines


def _failing_url(fault: Fault) -> list[str]:
    return [
        'local http = require("http")',
        'for _, name in ipairs({ "get", "head", "try_get", "try_head" }) do',
        "    local ask = http[name]",
        "    http[name] = ask and function(request)",
        f"        if request.url == {lua_string(fault.url or '')} then return {_answer(fault)} end",
        "        return ask(request)",
        "    end",
        "end",
    ]


def _answer(fault: Fault) -> str:
    if isinstance(fault.answer, str):
        return f"nil, {lua_string(fault.answer)}"
    body = _lua_value(to_text(fault.answer.read()))
    return f"{{ status_code = {fault.answer.status_code}, headers = {{}}, body = {body} }}"


def _lua_value(value: Any) -> str:
    if isinstance(value, str):
        reads_better_in_single_quotes = '"' in value and re.fullmatch(r"[ -&(-\[\]-~]*", value)
        return f"'{value}'" if reads_better_in_single_quotes else lua_string(value)
    if isinstance(value, Mapping):
        items = [f"{_lua_key(key)} = {_lua_value(item)}" for key, item in value.items()]
    else:
        items = list(map(_lua_value, value))
    return f"{{ {', '.join(items)} }}" if items else "{}"


def _lua_key(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else f"[{lua_string(key)}]"
