"""Progress bars, shown only when stderr is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from ..model.text import printable


@contextmanager
def progress(label: str, total: int, *, in_bytes: bool = False) -> Iterator[Callable[[int], None]]:
    """Give a function that advances the bar. A negative total is an unknown one."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return

    from rich import progress as bars
    from rich.console import Console

    counts = [bars.DownloadColumn(), bars.TransferSpeedColumn()] if in_bytes else [bars.MofNCompleteColumn()]
    title = bars.TextColumn("{task.description}", markup=False)
    with bars.Progress(title, bars.BarColumn(), *counts, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(printable(label), total=total if total >= 0 else None)
        yield lambda amount: bar.advance(task, amount)


def download_progress(name: str, size: int) -> AbstractContextManager[Callable[[int], None]]:
    return progress(name, size, in_bytes=True)
