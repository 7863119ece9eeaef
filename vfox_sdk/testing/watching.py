"""Run again whenever a plugin's files change."""

import os
import time
from collections.abc import Iterable, Iterator

import watchfiles

from ..plugin.settings import SETTINGS_FILE
from ..system.files import is_inside


def _changed_at(path: str) -> float:
    """A file that was moved or copied into place keeps its `st_mtime`, and on Windows an edit keeps its `st_ctime`."""
    status = os.stat(path)
    return max(status.st_mtime, status.st_ctime)


def changes(directory: str, ignored: Iterable[str] = ()) -> Iterator[None]:
    """Yield at once, and then after each change to a file that the run did not write itself."""
    outputs, is_wanted = [os.path.realpath(path) for path in ignored], watchfiles.DefaultFilter()
    finished = 0.0

    def is_edit(change: watchfiles.Change, path: str) -> bool:
        if not is_wanted(change, path) or any(is_inside(os.path.realpath(path), output) for output in outputs):
            return False
        try:
            # A test may write data files. Source that was saved during a run still counts.
            return path.endswith((".lua", SETTINGS_FILE)) or (os.path.isfile(path) and _changed_at(path) > finished)
        except OSError:
            return False

    # The first timeout comes once the watcher is running, so no change is missed during the first run.
    for changed in watchfiles.watch(
        directory, watch_filter=is_edit, debounce=100, step=20, rust_timeout=50, yield_on_timeout=True
    ):
        if changed or not finished:
            yield
            finished = time.time()
