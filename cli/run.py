"""`vfox-sdk plugin run`."""

import os
import sys
from contextlib import ExitStack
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


def _hook_names(host: str | None) -> list[str]:
    """The hooks of one host, or of all."""
    from vfox_sdk.hosts import HOST_NAMES, find_host

    return list(dict.fromkeys(name for each in ([host] if host else HOST_NAMES) for name in find_host(each).hooks))


def _complete(context: click.Context, _: click.Parameter, typed: str) -> "list[CompletionItem]":
    """Hook names, of the host if one was given. Where none fits the first argument, it is a folder."""
    from click.shell_completion import CompletionItem

    names = _hook_names(context.params.get("host"))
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
    from vfox_sdk.plugin.hook_json import format_result, parse_context, read_context_file
    from vfox_sdk.plugin.made_up_context import made_up_context
    from vfox_sdk.system.folders import temporary_folder

    directory, hook = _directory_and_hook(arguments)
    if text is not None and input_file is not None:
        raise click.UsageError("--input and --input-file can't be used together")
    given = parse_context(text or "") if input_file is None else read_context_file(input_file)
    with explaining_failures(directory), ExitStack() as stack:
        http = stack.enter_context(transport(record, replay, offline))
        # The plugin is closed first, since Windows removes no file that a hook has left open.
        scratch = "" if version is None else stack.enter_context(temporary_folder())
        plugin = stack.enter_context(load_plugin(directory, http=http, commands=shell, **settings))
        context = made_up_context(plugin, hook, scratch, version=version, tool=tool, options=options) | given
        _note_empty_fields(context)
        result = plugin.call(hook, context)
        activity = plugin.activity
    print(format_result(result, indent=False) if compact else f"{hook}:\n{format_result(result, indent=True)}")
    if activity and result in ([], {"versions": []}):
        _explain_no_result("the list is empty", activity)
    elif activity and result is None and hook == "PreInstall":
        _explain_no_result("the hook gave no package", activity)


def _directory_and_hook(arguments: tuple[str, ...]) -> tuple[str, str]:
    first = arguments[0]
    starts_with_hook = len(arguments) == 1 or (not os.path.isdir(first) and first in _hook_names(None))
    directory, hook, *extra = (".", *arguments) if starts_with_hook else arguments
    if extra:
        raise click.UsageError(f"Got an unexpected argument ({extra[0]}); a version goes after --version")
    return directory, hook


def _note_empty_fields(context: dict[str, Any]) -> None:
    """A backend's real commands would run with these, and an empty folder's `/bin` is the system's."""
    for field, option in (("tool", "--tool"), ("install_path", "--version")):
        if context.get(field) == "":
            print(f"note: ctx.{field} is empty; pass {option}", file=sys.stderr, flush=True)


def _explain_no_result(note: str, activity: list[str]) -> None:
    """No result is most often a failure that the plugin has kept to itself."""
    from vfox_sdk.plugin.explanation import explanation_lines

    print(f"note: {note}", *explanation_lines(activity, None), sep="\n", file=sys.stderr)
