"""What the templates write for a plugin, at the revision of the SDK that made it and at a later one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from ..model.errors import InputError, VfoxSdkError
from ..plugin.settings import read_settings
from ..snapshot.folder import RECORDING
from .delivery import file_names
from .git import git
from .merging import Files, SavedText
from .rendering import ANSWERS_FILE, find_origin, read_answers, render, write_answers
from .survey import has_own_types, survey_plugin, workflow_name


class _Repository:
    """A clone of the SDK's repository, in a scratch folder."""

    def __init__(self, url: str, scratch: Path) -> None:
        self._url, self._scratch, self._clone = url, scratch, scratch / "clone"
        # The user's settings must not change a template's line endings.
        git(scratch, "clone", "--bare", "--config=core.autocrlf=false", "--config=core.eol=lf", "--", url, "clone")

    def commit(self, revision: str) -> str:
        """The full hash of a revision."""
        try:
            found = self._git("rev-parse", "--verify", "--end-of-options", revision + "^{commit}")
        except VfoxSdkError:
            raise InputError(f"{self._url} has no revision {revision}") from None
        return found.decode().strip()

    def is_older(self, commit: str, other: str) -> bool:
        """Whether one commit is in the history of another."""
        return commit != other and not self._git("rev-list", "--max-count=1", commit, f"^{other}")

    def templates(self, commit: str) -> Path:
        """A folder with the templates of a commit."""
        tree = self._scratch / commit
        if not tree.exists():
            tree.mkdir()
            self._git(f"--work-tree={tree}", "read-tree", "--reset", "-u", f"{commit}:templates")
        return tree

    def _git(self, *args: str) -> bytes:
        # `safe.bareRepository` may forbid a bare repository that is not named outright.
        return git(self._scratch, f"--git-dir={self._clone}", *args)


def render_both(
    directory: Path, stored: dict[str, Any], data: Mapping[str, str], sdk_source: str | None, scratch: Path
) -> tuple[Files, Files, set[str]]:
    """What the plugin's own templates wrote, what the later ones write, and the files that are the owner's alone."""
    origin = find_origin(sdk_source)
    repository = _Repository(str(stored["_src_path"]).removeprefix("git+"), scratch)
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
    revision = stored["_commit"] if new_commit == old_commit else new_commit
    to_store = read_answers(new_folder) | {"_src_path": stored["_src_path"], "_commit": revision}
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
        observed["workflow"] = workflow_name(directory)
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
