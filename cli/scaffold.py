"""`vfox-sdk new`, `init` and `update`."""

import os
from typing import TYPE_CHECKING, Any

import click

from .output import say

if TYPE_CHECKING:
    from vfox_sdk import Scaffold

_sdk_source = click.option(
    "--sdk-source",
    metavar="SOURCE",
    help="Where CI and updates get the SDK, as git+URL@REVISION.  [default: where this copy came from]",
)


def _answers(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{bad[0]!r} is not KEY=VALUE")
    return dict(pair.split("=", 1) for pair in pairs)


def _show_next_steps(scaffold: "Scaffold", directory: str, *steps: str) -> None:
    from vfox_sdk.system.commands import quote_command

    if not scaffold.sdk_source:
        say(
            "\nThe workflow needs a git URL to install vfox-sdk from, and this copy has none that CI can reach. "
            "Set the repository variable VFOX_SDK_SOURCE to git+https://HOST/OWNER/vfox-sdk@REVISION, or CI will fail."
        )
    enter = [] if os.path.samefile(directory, os.curdir) else [quote_command(["cd", directory])]
    click.echo("\n  ".join(["\nNext steps:", *enter, "vfox-sdk plugin test", *steps]))


def _lacks_tools(directory: str) -> bool:
    """Whether it is a backend plugin that names no tool, without which its hooks can't be called."""
    from vfox_sdk.hosts import find_kind
    from vfox_sdk.plugin.settings import read_settings

    return find_kind(directory) == "backend" and not read_settings(directory).tools


@click.command(short_help="Generate a working plugin, with tests and CI.")
@click.argument("directory")
@click.option("--from", "upstream", metavar="OWNER/REPO", help="Fit the plugin to this GitHub repository's releases.")
@click.option(
    "--template",
    metavar="KIND",
    help="github-releases (the default), json-index, html-index, mise-backend or mise-env.",
)
@click.option(
    "--data", multiple=True, callback=_answers, metavar="KEY=VALUE", help="Answer a question, or override a guess."
)
@click.option("--defaults", is_flag=True, help="Take the default for each answer that is not given.")
@_sdk_source
def new(directory: str, **options: Any) -> None:
    """Generate a working plugin, with tests and CI, in DIRECTORY."""
    from vfox_sdk import create_plugin

    scaffold = create_plugin(directory, **options)
    say("\n".join([f"Created the plugin {scaffold.name} in {directory}", "", *scaffold.notes]).rstrip())
    steps = []
    if "tests/fixtures/recording.json" in scaffold.written:
        steps += ["# Fit lib/config.lua to your upstream, and then:", "vfox-sdk plugin snapshot"]
    if "lib/config.lua" in scaffold.written:
        steps += ["vfox-sdk plugin smoke"]
    _show_next_steps(scaffold, directory, *steps, 'git init && git add . && git commit -m "Start the plugin"')


@click.command(short_help="Add tests, CI and editor types to an existing plugin.")
@click.argument("directory", default=".")
@click.option("--defaults", is_flag=True, help="Ask nothing, and take no snapshot.")
@_sdk_source
def init(directory: str, defaults: bool, sdk_source: str | None) -> None:
    """Add tests, CI and editor types to the plugin in DIRECTORY. It overwrites nothing, and offers a snapshot."""
    from vfox_sdk import init_plugin
    from vfox_sdk.scaffold.terminal import has_terminal

    scaffold = init_plugin(directory, sdk_source=sdk_source)
    types = [name for name in scaffold.written if name.startswith("types/")]
    for name in scaffold.written:
        if name not in types:
            click.echo(f"added {name}")
    if types:
        click.echo("added types/, for the editor's completion")
    for name in scaffold.skipped:
        click.echo(f"kept  {name}")
    for note in scaffold.notes:
        say(f"\n{note}")
    steps = ["vfox-sdk plugin snapshot", "vfox-sdk plugin check"]
    if _lacks_tools(directory):
        steps.insert(0, "# In vfox-sdk.toml, set `tools` to a tool that it installs, and then:")
    elif not defaults and has_terminal() and click.confirm("\nRun the hooks against the upstream now, to write tests?"):
        from vfox_sdk.snapshot import snapshot_plugin
        from vfox_sdk.snapshot.printing import report_text

        say(report_text(snapshot_plugin(directory)))
        del steps[0]
    _show_next_steps(scaffold, directory, *steps)


@click.command(short_help="Bring newer templates into a plugin, and keep your edits.")
@click.argument("directory", default=".")
@click.option("--defaults", is_flag=True, help="Has no effect, since an update asks nothing.")
@_sdk_source
def update(directory: str, defaults: bool, sdk_source: str | None) -> None:
    """Bring template changes into a generated plugin, and keep your edits. Commit your work first."""
    from vfox_sdk.scaffold.update import apply_update

    done = apply_update(directory, sdk_source=sdk_source)
    for name in done.changed:
        click.echo(f"wrote   {name}")
    for name in done.removed:
        click.echo(f"removed {name}")
    for name in done.kept:
        click.echo(f"kept    {name}, which git could not restore")
    if done.conflicts:
        raise click.ClickException(f"updated, with conflict markers to resolve in {', '.join(done.conflicts)}")
    if done.changed or done.removed:
        click.echo("Updated. Review the changes with `git status` and `git diff`.")
    else:
        click.echo("Nothing changed." if done.kept else "Already up to date.")
