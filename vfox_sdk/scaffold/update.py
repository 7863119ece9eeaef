"""`update`: bring later templates into a generated plugin.

It renders the templates that made the plugin and the later ones, and merges the difference into the plugin. Only the
changes that git could undo are made.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import yaml

from ..model.errors import InputError, VfoxSdkError, os_cause
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..plugin.settings import read_settings
from ..snapshot.folder import RECORDING
from ..system.folders import temporary_folder
from ..system.outputs import check_writable, replacing
from .delivery import file_names
from .git import git, mark_unmerged, restorable_files
from .merging import Files, Merge, SavedText, merge_trees
from .rendering import ANSWERS_FILE, find_origin, read_answers, render, write_answers
from .revisions import TemplateRepository
from .survey import has_own_types, survey_plugin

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
    ignored one, is never changed or removed.
    """
    directory = Path(plugin_directory(path))
    answers = _stored_answers(directory)
    _check_committed(directory)
    # Faulty settings are named here, before new ones are added to them.
    read_settings(str(directory))
    with temporary_folder() as scratch:
        old, new, owners = _render_both(directory, answers, data or {}, sdk_source, Path(scratch))
    present = _read_files(directory, old.keys() | new.keys())
    merge = merge_trees(old, new, present, owners)
    changes = _undoable_changes(directory, merge, present)
    _carry_over(directory, changes)
    conflicts = [name for name in merge.conflicts if name in changes]
    for name in conflicts:
        mark_unmerged(directory, name, old.get(name), SavedText(present[name]).plain, new.get(name))
    changed = [name for name, content in changes.items() if content is not None]
    return Update(conflicts, changed, [name for name in changes if name not in changed], merge.kept)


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


def _render_both(
    directory: Path, stored: dict[str, Any], data: Mapping[str, str], sdk_source: str | None, scratch: Path
) -> tuple[Files, Files, set[str]]:
    """What the plugin's own templates wrote, what the later ones write, and the files that are the owner's alone."""
    origin = find_origin(sdk_source)
    repository = TemplateRepository(str(stored["_src_path"]).removeprefix("git+"), scratch)
    old_commit, new_commit = repository.commit(str(stored["_commit"])), repository.commit(origin.revision or "HEAD")
    if repository.is_older(new_commit, old_commit):
        raise InputError(f"the plugin has newer templates than this SDK's; install the revision {old_commit} or later")

    old_answers = {key: value for key, value in stored.items() if not key.startswith("_")}
    old_folder, new_folder = scratch / "old" / directory.name, scratch / "new" / directory.name
    render(repository.templates(old_commit), old_folder, old_answers)
    old = _read_tree(old_folder)

    new_answers = {**old_answers, **_observed_answers(directory, old_answers, old), **_changed_answers(stored, data)}
    if origin.requirement:
        new_answers["sdk_source"] = origin.requirement
    templates = repository.templates(new_commit)
    render(templates, new_folder, new_answers)
    to_store = read_answers(new_folder) | {"_src_path": stored["_src_path"], "_commit": new_commit}
    write_answers(new_folder, to_store)
    new = _read_tree(new_folder)

    # The answers are ours however they were saved, and are written only if one has changed.
    del old[ANSWERS_FILE]
    if to_store == stored:
        del new[ANSWERS_FILE]
    else:
        old[ANSWERS_FILE] = SavedText((directory / ANSWERS_FILE).read_bytes()).plain
    owners = yaml.safe_load((templates / "copier.yml").read_bytes())["_skip_if_exists"]
    return old, new, {name.removeprefix("/") for name in owners}


def _observed_answers(directory: Path, answers: Mapping[str, Any], generated: Files) -> dict[str, object]:
    """What the plugin says of itself today, which its workflow must follow."""
    is_adopted, platforms = answers.get("template") == "existing", read_settings(str(directory)).platforms
    observed: dict[str, object] = {}
    if is_adopted:
        observed |= survey_plugin(str(directory)).answers
        observed["has_own_types"] = has_own_types(directory, apart_from=generated)
    # A generated plugin that has platforms among its answers is taken to have seen its real upstream.
    if platforms and (is_adopted or (directory / RECORDING).exists()):
        observed["platforms"] = [str(platform) for platform in platforms]
    return observed


def _changed_answers(stored: Mapping[str, Any], data: Mapping[str, str]) -> dict[str, object]:
    """The answers that `--data` gives. One that is a list is written with commas."""
    known = [key for key in stored if not key.startswith("_")]
    if unknown := sorted(data.keys() - known):
        raise InputError(f"the plugin has no answer {unknown[0]!r}; it has {', '.join(known)}")
    return {key: text.split(",") if isinstance(stored[key], list) else text for key, text in data.items()}


def _read_tree(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in file_names(folder)}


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


def _undoable_changes(directory: Path, merge: Merge, present: Files) -> dict[str, bytes | None]:
    """The changes that git could undo. The other files are noted as kept."""
    changes = {name: content for name, content in merge.contents.items() if content != present.get(name)}
    restorable = restorable_files(directory, [name for name in changes if name in present])
    for name in changes.keys() - restorable:
        if os.path.lexists(directory / name) or _has_link(directory, name):
            merge.kept[name] = "git could not restore it"
            del changes[name]
    return changes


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
