"""`update`: bring later templates into a generated plugin.

copier removes and overwrites files whether or not git has them. So it works on a scratch copy of the plugin, and only
the changes that git could undo are carried over.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from ..model.errors import InputError, VfoxSdkError, os_cause
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..system.folders import temporary_folder
from ..system.outputs import check_writable, replacing
from .git import commit_everything, copier_finding_repositories, copy_conflict, git, git_records, restorable_files
from .rendering import ANSWERS_FILE, copier_errors, find_origin, read_answers
from .survey import survey_plugin

# The templates write into these folders and beside them. The others may be large, and are not copied.
_TEMPLATE_FOLDERS = (".github", "hooks", "lib", "tests", "types")


@frozen
class Update:
    """What an update did, by file."""

    changed: tuple[str, ...]
    removed: tuple[str, ...]
    # Changed, with conflict markers.
    conflicts: tuple[str, ...]
    # Left as they were, since git could not have restored them.
    kept: tuple[str, ...]


def update_plugin(path: StrPath = ".", *, sdk_source: str | None = None) -> tuple[str, ...]:
    """Bring in the templates of this SDK's revision, or of `sdk_source`'s. Gives the files that have conflicts.

    A file that git could not restore, such as an ignored one, is never changed or removed.
    """
    return apply_update(path, sdk_source=sdk_source).conflicts


def apply_update(path: StrPath, *, sdk_source: str | None = None) -> Update:
    """`update_plugin`, with an account of each file."""
    directory = Path(plugin_directory(path))
    _check_answers(directory)
    before = _read_files(directory)
    restorable = _restorable(directory, list(before))
    with temporary_folder() as scratch:
        copy = Path(scratch, directory.name)
        # git on Windows checks text out with CRLF, in which every line would differ from the template's.
        with_crlf = {name for name, content in before.items() if _has_crlf(content)}
        for name, content in before.items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes(_to_lf(content) if name in with_crlf else content)
        commit_everything(copy)
        _run_copier(copy, sdk_source)

        after = {name: _to_crlf(new) if name in with_crlf else new for name, new in _read_files(copy).items()}
        if _has_same_answers(directory, copy):
            after[ANSWERS_FILE] = before[ANSWERS_FILE]
        differing = sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
        allowed = [name for name in differing if name in restorable or _is_free(directory, name)]
        _carry_over(directory, {name: after.get(name) for name in allowed})
        conflicts = [name for name in git_records(copy, "diff", "--name-only", "--diff-filter=U") if name in allowed]
        for name in conflicts:
            copy_conflict(copy, directory, name)
    return Update(
        changed=tuple(name for name in allowed if name in after),
        removed=tuple(name for name in allowed if name not in after),
        conflicts=tuple(conflicts),
        kept=tuple(name for name in differing if name not in allowed),
    )


def _check_answers(directory: Path) -> None:
    answers = read_answers(directory)
    for key, meaning in (("_src_path", "the SDK's git URL"), ("_commit", "the SDK's revision that made this plugin")):
        if not answers.get(key):
            raise InputError(f"{directory / ANSWERS_FILE} has no {key}; set it to {meaning}, commit, and try again")


def _has_same_answers(directory: Path, updated: Path) -> bool:
    """copier writes the answers anew even at the same revision, with a shorter form of its hash."""
    old, new = read_answers(directory), read_answers(updated)
    old_revision, new_revision = str(old.pop("_commit")), str(new.pop("_commit"))
    is_shortened = re.fullmatch("[0-9a-f]{40,}", old_revision) and old_revision.startswith(new_revision)
    return old == new and (old_revision == new_revision or bool(is_shortened))


def _read_files(directory: Path) -> dict[str, bytes]:
    """The content of each file that a template may own. What lies behind a link is not the plugin's."""
    paths = list(directory.iterdir())
    for folder in _TEMPLATE_FOLDERS:
        paths += (directory / folder).rglob("*")
    relative = (path.relative_to(directory) for path in paths if path.is_file())
    # A library that was cloned into `lib/` has a `.git` of its own.
    names = [path.as_posix() for path in relative if ".git" not in path.parts]
    try:
        return {name: (directory / name).read_bytes() for name in names if not _has_link(directory, name)}
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {os_cause(error)}") from None


def _to_lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


def _to_crlf(content: bytes) -> bytes:
    return _to_lf(content).replace(b"\n", b"\r\n")


def _has_crlf(content: bytes) -> bool:
    """Whether each line ends in CRLF, so that a change to LF can be undone."""
    return b"\r\n" in content and _to_crlf(_to_lf(content)) == content


def _has_link(directory: Path, name: str) -> bool:
    return Path(os.path.realpath(directory / name)) != directory.resolve() / name


def _is_free(directory: Path, name: str) -> bool:
    """Whether a new file can be written at this place, inside the plugin."""
    return not os.path.lexists(directory / name) and not _has_link(directory, name)


def _restorable(directory: Path, names: list[str]) -> set[str]:
    try:
        changes = git(directory, "status", "--porcelain", "--untracked-files=normal", "--", ".")
    except VfoxSdkError as error:
        advice = "run `git init`, commit, and try again" if "not a git repository" in str(error) else error
        raise InputError(f"`update` works only in a git repository, so that it can be undone: {advice}") from None
    if changes:
        raise InputError(f"{directory} is dirty: commit or stash your changes, and try again")
    restorable = restorable_files(directory, names)
    if ANSWERS_FILE not in restorable:
        raise InputError(f"git does not have {directory / ANSWERS_FILE} as it is; commit it, and try again")
    return restorable


def _run_copier(copy: Path, sdk_source: str | None) -> None:
    import copier

    origin, answers = find_origin(sdk_source), read_answers(copy)
    data: dict[str, object] = {"sdk_source": origin.requirement} if origin.requirement else {}
    if answers.get("template") == "existing" and "hosts" not in answers:
        data |= survey_plugin(str(copy)).answers
    try:
        with copier_errors(), copier_finding_repositories():
            copier.run_update(
                copy,
                data,
                vcs_ref=origin.revision or "HEAD",
                defaults=True,
                overwrite=True,
                skip_answered=True,
                quiet=True,
            )
    except AssertionError:
        raise InputError("the plugin has a folder where the templates have a file; move it, and try again") from None


def _carry_over(directory: Path, contents: dict[str, bytes | None]) -> None:
    """Write each file, or remove it where its content is None."""
    for name in contents:
        check_writable(directory / name)
    for name, content in contents.items():
        file = directory / name
        if content is None:
            file.unlink()
            with suppress(OSError):
                file.parent.rmdir()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file) as stream:
                stream.write(content)
