"""Render the templates with copier, and read the answers that it stores."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from attrs import frozen

from ..model.errors import InputError, VfoxSdkError, os_cause
from ..system.folders import temporary_folder
from .delivery import deliver
from .origin import Origin, running_origin

ANSWERS_FILE = ".copier-answers.yml"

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
    # What was worked out, and what is left for the author, as lines to show.
    notes: tuple[str, ...] = ()

    def __fspath__(self) -> str:
        return str(self.path)


def find_origin(sdk_source: str | None) -> Origin:
    """The origin that `--sdk-source` names, or else that of the running SDK."""
    return Origin.parse(sdk_source) if sdk_source else running_origin()


def read_answers(directory: Path) -> dict[str, Any]:
    """The answers that a plugin was generated with."""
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
def copier_errors() -> Iterator[None]:
    """Turn the failures of copier, Jinja and git into our own errors."""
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


@contextmanager
def rendered(folder_name: str, data: Mapping[str, Any], *, defaults: bool, sdk_source: str | None) -> Iterator[Path]:
    """A temporary folder with the templates' files. Without `defaults`, copier asks for what `data` lacks."""
    import copier
    from plumbum import local

    origin = find_origin(sdk_source)
    with temporary_folder() as scratch:
        # The folder's name gives the default for the plugin's.
        staging = Path(scratch, folder_name)
        # Where copier finds git, it runs it once for each file, to update an index that this folder does not have.
        with copier_errors(), local.env(PATH=""):
            answers = {**data, "sdk_source": origin.requirement}
            copier.run_copy(str(_TEMPLATES), staging, answers, defaults=defaults, quiet=True)
        _note_origin(staging, origin, running_origin() if sdk_source else origin)
        yield staging


def _note_origin(staging: Path, asked: Origin, running: Origin) -> None:
    """copier saw a folder of templates. An update needs the repository, and the revision that they came from."""
    url = asked.url if asked.is_git else running.url
    # A branch moves on, so it can't stand for these templates.
    is_fixed = re.fullmatch("[0-9a-f]{7,}|v?[0-9].*", asked.revision)
    revision = asked.revision if is_fixed else running.revision or asked.revision
    answers = read_answers(staging) | {"_src_path": url and "git+" + url, "_commit": revision}
    header = (staging / ANSWERS_FILE).read_bytes().splitlines(keepends=True)[0]
    (staging / ANSWERS_FILE).write_bytes(header + yaml.safe_dump(answers, allow_unicode=True, encoding="utf-8"))


def hand_over(staging: Path, target: Path, notes: Iterable[str] = ()) -> Scaffold:
    """Copy the rendered files that `target` lacks."""
    answers = read_answers(staging)
    written, skipped = deliver(staging, target)
    return Scaffold(target, answers["name"], answers["sdk_source"], written, skipped, tuple(notes))
