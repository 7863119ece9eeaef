"""Render the templates with copier, and read the answers that it stores."""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from attrs import frozen

from ..model.errors import InputError, os_cause
from ..model.templates import TEMPLATES
from ..system.disk.folders import temporary_folder
from .delivery import deliver
from .next_steps import next_steps
from .origin import Origin, running_origin

ANSWERS_FILE = ".copier-answers.yml"

# copier's environment is one for the whole process, so two renderings at once would restore each other's.
_COPIER_LOCK = threading.Lock()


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
    # The commands to type next, and comments between them.
    next_steps: tuple[str, ...] = ()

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


def write_answers(directory: Path, answers: Mapping[str, Any]) -> None:
    """Replace the answers in a folder that was just rendered, below the file's opening comment."""
    header = (directory / ANSWERS_FILE).read_bytes().splitlines(keepends=True)[0]
    (directory / ANSWERS_FILE).write_bytes(header + yaml.safe_dump(answers, allow_unicode=True, encoding="utf-8"))


def render(templates: Path, target: Path, data: Mapping[str, Any], *, defaults: bool = True) -> None:
    """Write the files of a folder of templates. Without `defaults`, copier asks for what `data` lacks."""
    import copier
    from copier.errors import CopierError
    from jinja2 import TemplateError
    from plumbum import local

    try:
        # Where copier finds git, it changes the working folder, and runs git once for each file.
        with _COPIER_LOCK, local.env(PATH=""):
            copier.run_copy(str(templates), target, dict(data), defaults=defaults, quiet=True)
    except (CopierError, TemplateError, ValueError, TypeError) as error:
        if isinstance(error, KeyboardInterrupt):
            raise
        raise InputError(" ".join(str(error).split())) from error


@contextmanager
def rendered(folder_name: str, data: Mapping[str, Any], *, defaults: bool, sdk_source: str | None) -> Iterator[Path]:
    """A temporary folder with this SDK's templates, rendered."""
    origin = find_origin(sdk_source)
    with temporary_folder() as scratch:
        # The folder's name gives the default for the plugin's.
        staging = Path(scratch, folder_name)
        render(TEMPLATES, staging, {**data, "sdk_source": origin.requirement}, defaults=defaults)
        _note_origin(staging, origin, running_origin() if sdk_source else origin)
        yield staging


def _note_origin(staging: Path, asked: Origin, running: Origin) -> None:
    """copier saw a folder of templates. An update needs the repository, and the revision that they came from."""
    url = asked.url if asked.is_git else running.url
    # A branch moves on, so it can't stand for these templates.
    is_fixed = re.fullmatch("[0-9a-f]{7,}|v?[0-9].*", asked.revision)
    revision = asked.revision if is_fixed else running.revision or asked.revision
    write_answers(staging, read_answers(staging) | {"_src_path": url and "git+" + url, "_commit": revision})


def hand_over(staging: Path, target: Path, notes: Iterable[str] = ()) -> Scaffold:
    """Copy the rendered files that `target` lacks."""
    answers = read_answers(staging)
    written, skipped = deliver(staging, target)
    steps = tuple(next_steps(target, written))
    return Scaffold(target, answers["name"].lower(), answers["sdk_source"], written, skipped, tuple(notes), steps)
