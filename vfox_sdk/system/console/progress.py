"""Progress bars, shown only when stderr is a terminal, and erased when the work ends."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Lock
from time import monotonic

from ...model.text import printable

_SECONDS_BETWEEN_FRAMES = 0.1
# There is one terminal, so work inside or beside other work gets no bar.
_BAR_SHOWN = Lock()


@contextmanager
def progress(label: str, total: int, *, in_bytes: bool = False) -> Iterator[Callable[[int], None]]:
    """Give a function that advances the bar. A negative total is an unknown one."""
    if not (sys.stderr and sys.stderr.isatty() and _BAR_SHOWN.acquire(blocking=False)):
        yield lambda _: None
        return
    try:
        with _bar(label, total, in_bytes) as advance:
            yield advance
    finally:
        _BAR_SHOWN.release()


@contextmanager
def _bar(label: str, total: int, in_bytes: bool) -> Iterator[Callable[[int], None]]:
    from rich import progress as bars
    from rich.console import Console

    counts = [bars.DownloadColumn(), bars.TransferSpeedColumn()] if in_bytes else [bars.MofNCompleteColumn()]
    columns = [bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), *counts]
    console = Console(stderr=True)
    # A thread that redraws the bar would keep workers from being forked.
    with bars.Progress(*columns, console=console, redirect_stdout=False, auto_refresh=False, transient=True) as bar:
        task = bar.add_task(printable(label), total=total if total >= 0 else None)
        drawn_at = monotonic()

        def advance(amount: int) -> None:
            nonlocal drawn_at
            bar.advance(task, amount)
            if monotonic() - drawn_at > _SECONDS_BETWEEN_FRAMES:
                bar.refresh()
                drawn_at = monotonic()

        yield advance


def download_progress(name: str, size: int) -> AbstractContextManager[Callable[[int], None]]:
    """The bar for a download of `size` bytes."""
    return progress(name, size, in_bytes=True)
