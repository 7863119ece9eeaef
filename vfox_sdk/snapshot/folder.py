"""The files of a snapshot: which are ours, and how all of them are replaced or none."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..model.errors import InputError, os_cause
from ..model.source_folders import RECORDING_FILE
from ..model.text import to_text
from ..system.disk.outputs import replacing
from .cases import CASES_FILE, MARK
from .diffs import unified_diff
from .results import Change

FOLDER = posixpath.dirname(CASES_FILE)
RECORDING = RECORDING_FILE
SIDE_FILES = f"{RECORDING}.files"
ATTRIBUTES = f"{FOLDER}/.gitattributes"

# A snapshot used to be this Lua test, with more Lua beside its recording.
_LUA_TEST = "tests/snapshot_test.lua"
# Each of these has the mark at its start, and then the recording is ours too. A copy under another name is the user's.
_MARKED_FILE = re.compile(rf"{CASES_FILE}|{ATTRIBUTES}|{_LUA_TEST}|{FOLDER}/(bodies|list-\d+|support/\w+)\.lua")
_SIDE_FILE = re.compile(rf"{re.escape(SIDE_FILES)}/[0-9a-f]{{64}}")

# The content of each file, by its name relative to the plugin.
Contents = Mapping[str, bytes]


def read_snapshot(directory: str) -> Contents:
    """The files that an earlier snapshot wrote."""
    try:
        paths = {path.relative_to(directory).as_posix(): path for path in _candidates(Path(directory))}
        own = [name for name, path in paths.items() if _MARKED_FILE.fullmatch(name) and _has_mark(path)]
        if own:
            own += [name for name in paths if name == RECORDING or _SIDE_FILE.fullmatch(name)]
        return {name: paths[name].read_bytes() for name in sorted(own)}
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {os_cause(error)}") from None


def _candidates(plugin: Path) -> Iterator[Path]:
    folders = (plugin / name for name in (FOLDER, f"{FOLDER}/support", SIDE_FILES))
    paths = [plugin / _LUA_TEST, *(path for folder in folders if folder.is_dir() for path in folder.iterdir())]
    return (path for path in paths if path.is_file() and not path.is_symlink())


def _has_mark(path: Path) -> bool:
    with path.open("rb") as file:
        # An editor may have saved it as UTF-16.
        start = file.read(400).replace(b"\0", b"")
    # An empty file has nothing to lose.
    return MARK.encode() in start or not start


def refuse_others_files(directory: str, names: list[str], own: Contents) -> None:
    """Raise if writing any of these files would replace one that no snapshot wrote."""
    for name in names:
        path = Path(directory, name)
        if name not in own and os.path.lexists(path):
            raise InputError(f"will not replace {path}, which `plugin snapshot` did not write; rename or delete it")
        for parent in Path(name).parents:
            if os.path.lexists(folder := Path(directory, parent)) and not folder.is_dir():
                raise InputError(f"cannot write {path}: {folder} is not a directory")


def find_changes(old: Contents, new: Contents) -> list[Change]:
    """How the files differ. Line endings, which a checkout may have changed, are no difference."""
    changes = []
    for name in sorted({*old, *new}, key=lambda name: (name != CASES_FILE, name)):
        if name not in new:
            changes.append(Change(name, "removed"))
        elif name not in old:
            changes.append(Change(name, "created"))
        elif (before := _as_written(name, old[name])) != _as_written(name, new[name]):
            diff = unified_diff(name, to_text(before), to_text(new[name])) if name == CASES_FILE else ""
            changes.append(Change(name, "changed", diff))
    return changes


def _as_written(name: str, content: bytes) -> bytes:
    return content if _SIDE_FILE.fullmatch(name) else content.replace(b"\r\n", b"\n")


def write_files(directory: str | Path, contents: Mapping[str, bytes | None]) -> None:
    """Write each file, or with None remove it, along with the folders that this leaves empty."""
    for name, content in contents.items():
        path = Path(directory, name)
        if content is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(content)
            continue
        path.unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                Path(directory, parent).rmdir()


def apply_changes(directory: str, changes: list[Change], old: Contents, new: Contents) -> None:
    """Make the changes. If one fails, or the run is interrupted, those before it are undone."""
    begun = []
    try:
        for change in changes:
            begun.append(change.path)
            write_files(directory, {change.path: new.get(change.path)})
    except BaseException as error:
        for name in reversed(begun):
            with suppress(OSError):
                write_files(directory, {name: old.get(name)})
        if isinstance(error, OSError):
            raise InputError(f"cannot write {os.path.join(directory, begun[-1])}: {os_cause(error)}") from None
        raise
