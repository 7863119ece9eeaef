"""Notice when a test file does something that another file could see.

vfox runs files one after another, so one may leave a scratch file for the next. A file that changes nothing outside
its VM can run at any time, and so in a worker. Each other one must run in its turn.
"""

import os
from collections.abc import Callable
from typing import IO, NoReturn

from ..system.disk.files import Files
from ..system.parallel.workers import OutOfTurn
from ..system.web.http import Request, Response, Transport

# Is called just before each effect, and may raise to prevent it.
EffectListener = Callable[[], None]


def refuse_effect() -> NoReturn:
    """The `EffectListener` of a worker."""
    raise OutOfTurn


def refuse_request(request: Request) -> Response:
    """The transport of a worker, in place of one that may remember what it was asked."""
    refuse_effect()


class WatchedFiles(Files):
    """The real file system. A change is an effect, but for one to a path from `os.tmpname`, and so is reading input."""

    def __init__(self, on_effect: EffectListener) -> None:
        super().__init__()
        self._on_effect = on_effect
        self._own_paths: set[str] = set()

    def unique_path(self, folder: str, prefix: str = "") -> str:
        path = super().unique_path(folder, prefix)
        self._own_paths.add(path)
        return path

    def stdin(self) -> IO[bytes]:
        self._on_effect()
        return super().stdin()

    def for_reading(self, path: str) -> str:
        if path.startswith(("/dev/", "/proc/self/")) and path != os.devnull:
            self._on_effect()
        return super().for_reading(path)

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        if path not in self._own_paths:
            self._on_effect()
        return super().for_writing(path, follow=follow)

    def symlink(self, target: str, link: str) -> None:
        # Through a link, one of the file's own paths could lead to a shared one.
        self._on_effect()
        super().symlink(target, link)


def watched_transport(transport: Transport, on_effect: EffectListener) -> Transport:
    """A transport for which each request is an effect: a server or a stand-in may remember it."""

    def send(request: Request) -> Response:
        on_effect()
        return transport(request)

    return send
