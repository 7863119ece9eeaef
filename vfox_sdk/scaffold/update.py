"""`update`: bring later templates into a generated plugin.

It renders the templates that made the plugin and the later ones, and merges the difference into the plugin. Only the
changes that git could undo are made.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from ..model.errors import InputError, VfoxSdkError, os_cause
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..plugin.settings import read_settings
from ..snapshot.folder import FOLDER, RECORDING, read_snapshot
from ..snapshot.taking import snapshot_plugin
from ..system.disk.folders import temporary_folder
from ..system.disk.outputs import check_writable, replacing
from .git import git, mark_unmerged, restorable_files
from .merging import CODE_FOLDERS, Files, Merge, SavedText, merge_trees
from .rendering import ANSWERS_FILE, read_answers
from .revisions import render_both

# The owner's Lua in these may load a file of the templates.
_LUA_FOLDERS = ("hooks", "lib", "tests")


class Update(tuple[str, ...]):
    """What an update did, by file. As a tuple it is the `conflicts`, so it is empty if nothing is left to resolve."""

    changed: tuple[str, ...]
    removed: tuple[str, ...]
    # Why each of these was left as it was, though the templates have changed or dropped it.
    kept: Mapping[str, str]

    def __new__(
        cls,
        conflicts: Iterable[str] = (),
        changed: Iterable[str] = (),
        removed: Iterable[str] = (),
        kept: Mapping[str, str] | None = None,
    ) -> Self:
        update = super().__new__(cls, conflicts)
        update.changed, update.removed, update.kept = tuple(changed), tuple(removed), dict(kept or {})
        return update

    @property
    def conflicts(self) -> tuple[str, ...]:
        """The changed files that have conflict markers."""
        return tuple(self)


def update_plugin(
    path: StrPath = ".", *, data: Mapping[str, str] | None = None, sdk_source: str | None = None
) -> Update:
    """Bring in the templates of this SDK's revision, or of `sdk_source`'s. `data` changes stored answers.

    Each edit of the owner's is kept, or stands in conflict markers. A file that git could not restore, such as an
    ignored one, is never changed or removed. If the plugin's code changes, its snapshot is taken again, offline.
    """
    directory = Path(plugin_directory(path))
    answers = _stored_answers(directory)
    _check_committed(directory)
    # Faulty settings are named here, before new ones are added to them.
    read_settings(str(directory))
    with temporary_folder() as scratch:
        old, new, owners = render_both(directory, answers, data or {}, sdk_source, Path(scratch))
    present = _read_files(directory, old.keys() | new.keys())
    merge = merge_trees(old, new, present, owners, _unrestorable(directory, old.keys() | new.keys(), present))
    changes = {name: content for name, content in merge.contents.items() if content != present.get(name)}
    _carry_over(directory, changes)
    for name in merge.conflicts:
        mark_unmerged(directory, name, old.get(name), SavedText(present[name]).plain, new.get(name))
    if (directory / RECORDING).exists() and any(name.startswith(CODE_FOLDERS) for name in changes):
        changes |= _take_snapshot_again(directory, merge)
    changed = [name for name, content in changes.items() if content is not None]
    return Update(merge.conflicts, changed, [name for name in changes if name not in changed], merge.kept)


def _stored_answers(directory: Path) -> dict[str, Any]:
    answers = read_answers(directory)
    for key, meaning in (("_src_path", "the SDK's git URL"), ("_commit", "the SDK's revision that made this plugin")):
        if not answers.get(key):
            raise InputError(f"{directory / ANSWERS_FILE} has no {key}; set it to {meaning}, commit, and try again")
    return answers


def _check_committed(directory: Path) -> None:
    try:
        changes = git(directory, "status", "--porcelain", "--untracked-files=normal", "--", ".")
    except VfoxSdkError as error:
        advice = "run `git init`, commit, and try again" if "not a git repository" in str(error) else error
        raise InputError(f"`update` works only in a git repository, so that it can be undone: {advice}") from None
    if changes:
        raise InputError(f"{directory} is dirty: commit or stash your changes, and try again")
    if not restorable_files(directory, [ANSWERS_FILE]):
        raise InputError(f"git does not have {directory / ANSWERS_FILE} as it is; commit it, and try again")


def _read_files(directory: Path, generated: set[str]) -> dict[str, bytes]:
    """The plugin's copies of the generated files, and its other Lua. What lies behind a link is not the plugin's."""
    lua = (path for folder in _LUA_FOLDERS for path in (directory / folder).rglob("*.lua"))
    names = sorted(generated | {path.relative_to(directory).as_posix() for path in lua})
    try:
        return {
            name: (directory / name).read_bytes()
            for name in names
            if (directory / name).is_file() and not _has_link(directory, name)
        }
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {os_cause(error)}") from None


def _has_link(directory: Path, name: str) -> bool:
    return Path(os.path.realpath(directory / name)) != directory.resolve() / name


def _unrestorable(directory: Path, names: set[str], present: Files) -> set[str]:
    """Those of the named places at which git could not undo a change."""
    restorable = restorable_files(directory, [name for name in names if name in present])
    return {name for name in names - restorable if os.path.lexists(directory / name) or _has_link(directory, name)}


def _carry_over(directory: Path, contents: Mapping[str, bytes | None]) -> None:
    """Write each file, or remove it where its content is None."""
    for name in contents:
        check_writable(directory / name)
    # The answers come last, so that an update that was cut short can be run again.
    for name in sorted(contents, key=ANSWERS_FILE.__eq__):
        file, content = directory / name, contents[name]
        if content is None:
            file.unlink()
            with suppress(OSError):
                file.parent.rmdir()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file) as stream:
                stream.write(content)


def _take_snapshot_again(directory: Path, merge: Merge) -> dict[str, bytes | None]:
    """Let the snapshot's diff show what the new code does differently. Gives its changes, or notes why it stays."""
    before = read_snapshot(str(directory))
    try:
        if merge.conflicts:
            raise InputError("there are conflicts")
        if restorable_files(directory, list(before)) != before.keys():
            raise InputError("git could not restore it")
        snapshot_plugin(directory, replay=directory / RECORDING)
    except VfoxSdkError as error:
        merge.kept[FOLDER] = f"{str(error).splitlines()[0]}; take it again with `vfox-sdk plugin snapshot`"
    after = read_snapshot(str(directory))
    return {
        name: after.get(name) for name in sorted(before.keys() | after.keys()) if before.get(name) != after.get(name)
    }
