"""`vfox-sdk plugin smoke`."""

import sys

import click

from .options import recording_options, timeout_option, transport


@click.command()
@click.argument("directory")
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--version", default="latest", show_default=True, help="The version to install.")
@click.option("--keep", is_flag=True, help="Leave the version installed, and the workspace in place.")
@recording_options
@timeout_option("30m", "each step")
def smoke(
    directory: str,
    command: tuple[str, ...],
    version: str,
    keep: bool,
    record: str | None,
    replay: str | None,
    timeout: float,
) -> None:
    """Install a version in a temporary workspace, use it, run COMMAND and uninstall it. Commands are real."""
    from vfox_sdk import create_workspace, shell, smoke_test

    from .watchdog import start_watchdog

    start_watchdog()
    with transport(record, replay) as http:
        workspace = create_workspace(directory, http=http, commands=shell, timeout=timeout)
        workspace.on_step = lambda step, subject: print(f"==> {step}: {subject}", flush=True)
        try:
            smoke_test(workspace, version, command, keep=keep, show=_show)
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
