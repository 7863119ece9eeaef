"""Run again whenever a plugin's files change."""

import os
import time
from collections.abc import Iterable, Iterator

import watchfiles

from ..system.files import is_inside


def changes(directory: str, ignored: Iterable[str] = ()) -> Iterator[None]:
    """Yield at once, and then after each change to a file that the run did not write itself."""
    outputs, is_wanted = [os.path.realpath(path) for path in ignored], watchfiles.DefaultFilter()
    finished = None

    def is_edit(change: watchfiles.Change, path: str) -> bool:
        if not is_wanted(change, path) or any(is_inside(os.path.realpath(path), output) for output in outputs):
            return False
        try:
            # A test may write data files. Source that was saved during a run still counts.
            return path.endswith(".lua") or (os.path.isfile(path) and os.stat(path).st_ctime > (finished or 0))
        except OSError:
            return False

    # The first timeout comes once the watcher is running, so no change is missed during the first run.
    for changed in watchfiles.watch(
        directory, watch_filter=is_edit, debounce=100, step=20, rust_timeout=50, yield_on_timeout=True
    ):
        if changed or finished is None:
            yield
            finished = time.time()
