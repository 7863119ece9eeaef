"""Check that the `PATH` entries of a version exist and hold a program, and say what is there if they don't."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ..model.errors import PluginError, UnmatchedError
from ..model.platform import Platform
from ..model.results import Sdk
from ..model.text import printable
from ..system.disk.files import with_native_separators
from .executables import why_no_program
from .programs import find_program
from .workspace import Workspace

_SHOWN_ENTRIES = 40
_SHOWN_FILES = 8


def check_project_folders(workspace: Workspace) -> None:
    """Raise a `StepError` unless each `PATH` entry of an env plugin is a folder."""
    for entry in _path_entries(workspace):
        with workspace.step("check PATH", entry):
            if not _is_folder(workspace, os.path.join(workspace.project, entry)):
                raise PluginError("no such folder. If a user's project has it, set `project` to a folder that does")


def check_layout(workspace: Workspace, sdk: Sdk) -> bool:
    """Raise a `StepError` unless each `PATH` entry of the version in use is a folder, and one holds a program.

    Say whether there was any entry to check.
    """
    entries = list(_path_entries(workspace))
    # mise puts `bin` on the PATH unasked. A version needs none, unless that leaves its programs out of reach.
    if unasked := [entry for entry in workspace.default_paths if not _is_folder(workspace, entry)]:
        sets_more = len(workspace.variables) > len(unasked)
        if sets_more or not _folders_with_programs(sdk.path, workspace.platform):
            entries = [entry for entry in entries if os.path.normpath(entry) not in map(os.path.normpath, unasked)]
    # What a skipped chmod would have done is known well enough.
    has_chmod = any("chmod" in command.line for command in workspace.skipped_commands)
    for number, entry in enumerate(entries, start=1):
        with workspace.step("check PATH", entry):
            if not _is_folder(workspace, entry):
                raise _failure("no such folder", workspace, sdk)
            if number < len(entries):
                continue
            reasons = _why_none_runs(entries, workspace, has_chmod)
            if reasons is not None:
                problem = [f"no PATH entry holds a program for {workspace.platform}", *reasons[:_SHOWN_FILES]]
                raise _failure("\n  ".join(problem), workspace, sdk)
    return bool(entries)


def finds_another_program(workspace: Workspace, sdk: Sdk, tool: str | None, name: str) -> bool:
    """Whether a command's first word is no program on the version's part of the `PATH`, as `sh` is not.

    If it is the tool's name, or that of a program elsewhere in the version, it would pass for the version's: an error.
    """
    if os.path.dirname(name):
        return False
    path = os.pathsep.join(_path_entries(workspace))
    with suppress(FileNotFoundError):
        find_program(name, {"PATH": path}, str(workspace.project), workspace.files)
        return False
    names = {name.lower() + ending for ending in ("", ".exe", ".cmd", ".bat")}
    namesakes = (
        os.path.join(folder, file) for _, folder, files in _walk(sdk.path) for file in files if file.lower() in names
    )
    is_meant = any(os.path.isfile(file) and why_no_program(file, workspace.platform) is None for file in namesakes)
    if is_meant or name.lower() in (sdk.name.lower(), (tool or next(iter(workspace.settings.tools), "")).lower()):
        raise _failure(f"no executable {name} on the PATH that the version gives", workspace, sdk)
    return True


def _is_folder(workspace: Workspace, path: str) -> bool:
    return os.path.isdir(workspace.files.for_reading(path))


def _path_entries(workspace: Workspace) -> Iterator[str]:
    is_windows = workspace.platform.os == "windows"
    # The colon of a drive is no separator.
    separator = ";" if is_windows else r"(?<!^[A-Za-z])(?<!:[A-Za-z]):"
    for variable in workspace.variables:
        if variable.key == "PATH":
            for entry in filter(None, re.split(separator, variable.value)):
                yield with_native_separators(entry) if is_windows else entry


def _why_none_runs(entries: list[str], workspace: Workspace, assume_executable: bool) -> list[str] | None:
    """What is wrong with each file in these folders, or None if one is a program."""
    files, reasons = workspace.files, []
    paths = (os.path.join(entry, name) for entry in entries for name in files.list_folder(entry))
    for path in map(files.for_reading, paths):
        if os.path.isfile(path) and not os.path.basename(path).startswith("."):
            # A recording that lacks the file's start still has its mode.
            with suppress(UnmatchedError):
                files.note_read(path, 1)
            reason = why_no_program(path, workspace.platform, assume_executable=assume_executable)
            if reason is None:
                return None
            reasons.append(f"{os.path.basename(path)} {reason}")
    return reasons


def _failure(problem: str, workspace: Workspace, sdk: Sdk) -> PluginError:
    found = _folders_with_programs(sdk.path, workspace.platform)
    programs = ["Executables are in:", *found] if found else ["It has no executable file."]
    return PluginError(printable("\n".join([problem, *_describe_tree(sdk.path), *programs])))


def _walk(root: str) -> Iterator[tuple[list[str], str, list[str]]]:
    """Each folder's names from the root, its path, and its files, in order."""
    for folder, subfolders, names in os.walk(root):
        subfolders.sort()
        yield [] if folder == root else os.path.relpath(folder, root).split(os.sep), folder, sorted(names)


def _describe_tree(root: str) -> list[str]:
    """The first two levels of an install."""
    tree = []
    for place, _, names in _walk(root):
        if 0 < len(place) <= 2:
            tree.append(f"{'  ' * len(place)}{place[-1]}/")
        if len(place) <= 1:
            tree += (f"{'  ' * (len(place) + 1)}{name}" for name in names[:_SHOWN_FILES])
    if len(tree) > _SHOWN_ENTRIES:
        tree[_SHOWN_ENTRIES:] = ["  ..."]
    return ["The version unpacked as:", *(tree or ["  (nothing)"])]


def _folders_with_programs(root: str, platform: Platform) -> list[str]:
    """A line for each of the first folders that hold any."""

    def lines() -> Iterator[str]:
        for place, folder, names in _walk(root):
            paths = (path for name in names if os.path.isfile(path := os.path.join(folder, name)))
            programs = [os.path.basename(path) for path in paths if why_no_program(path, platform) is None]
            if programs:
                yield f"  {'/'.join(['<path>', *place])}: {', '.join(programs[:6])}"

    return list(islice(lines(), 10))
