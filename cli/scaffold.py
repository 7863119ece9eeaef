"""`vfox-sdk new`, `init` and `update`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from .output import say
from .snapshot import snapshot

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


def _show_next_steps(scaffold: "Scaffold", taken: str = "") -> None:
    if not scaffold.sdk_source:
        say(
            "\nThe workflow needs a git URL to install vfox-sdk from, and this copy has none that CI can reach. "
            "Set the repository variable VFOX_SDK_SOURCE to git+https://HOST/OWNER/vfox-sdk@REVISION, or CI will fail."
        )
    click.echo("\n  ".join(["\nNext steps:", *(step for step in scaffold.next_steps if step != taken)]))


@click.command(short_help="Generate a working plugin, with tests and CI.")
@click.argument("directory")
@click.option(
    "--from",
    "upstream",
    metavar="REPOSITORY",
    help="Fit the plugin to its releases: OWNER/REPO on GitHub, or a URL on GitHub, GitLab, Codeberg or a Forgejo.",
)
@click.option("--download", metavar="URL", help="With --from: one of the tool's files, if the releases lack them.")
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
    _show_next_steps(scaffold)


@click.command(short_help="Add tests, CI and editor types to an existing plugin.")
@click.argument("directory", default=".")
@click.option("--defaults", is_flag=True, help="Ask nothing, and take no snapshot.")
@_sdk_source
def init(directory: str, defaults: bool, sdk_source: str | None) -> None:
    """Add tests, CI and editor types to the plugin in DIRECTORY. It overwrites nothing, and offers a snapshot."""
    from vfox_sdk import init_plugin

    scaffold = init_plugin(directory, sdk_source=sdk_source)
    for name in scaffold.written:
        click.echo(f"added {name}")
    for name in scaffold.skipped:
        click.echo(f"kept  {name}")
    for note in scaffold.notes:
        say(f"\n{note}")
    lacks_tools = any("`tools`" in step for step in scaffold.next_steps)
    may_ask = not defaults and not lacks_tools and sys.stdin.isatty() and sys.stdout.isatty()
    if may_ask and click.confirm("\nRun the hooks against the upstream now, to write tests?"):
        snapshot.main([directory], standalone_mode=False)
        _show_next_steps(scaffold, taken="vfox-sdk plugin snapshot")
    else:
        _show_next_steps(scaffold)


@click.command(short_help="Bring newer templates into a plugin, and keep your edits.")
@click.argument("directory", default=".")
@click.option("--data", multiple=True, callback=_answers, metavar="KEY=VALUE", help="Change a stored answer.")
@click.option("--defaults", is_flag=True, help="Has no effect, since an update asks nothing.")
@_sdk_source
def update(directory: str, data: dict[str, str], defaults: bool, sdk_source: str | None) -> None:
    """Bring template changes into a generated plugin, and keep your edits. Commit your work first."""
    from vfox_sdk import update_plugin

    done = update_plugin(directory, data=data, sdk_source=sdk_source)
    for name in done.changed:
        click.echo(f"wrote   {name}")
    for name in done.removed:
        click.echo(f"removed {name}")
    for name, reason in sorted(done.kept.items()):
        click.echo(f"kept    {name}, since {reason}")
    if done.conflicts:
        raise click.ClickException(f"updated, with conflict markers to resolve in {', '.join(done.conflicts)}")
    if done.changed or done.removed:
        click.echo("Updated. Review the changes with `git status` and `git diff`.")
    else:
        click.echo("Nothing changed." if done.kept else "Already up to date.")
