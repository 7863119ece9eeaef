"""A child process whose whole tree ends when we say so, or when we end, however that happens."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

if sys.platform == "win32":
    from .windows_jobs import START_OPTIONS, Job as _Tree
else:
    # In a session of its own, a child leads a new process group, and Ctrl-C reaches only us.
    START_OPTIONS: dict[str, Any] = {"start_new_session": True}

    class _Tree:
        """A process group, and a guard that kills it if we die first.

        The guard is a shell that waits on a pipe from us. The system closes that pipe even after SIGKILL.
        """

        def __init__(self) -> None:
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", 'read group && { read until_closed; kill -s KILL -- "-$group"; }'],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={},
                **START_OPTIONS,
            )

        def adopt(self, pid: int) -> None:
            self._group = pid
            assert self._guard.stdin
            self._guard.stdin.write(b"%d\n" % pid)

        def kill(self) -> None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)

        def release(self) -> None:
            with self._guard:
                self._guard.kill()
                self._guard.wait()


class ProcessTree(subprocess.Popen[bytes]):
    """A `Popen` that stands for the child and all that it starts. Ctrl-C does not reach them.

    They end with this process, until the `with` block is left or `release` is called.
    """

    def __init__(self, args: Sequence[str] | str, **options: Any) -> None:
        tree = _Tree()
        self._tree: _Tree | None = tree
        try:
            super().__init__(args, **options, **START_OPTIONS)
            try:
                tree.adopt(self.pid)
            except BaseException:
                super().kill()
                raise
        except BaseException:
            self.release()
            raise

    def kill(self) -> None:
        """End the child, and all that it started."""
        if tree := self._tree:
            tree.kill()

    def release(self) -> None:
        """Leave whatever still runs to itself."""
        tree, self._tree = self._tree, None
        if tree:
            tree.release()

    def __exit__(self, *exception: Any) -> None:
        try:
            super().__exit__(*exception)
        finally:
            self.release()
