"""The `vfox-sdk` command. Each subcommand imports the library when it runs, so that `--help` stays quick."""

import click

from .check import check
from .exits import run_to_exit
from .run import run
from .scaffold import init, new, update
from .smoke import smoke
from .test import test


@click.group(
    commands=[new, init, update], context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="vfox-sdk")
def root() -> None:
    """Scaffold, test and check vfox plugins."""


@root.group(commands=[test, run, smoke, check])
def plugin() -> None:
    """Test, run and check a plugin."""


def main() -> None:
    run_to_exit(root)
