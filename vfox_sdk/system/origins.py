"""The mark on each request and command of an env hook, and the files whose words are public for that hook."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from ..model.credential_search import find_in_data
from ..model.credentials import MASK, kind_of_name
from ..model.fetched.words import WORD, PublicWords
from ..model.known_values import replace_spans
from ..model.secret_options import public_options
from ..model.source_folders import TEST_FOLDERS
from ..model.text import for_system, to_text
from .web.http import Headers

# Their values say how a body is sent, and nothing about what is in it.
PLAIN_HEADERS = ("Accept-Ranges", "Connection", "Content-Encoding", "Content-Type", "Transfer-Encoding", "Vary")

_MOST_FILES = 500
_READ_OF_EACH_FILE = 128 * 1024
# Files that hold secrets or a user's own values, and are often left out of the repository.
_PRIVATE_FILE = r"(?i)(^|\.)(env(rc)?|local|private|keys?|pem)($|[._-])|^\.(netrc|npmrc|pgpass|pypirc|\w*history)$"
# A script may be the very program that hands out the secrets.
_SCRIPT = r"(?i)\.(sh|bash|zsh|fish|ps1|bat|cmd|py|js|ts|rb)$"
_GENERATED_FOLDERS = ("node_modules", "venv", "vendor", "target", "__pycache__", "snapshot")

_turns = count()


class Origin(NamedTuple):
    """An env hook asked for this, so the answer is secret but for the `public` words. `turn` puts all asks in order."""

    public: PublicWords
    turn: int

    def hide(self, text: str) -> str:
        """Mask each word that is not public, where it is not known which ones were fetched."""
        return WORD.sub(lambda word: word[0] if word[0] in self.public else MASK, text)


def secret_headers(headers: Headers) -> list[tuple[str, str]]:
    """The headers of an env hook's answer that are part of what it fetched."""
    return [line for line in headers.lines() if line[0] not in (*PLAIN_HEADERS, "Content-Length", "Date", "Server")]


class EnvHook:
    """One call of MiseEnv or MisePath. No file is read unless it fetches something."""

    def __init__(self, plugin: str, options: Mapping[str, Any], project: str) -> None:
        self._plugin, self._project = Path(for_system(plugin)), for_system(project)
        self._options = options

    def next_origin(self) -> Origin:
        """The mark for a request or a command. Take it first, since a command may write secrets into the project."""
        return Origin(self._public, next(_turns))

    @cached_property
    def shown(self) -> PublicWords:
        """What a message may show: besides what a recording keeps, the paths of this run and the data of tests."""
        tests = (file for folder in TEST_FOLDERS for file in _files_in(self._plugin / folder) if file.suffix == ".lua")
        return PublicWords(chain(self._texts, [str(self._plugin), self._project], map(_read, tests)))

    @cached_property
    def _public(self) -> PublicWords:
        return PublicWords(self._texts)

    @cached_property
    def _texts(self) -> list[str]:
        source = (file for file in _files_in(self._plugin, TEST_FOLDERS) if file.suffix == ".lua")
        project = _project_texts(os.path.realpath(self._project), self._plugin.resolve()) if self._project else ()
        return [*map(_read, source), *map(_without_credentials, public_options(self._options)), *project]


@lru_cache(maxsize=64)
def _project_texts(project: str, plugin: Path) -> tuple[str, ...]:
    """The names and the contents of a project's files, as they were when the first hook ran there."""
    root = Path(project)
    if not _is_project(root, plugin):
        return ()
    files = {file.relative_to(root).as_posix(): file for file in _files_in(root)}
    # A copy of a project is in no repository, so ask about the folders that it may be a copy of too.
    ignored: set[str] = set()
    for folder in (root, *(plugin / name for name in TEST_FOLDERS)):
        ignored |= ignored_by_git(folder, (file.relative_to(folder).as_posix() for file in _files_in(folder)))
    public = (file for name, file in files.items() if not _is_private(name, ignored))
    # Neither a script with no ending nor an earlier recording is part of the project.
    texts = (text for text in map(_read, public) if not text.startswith("#!") and '"exchanges": [' not in text)
    return (*files, *map(_without_credentials, texts))


def _is_private(name: str, ignored: set[str]) -> bool:
    if any(f"/{each}".endswith(f"/{name}") for each in ignored) or kind_of_name(name) == "secret":
        return True
    return bool(re.search(_PRIVATE_FILE, name.rpartition("/")[2]) or re.search(_SCRIPT, name))


def _without_credentials(text: str) -> str:
    """A project's mise.toml may hold the plugin's token, and need not be in the plugin's repository."""
    return replace_spans(text, find_in_data(text))


def _is_project(folder: Path, plugin: Path) -> bool:
    """A hook that is given no project gets the folder that we happen to run in, which may hold anything."""
    if plugin.is_relative_to(folder) or Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(folder):
        return False
    return folder != Path.cwd().resolve() or any(folder.glob("*mise*.toml"))


def ignored_by_git(folder: Path, names: Iterable[str]) -> set[str]:
    """Those of the paths from a folder that its repository leaves out. With no repository, there is none."""
    if not (folder.is_dir() and any((each / ".git").exists() for each in (folder, *folder.parents))):
        return set()
    import subprocess

    names = list(names)
    try:
        asked = b"\0".join(map(os.fsencode, names))
        done = subprocess.run(["git", "check-ignore", "-z", "--stdin"], cwd=folder, input=asked, capture_output=True)
    except OSError:
        return set(names)
    # Status 1 means that none is ignored. Where git can't tell, any may be.
    return set(map(os.fsdecode, done.stdout.split(b"\0")[:-1])) if done.returncode in (0, 1) else set(names)


def _files_in(root: Path, skipped: tuple[str, ...] = _GENERATED_FOLDERS) -> Iterator[Path]:
    """The first of the small, regular files below a folder. A link or a hidden folder may lead to a user's own."""
    seen = 0
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if name not in skipped and not name.startswith("."))
        files = (Path(folder, name) for name in sorted(names))
        yield from (file for file in files if file.is_file() and not file.is_symlink())
        seen += len(names) + 1
        if seen > _MOST_FILES:
            return


def _read(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            return to_text(opened.read(_READ_OF_EACH_FILE))
    except OSError:
        return ""
