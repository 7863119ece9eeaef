"""`vfox-sdk plugin run`."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from .failures import explaining_failures
from .options import (
    host_option,
    path_option,
    platform_options,
    recording_options,
    timeout_option,
    tool_options,
    trace_option,
    transport,
)

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Go, which vfox prints with, escapes these too, and puts U+FFFD for a byte that is not UTF-8.
_AS_GO = {ord(char): f"\\u{ord(char):04x}" for char in "<>&\u2028\u2029"} | dict.fromkeys(
    range(0xDC80, 0xDD00), "\\ufffd"
)


def _complete(context: click.Context, _: click.Parameter, typed: str) -> "list[CompletionItem]":
    """Hook names, of the host if one was given. Where none fits the first argument, it is a folder."""
    from click.shell_completion import CompletionItem

    from vfox_sdk import hook_names

    names = hook_names(context.params.get("host"))
    hooks = [CompletionItem(name) for name in names if name.lower().startswith(typed.lower())]
    return hooks if hooks or context.params.get("arguments") else [CompletionItem(typed, type="dir")]


@click.command(short_help="Call one hook, and print its result.")
@click.argument("arguments", nargs=-1, required=True, metavar="[DIRECTORY] HOOK", shell_complete=_complete)
@click.option("--version", metavar="VERSION", help="Make up the whole context for this version.")
@click.option("--input", "text", metavar="JSON", help="The hook's context, or fields to put over a made-up one.")
@path_option("--input-file", "Read that JSON from a file.")
@host_option()
@tool_options
@platform_options
@click.option("--offline", is_flag=True, help="Refuse every request.")
@click.option("--json", "compact", is_flag=True, help="Print only the result, on one line.")
@recording_options
@trace_option
@timeout_option("60s", "the hook")
def run(
    arguments: tuple[str, ...],
    version: str | None,
    text: str | None,
    input_file: str | None,
    tool: str | None,
    options: dict[str, Any],
    offline: bool,
    compact: bool,
    record: str | None,
    replay: str | None,
    **settings: Any,
) -> None:
    """Call one HOOK of the plugin in DIRECTORY, with the real network, environment and commands."""
    from vfox_sdk import load_plugin, shell

    directory, hook = _directory_and_hook(arguments)
    if text is not None and input_file is not None:
        raise click.UsageError("--input and --input-file can't be used together")
    given: str | bytes = text or ""
    if input_file is not None:
        with open(input_file, "rb") as file:
            given = file.read()
    with (
        explaining_failures(directory),
        transport(record, replay, offline) as http,
        load_plugin(directory, http=http, commands=shell, **settings) as plugin,
    ):
        context = plugin.make_context(hook, version=version, tool=tool, options=options, fields=given)
        _note_empty_fields(context)
        result = plugin.call(hook, context)
        activity = plugin.activity
    print(_as_json(result, indent=False) if compact else f"{hook}:\n{_as_json(result, indent=True)}")
    if activity and result in ([], {"versions": []}):
        _explain_no_result("the list is empty", activity)
    elif activity and result is None and hook == "PreInstall":
        _explain_no_result("the hook gave no package", activity)


def _directory_and_hook(arguments: tuple[str, ...]) -> tuple[str, str]:
    from vfox_sdk import hook_names

    first = arguments[0]
    starts_with_hook = len(arguments) == 1 or (not os.path.isdir(first) and first in hook_names())
    directory, hook, *extra = (".", *arguments) if starts_with_hook else arguments
    if extra:
        raise click.UsageError(f"Got an unexpected argument ({extra[0]}); a version goes after --version")
    return directory, hook


def _as_json(result: Any, *, indent: bool) -> str:
    import json

    separators = (",", ": " if indent else ":")
    return json.dumps(result, ensure_ascii=False, indent=2 if indent else None, separators=separators).translate(_AS_GO)


def _note_empty_fields(context: dict[str, Any]) -> None:
    """A backend's real commands would run with these, and an empty folder's `/bin` is the system's."""
    for field, option in (("tool", "--tool"), ("install_path", "--version")):
        if context.get(field) == "":
            print(f"note: ctx.{field} is empty; pass {option}", file=sys.stderr, flush=True)


def _explain_no_result(note: str, activity: list[str]) -> None:
    """No result is most often a failure that the plugin has kept to itself."""
    heading = "last requests and commands" if any(line.startswith("$ ") for line in activity) else "last requests"
    print(f"note: {note}\n  {heading}:", *activity, sep="\n    ", file=sys.stderr)
