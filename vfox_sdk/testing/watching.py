"""Run again whenever a plugin's files change."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import watchfiles

from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..plugin.settings import SETTINGS_FILE
from ..system.disk.files import is_inside


def _changed_at(path: str) -> float:
    """A file that was moved or copied into place keeps its `st_mtime`, and on Windows an edit keeps its `st_ctime`."""
    status = os.stat(path)
    return max(status.st_mtime, status.st_ctime)


def _content(path: str) -> bytes | None:
    try:
        return Path(path).read_bytes()
    except OSError:
        return None


def watch_plugin(path: StrPath, ignored: Iterable[StrPath] = ()) -> Iterator[None]:
    """Yield at once, and then after each change to a plugin that the loop's body did not make itself.

    The files and folders in `ignored`, such as reports, never count.
    """
    directory = plugin_directory(path)
    outputs, is_wanted = [os.path.realpath(each) for each in ignored], watchfiles.DefaultFilter()
    finished = 0.0
    sources_seen: dict[str, bytes | None] = {}

    def has_new_source(path: str) -> bool:
        """A test that writes the same Lua file on each run must not start the next one, for ever."""
        content = _content(path)
        is_new = path not in sources_seen or sources_seen[path] != content
        sources_seen[path] = content
        return is_new

    def is_edit(change: watchfiles.Change, path: str) -> bool:
        if not is_wanted(change, path) or any(is_inside(os.path.realpath(path), output) for output in outputs):
            return False
        # A test may write data files. Source that was saved during a run still counts.
        if path.endswith((".lua", SETTINGS_FILE)) and has_new_source(path):
            return True
        try:
            return os.path.isfile(path) and _changed_at(path) > finished
        except OSError:
            return False

    # The first timeout comes once the watcher is running, so no change is missed during the first run.
    for changed in watchfiles.watch(
        directory, watch_filter=is_edit, debounce=100, step=20, rust_timeout=50, yield_on_timeout=True
    ):
        if changed or not finished:
            yield
            finished = time.time()
