"""Take one version through its whole life."""

from collections.abc import Callable, Iterator, Sequence

from attrs import frozen

from ..model.errors import InputError
from ..model.platform import native_platform
from ..model.results import Sdk
from ..model.text import StrPath, printable
from ..plugin.plugin import Options
from ..system.programs.commands import quote_command
from .layout_check import check_layout, check_project_folders, finds_another_program
from .workspace import Workspace


@frozen
class SmokeReport:
    """A smoke test that passed. `sdk` is None for an env plugin.

    `notes` are lines that are fit to show: the names of what an env plugin sets, and what was not tried.
    """

    sdk: Sdk | None
    notes: tuple[str, ...]


def smoke_test(
    workspace: Workspace,
    version: str = "latest",
    command: Sequence[str] | None = None,
    *,
    tool: str | None = None,
    options: Options = None,
    project: StrPath | None = None,
    keep: bool = False,
    show: Callable[[str, str], object] = lambda *_: None,
) -> SmokeReport:
    """List, install, use, check the `PATH`, run `command`, and uninstall unless `keep`. `show` gets what it printed.

    `command` defaults to that of `vfox-sdk.toml`. An env plugin is only used, with `options`, before the command runs.
    Hooks and the command work in a copy of `project`, which defaults to the workspace's.
    """
    notes = []
    if command is None:
        command = workspace.settings.command
        if command and (reason := _why_command_does_not_fit(workspace, tool)):
            notes.append(f"`{quote_command(command)}` was not run, since {reason}.")
            command = ()
    elif command and workspace.platform != native_platform() and not workspace.is_replay:
        raise InputError(f"a program for {workspace.platform} can't be run here, so leave out the command")
    if project is not None:
        workspace.open_project(project)
    sdk = None
    if workspace.kind == "env":
        workspace.use(tool=tool, options=options)
        check_project_folders(workspace)
        notes += _about_variables(workspace)
    else:
        if not workspace.lists_versions_for(version):
            workspace.list_versions(tool, options=options)
        sdk = workspace.install(version, tool, options=options)
        workspace.use(sdk.version, tool)
        if not check_layout(workspace, sdk):
            notes.append("The version puts no folder on the PATH, so no program was looked for.")
    if command:
        with workspace.step("run", quote_command(command)):
            if sdk and finds_another_program(workspace, sdk, tool, command[0]):
                notes.append(f"`{command[0]}` is a program of this machine, and not of the version.")
            output = workspace.run(command, workspace.project)
        show(output.stdout, output.stderr)
        if workspace.has_skipped_program:
            notes.append(f"`{quote_command(command)}` was not run: that output is from the recording.")
    if sdk and not keep:
        workspace.uninstall(sdk.version, tool)
    notes += _about_skipped_commands(workspace)
    return SmokeReport(sdk, tuple(printable(workspace.redact(note)) for note in notes))


def _why_command_does_not_fit(workspace: Workspace, tool: str | None) -> str | None:
    """The settings have one command, which is for their first tool, and can run only on this platform."""
    if workspace.platform != native_platform():
        return f"the package is for {workspace.platform}"
    tools = workspace.settings.tools
    return f"it is for {tools[0]}; give one after --" if tool and tools and tool != tools[0] else None


def _about_variables(workspace: Workspace) -> Iterator[str]:
    # An env plugin often hands out secrets, under any name. A user who wants the values runs `env`.
    for variable in workspace.variables:
        yield f"adds to PATH: {variable.value}" if variable.key == "PATH" else f"sets {variable.key}"


def _about_skipped_commands(workspace: Workspace) -> Iterator[str]:
    if skipped := workspace.skipped_commands:
        yield f"These commands are for {workspace.platform}. They were not run, so their effects were not checked:"
        yield from (f"  {command.line}" for command in skipped)
