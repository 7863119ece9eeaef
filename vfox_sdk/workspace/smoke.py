"""Take one version through its whole life."""

from collections.abc import Callable, Sequence

from ..model.errors import InputError
from ..model.platform import native_platform
from ..model.text import StrPath
from ..plugin.plugin import Options
from ..system.commands import quote_command
from .layout_check import check_layout
from .workspace import Workspace


def smoke_test(
    workspace: Workspace,
    version: str = "latest",
    command: Sequence[str] = (),
    *,
    tool: str | None = None,
    options: Options = None,
    project: StrPath | None = None,
    keep: bool = False,
    show: Callable[[str, str], object] = lambda *_: None,
) -> None:
    """List, install, use, check the `PATH`, run `command`, and uninstall unless `keep`. `show` gets what it printed.

    An env plugin is only used, with `options` in `project`, before the command runs.
    """
    if command and workspace.platform != native_platform():
        raise InputError(f"a program for {workspace.platform} can't be run here, so leave out the command")
    sdk = None
    if workspace.kind == "env":
        workspace.use(tool=tool, options=options, project=project)
    else:
        if workspace.kind == "tool" and not workspace.lists_versions_for(version):
            workspace.list_versions(tool, options=options)
        sdk = workspace.install(version, tool, options=options)
        workspace.use(sdk.version, tool, options=options, project=project)
        check_layout(workspace, sdk)
    if command:
        with workspace.step("run", quote_command(command)):
            output = workspace.run(command)
        show(output.stdout, output.stderr)
    if sdk and not keep:
        workspace.uninstall(sdk.version, tool)
