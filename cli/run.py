"""`vfox-sdk plugin run`."""

from typing import Any

import click

from .options import host_option, recording_options, timeout_option, transport


@click.command()
@click.argument("directory")
@click.argument("hook")
@click.option("--input", "text", metavar="JSON", help="The hook's context.  [default: {}]")
@click.option("--input-file", metavar="FILE", help="Read the context from a file.")
@click.option("--os", help="The system to pose as: linux, darwin or windows.")
@click.option("--arch", help="The architecture to pose as: amd64, arm64, 386 or arm.")
@click.option("--offline", is_flag=True, help="Refuse every request.")
@click.option("--json", "compact", is_flag=True, help="Print only the result, on one line.")
@host_option()
@recording_options
@timeout_option("60s", "the hook")
def run(
    directory: str,
    hook: str,
    text: str | None,
    input_file: str | None,
    offline: bool,
    compact: bool,
    record: str | None,
    replay: str | None,
    **options: Any,
) -> None:
    """Call one HOOK of the plugin in DIRECTORY, with the real network, environment and commands."""
    from vfox_sdk import load_plugin, shell
    from vfox_sdk.plugin.hook_json import format_result, parse_context, read_context_file

    if text is not None and input_file is not None:
        raise click.UsageError("--input and --input-file can't be used together")
    context = parse_context(text or "") if input_file is None else read_context_file(input_file)
    with (
        transport(record, replay, offline) as http,
        load_plugin(directory, http=http, commands=shell, **options) as plugin,
    ):
        result = plugin.call(hook, context)
    print(format_result(result, indent=False) if compact else f"{hook}:\n{format_result(result, indent=True)}")
