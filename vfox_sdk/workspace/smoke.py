"""Take one version through its whole life."""

import os
import shlex
from collections.abc import Callable, Sequence
from itertools import islice

from ..model.errors import PluginError
from ..model.results import Sdk
from ..model.text import printable
from .workspace import Workspace

_SHOWN_ENTRIES = 40


def smoke_test(
    workspace: Workspace,
    version: str = "latest",
    command: Sequence[str] = (),
    *,
    keep: bool = False,
    show: Callable[[str, str], object] = lambda *_: None,
) -> None:
    """List, install, use, check the `PATH`, run `command`, and uninstall unless `keep`. `show` gets what it printed."""
    if version != "latest":
        with workspace.step("Available", workspace.plugin.metadata.name):
            workspace.plugin.available()
    sdk = workspace.install(version)
    workspace.use(sdk.version)
    for entry in (variable.value for variable in workspace.variables if variable.key == "PATH"):
        with workspace.step("check PATH", entry):
            if not all(map(os.path.isdir, entry.split(os.pathsep))):
                raise PluginError(f"no such folder\n{_describe_install(sdk)}")
    if command:
        with workspace.step("run", shlex.join(command)):
            output = workspace.run(command)
        show(output.stdout, output.stderr)
    if not keep:
        workspace.uninstall(sdk.version)


def _describe_install(sdk: Sdk) -> str:
    tree: list[str] = []
    programs: dict[str, list[str]] = {}
    for folder, subfolders, names in os.walk(sdk.path):
        subfolders.sort()
        place = os.path.relpath(folder, sdk.path).replace(os.sep, "/")
        depth = 0 if folder == sdk.path else place.count("/") + 1
        if 0 < depth <= 2:
            tree.append(f"{'  ' * depth}{os.path.basename(folder)}/")
        if depth <= 1:
            tree += (f"{'  ' * (depth + 1)}{name}" for name in sorted(names)[:8])
        if found := sorted(name for name in names if _is_executable(os.path.join(folder, name))):
            programs["<path>" if depth == 0 else f"<path>/{place}"] = found
    lines = ["The version unpacked as:", *(tree[:_SHOWN_ENTRIES] or ["  (nothing)"])]
    lines += ["  ..."] * (len(tree) > _SHOWN_ENTRIES)
    lines.append("Executables are in:" if programs else "It has no executable file.")
    lines += (f"  {place}: {', '.join(names[:6])}" for place, names in islice(programs.items(), 10))
    return printable("\n".join(lines))


def _is_executable(path: str) -> bool:
    return path.lower().endswith((".exe", ".bat", ".cmd")) if os.name == "nt" else os.access(path, os.X_OK)
