"""The `vfox-sdk` command. Each subcommand imports the library when it runs, so that `--help` stays quick."""

# ruff: noqa: E402

import gc

# Our data has few cycles. With the default thresholds, looking for them adds a seventh to a run that walks a large HTML
# page. The imports below gain too, which is why this comes first.
gc.set_threshold(200_000)

import click

from .check import check
from .exits import run_to_exit
from .run import run
from .scaffold import init, new, update
from .smoke import smoke
from .snapshot import snapshot
from .test import test


class _Root(click.Group):
    """Points someone who leaves out `plugin` to the command that they meant."""

    def resolve_command(
        self, context: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in plugin.commands and not context.resilient_parsing:
            context.fail(f"No such command {args[0]!r}. Did you mean `vfox-sdk plugin {args[0]}`?")
        return super().resolve_command(context, args)


@click.group(
    cls=_Root,
    commands=[new, init, update],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="vfox-sdk")
def root() -> None:
    """Make, test and check plugins for vfox and mise."""


@root.group(commands=[test, run, smoke, check, snapshot])
def plugin() -> None:
    """Work on a plugin: test, check, snapshot, run or smoke."""


def main() -> None:
    """Run the command line, and exit."""
    run_to_exit(root)
