"""`vfox-sdk plugin snapshot`."""

from typing import Any

import click

from .options import directory_argument, host_option, mise_options, run_commands_option, timeout_option, versions_option
from .output import say


@click.command(short_help="Write tests from what a plugin does today.")
@directory_argument
@host_option(multiple=True)
@click.option("--replay", metavar="FILE", help="Answer requests from a recording, never from the network.")
@click.option("--fetch-missing", is_flag=True, help="Replay the snapshot's recording, and fetch only what it lacks.")
@run_commands_option
@click.option(
    "--tool",
    "tools",
    multiple=True,
    metavar="NAME",
    help="A tool to ask a backend plugin for.  [default: as vfox-sdk.toml says]",
)
@mise_options
@click.option("--env", multiple=True, metavar="NAME", help="Pass on this environment variable, such as GITHUB_TOKEN.")
@versions_option
@timeout_option("2m", "the plugin's calls, not counting the wait for the upstream")
def snapshot(directory: str, **options: Any) -> None:
    """Write test cases from what the plugin in DIRECTORY does today, and show what changed."""
    from vfox_sdk import snapshot_plugin

    say(str(snapshot_plugin(directory, **options)))
