"""`vfox-sdk plugin smoke`."""

import os
import sys
from contextlib import chdir
from typing import TYPE_CHECKING, Any

import click

from .failures import explaining_failures
from .options import (
    directory_argument,
    host_option,
    platform_options,
    recording_options,
    timeout_option,
    tool_options,
    trace_option,
    transport,
)

if TYPE_CHECKING:
    from vfox_sdk import Workspace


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
@click.option("--project", metavar="DIR", help="The project's folder, for an env plugin.  [default: an empty one]")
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
    project: str | None,
    keep: bool,
    record: str | None,
    replay: str | None,
    **settings: Any,
) -> None:
    """Install a version in a temporary workspace, use it, run COMMAND and uninstall it.

    The plugin's commands are real. With the --os or --arch of another platform they are skipped, and only the layout
    of that platform's package is checked.
    """
    from vfox_sdk import create_workspace, shell, smoke_test

    directory, project = os.path.abspath(directory), project and os.path.abspath(project)
    record, replay = (file and os.path.abspath(file) for file in (record, replay))
    # As under mise, an env plugin finds the project's files by their relative names too.
    with explaining_failures(directory), transport(record, replay) as http, chdir(project or "."):
        workspace = create_workspace(directory, http=http, commands=shell, **settings)
        workspace.on_step = lambda step, subject: print(f"==> {step}: {subject}", flush=True)
        try:
            smoke_test(workspace, version, command, tool=tool, options=options, project=project, keep=keep, show=_show)
            _summarise(workspace)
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


def _summarise(workspace: "Workspace") -> None:
    from vfox_sdk.model.text import printable

    # An env plugin often hands out secrets, under any name. A user who wants the values runs `env`.
    for variable in workspace.variables if workspace.kind == "env" else ():
        print(printable(f"adds to PATH: {variable.value}" if variable.key == "PATH" else f"sets {variable.key}"))
    if skipped := workspace.skipped_commands:
        print(f"These commands are for {workspace.platform}. They were not run, so their effects were not checked:")
        for command in skipped:
            print("  " + printable(workspace.redact(command.line)))
