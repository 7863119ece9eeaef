"""`new`, `init` and `update`, on copier."""

import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from attrs import frozen

from ..model.errors import InputError, VfoxSdkError, os_cause
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..system.folders import temporary_folder
from .origin import Origin, running_origin

ANSWERS_FILE = ".copier-answers.yml"
# The question that names each kind's upstream.
KINDS = {"github-releases": "repo", "json-index": "index_url", "html-index": "index_url"}

_PACKAGE = Path(__file__).resolve().parent.parent
_TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


@frozen
class Scaffold:
    """What was generated. `sdk_source` is empty when the workflow has to read it from a repository variable."""

    path: Path
    name: str
    sdk_source: str
    written: tuple[str, ...]
    skipped: tuple[str, ...]

    def __fspath__(self) -> str:
        return str(self.path)


def create_plugin(
    path: StrPath,
    *,
    template: str = "github-releases",
    data: Mapping[str, str] | None = None,
    defaults: bool = True,
    sdk_source: str | None = None,
) -> Scaffold:
    """Generate a plugin in a new or empty folder. Without `defaults`, it asks on the terminal for what `data` lacks."""
    target, answers = Path(os.path.abspath(path)), dict(data or {})
    if template not in KINDS:
        raise InputError(f"unknown template {template!r}; the kinds are {', '.join(KINDS)}")
    if os.path.lexists(target) and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is {'not empty' if target.is_dir() else 'not a folder'}")
    questions = ["name", "description", KINDS[template], "asset_pattern", "executable"]
    if unknown := sorted(answers.keys() - questions):
        raise InputError(f"{template} has no question {unknown[0]!r}; it has {', '.join(questions)}")
    missing = [question for question in questions if question not in answers]
    if missing and not defaults and not (sys.stdin and sys.stdin.isatty()):
        raise InputError(f"there is no terminal to ask for {', '.join(missing)}; use --data KEY=VALUE or --defaults")
    return _generate(target, {**answers, "template": template}, defaults, sdk_source)


def init_plugin(path: StrPath, *, sdk_source: str | None = None) -> Scaffold:
    """Add the test helper, a first test, CI and editor types to a plugin that exists. No file is overwritten."""
    directory = Path(plugin_directory(path))
    # It is not loaded: a plugin that has faults needs these files the most.
    if not any((directory / name).is_file() for name in ("metadata.lua", "main.lua")):
        raise InputError(f"{directory} is no plugin: it has no metadata.lua and no main.lua")
    name = re.search("[a-zA-Z][a-zA-Z0-9_-]{0,63}", directory.name.removeprefix("vfox-"))
    return _generate(directory, {"template": "existing", "name": name[0] if name else "plugin"}, True, sdk_source)


def update_plugin(path: StrPath = ".", *, sdk_source: str | None = None) -> tuple[str, ...]:
    """Bring in the templates of this SDK's revision, or of `sdk_source`'s. Gives the files that have conflicts."""
    import copier
    from plumbum import local

    directory = Path(plugin_directory(path))
    answers, origin = _read_answers(directory), _origin(sdk_source)
    for key, meaning in (("_src_path", "the SDK's git URL"), ("_commit", "the SDK's revision that made this plugin")):
        if not answers.get(key):
            raise InputError(f"{directory / ANSWERS_FILE} has no {key}; set it to {meaning}, commit, and try again")
    with _copier_errors():
        copier.run_update(
            directory,
            {"sdk_source": origin.requirement} if origin.requirement else {},
            vcs_ref=origin.revision or "HEAD",
            defaults=True,
            overwrite=True,
            skip_answered=True,
            quiet=True,
        )
        conflicts: str = local["git"]("-C", directory, "diff", "--name-only", "--relative", "--diff-filter=U")
    return tuple(conflicts.splitlines())


def _origin(sdk_source: str | None) -> Origin:
    return Origin.parse(sdk_source) if sdk_source else running_origin()


def _read_answers(directory: Path) -> dict[str, Any]:
    file = directory / ANSWERS_FILE
    try:
        answers = yaml.safe_load(file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {file}, which `vfox-sdk new` and `init` write: {os_cause(error)}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {error}") from None
    if not isinstance(answers, dict):
        raise InputError(f"{file} does not hold answers")
    return answers


@contextmanager
def _copier_errors() -> Iterator[None]:
    from copier.errors import CopierError
    from jinja2 import TemplateError
    from plumbum import CommandNotFound, ProcessExecutionError

    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except ProcessExecutionError as error:
        raise VfoxSdkError(f"git failed: {error.stderr.strip()}") from error
    except CommandNotFound as error:
        raise VfoxSdkError("git is needed, and is not on the PATH") from error
    except (CopierError, TemplateError, ValueError, TypeError) as error:
        if isinstance(error, KeyboardInterrupt):
            raise
        raise InputError(" ".join(str(error).split())) from error


def _generate(target: Path, data: dict[str, str], defaults: bool, sdk_source: str | None) -> Scaffold:
    import copier

    origin = _origin(sdk_source)
    with temporary_folder() as scratch:
        # The folder's name gives the default for the plugin's.
        staging = Path(scratch, target.name)
        with _copier_errors():
            copier.run_copy(
                str(_TEMPLATES), staging, {**data, "sdk_source": origin.requirement}, defaults=defaults, quiet=True
            )
        answers = _read_answers(staging)
        # copier saw a folder of templates. An update needs the repository, and the revision that they really came from.
        running = running_origin() if sdk_source else origin
        url = origin.url if origin.is_git else running.url
        # A branch moves on, so it can't stand for these templates.
        revision = (
            origin.revision
            if re.fullmatch("[0-9a-f]{7,}|v?[0-9].*", origin.revision)
            else running.revision or origin.revision
        )
        answers |= {"_src_path": url and "git+" + url, "_commit": revision}
        header = (staging / ANSWERS_FILE).read_bytes().splitlines(keepends=True)[0]
        (staging / ANSWERS_FILE).write_bytes(header + yaml.safe_dump(answers, allow_unicode=True, encoding="utf-8"))
        written, skipped = _deliver(staging, target)
    return Scaffold(target, answers["name"], origin.requirement, written, skipped)


def _deliver(staging: Path, target: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Copy the files that `target` lacks, all of them or none. Gives those written and those that were there."""
    names = sorted(file.relative_to(staging).as_posix() for file in staging.rglob("*") if file.is_file())
    skipped = tuple(name for name in names if os.path.lexists(target / name))
    written = tuple(name for name in names if name not in skipped)
    try:
        with ExitStack() as undo:
            for name in written:
                for folder in reversed((target / name).parents):
                    if not folder.is_dir():
                        folder.mkdir()
                        undo.callback(_remove_if_empty, folder)
                undo.callback((target / name).unlink, missing_ok=True)
                shutil.copyfile(staging / name, target / name)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"cannot write {error.filename or target}: {os_cause(error)}") from None
    return written, skipped


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
