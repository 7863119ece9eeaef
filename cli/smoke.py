"""`vfox-sdk plugin smoke`."""

import sys
from typing import Any

import click

from .failures import explaining_failures
from .options import (
    directory_argument,
    host_option,
    path_option,
    platform_options,
    recording_options,
    timeout_option,
    tool_options,
    trace_option,
    transport,
)


class _CommandAfterDashes(click.Command):
    """Gives all that follows `--` to `command`, so that the folder before it may be left out."""

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(context, args[:end])
        context.params["command"] = (*(context.params["command"] or ()), *args[end + 1 :])
        return rest


@click.command(cls=_CommandAfterDashes, short_help="Install a version in a temporary folder, and run it.")
@directory_argument
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--version", default="latest", show_default=True, metavar="VERSION", help="The version to install.")
@host_option()
@tool_options
@path_option("--project", "The project to work in a copy of.  [default: as vfox-sdk.toml says]", "DIR")
@click.option("--real-host", is_flag=True, help="Use the mise or vfox that is on the PATH, in a temporary home.")
@platform_options
@click.option("--keep", is_flag=True, help="Leave the version installed, and the workspace in place.")
@recording_options
@trace_option
@timeout_option("30m", "each step")
def smoke(
    directory: str,
    command: tuple[str, ...],
    version: str,
    tool: str | None,
    options: dict[str, Any],
    keep: bool,
    record: str | None,
    replay: str | None,
    **settings: Any,
) -> None:
    """Install a version in a temporary workspace, use it, run COMMAND and uninstall it.

    COMMAND defaults to the `command` of vfox-sdk.toml. The plugin's commands are real. With the --os or --arch of
    another platform they are skipped, and only the layout of that platform's package is checked.
    """
    from vfox_sdk import create_workspace, shell, smoke_test

    if settings["real_host"] and (record or replay):
        raise click.UsageError(f"--real-host can't be used with {'--record' if record else '--replay'}")
    with explaining_failures(directory), transport(record, replay) as http:
        workspace = create_workspace(directory, http=http, commands=shell, **settings)
        workspace.on_step = lambda step, subject: print(f"==> {step}: {subject}", flush=True)
        try:
            report = smoke_test(workspace, version, command or None, tool=tool, options=options, keep=keep, show=_show)
            for note in report.notes:
                print(note)
        except KeyboardInterrupt:
            keep = False
            raise
        finally:
            if keep:
                print(f"Kept the workspace: {workspace.root}")
            else:
                workspace.cleanup()
    print("PASS")


def _show(stdout: str, stderr: str) -> None:
    print(stdout, end="", flush=True)
    print(stderr, end="", file=sys.stderr, flush=True)
