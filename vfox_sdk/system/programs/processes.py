"""Run a program to its end, so that nothing of it outlives a timeout, an interrupt or us."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from subprocess import DEVNULL
from tempfile import TemporaryFile
from threading import Thread
from typing import IO, NamedTuple

from ...model import limits
from ...model.errors import LimitError
from ..deadline import Deadline
from .environment import child_environment
from .process_trees import ProcessTree

_STDERR = 2
_SECONDS_BETWEEN_CHECKS = 0.05


class Finished(NamedTuple):
    """How a program ended. `status` is None when the time ran out."""

    status: int | None
    stdout: bytes
    stderr: bytes


def run_process(
    args: Sequence[str] | str,
    *,
    env: Mapping[str, str],
    timeout: float,
    cwd: str | None = None,
    stdin: bytes | None = b"",
    capture: bool = True,
    keep_background: bool = False,
) -> Finished:
    """Run a program. With `stdin=None` it has our input, and without `capture` it writes to our stderr.

    With `keep_background`, what a program that ends in time leaves running lives on.
    """
    deadline = Deadline(timeout)
    # A program that was started with its stderr closed has none.
    shown = _STDERR if sys.stderr else DEVNULL
    with ExitStack() as stack:
        # Files and not pipes: a grandchild that holds a pipe open would keep us waiting.
        source, stdout, stderr = (stack.enter_context(TemporaryFile()) for _ in range(3))
        source.write(stdin or b"")
        source.seek(0)
        with ProcessTree(
            args,
            env=child_environment(env),
            cwd=cwd,
            stdin=None if stdin is None else source,
            stdout=stdout if capture else shown,
            stderr=stderr if capture else shown,
        ) as child:
            status = None
            try:
                status = _wait(child, deadline, (stdout, stderr))
            finally:
                if status is None or not keep_background:
                    child.kill()
        return Finished(status, _written_to(stdout), _written_to(stderr))


def _wait(child: ProcessTree, deadline: Deadline, outputs: Sequence[IO[bytes]]) -> int | None:
    # `Popen.wait` with a timeout sleeps between looks, where a thread tells us at once.
    waiter = Thread(target=child.wait, daemon=True)
    waiter.start()
    while True:
        waiter.join(min(deadline.remaining, _SECONDS_BETWEEN_CHECKS))
        status = child.returncode
        if sum(map(_size, outputs)) > limits.BODY_SIZE:
            raise LimitError(f"a command printed more than the limit of {limits.in_mib(limits.BODY_SIZE)}")
        if status is not None or not deadline.remaining:
            return status


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _written_to(file: IO[bytes]) -> bytes:
    """What the file holds now: a process in the background may go on writing."""
    size = _size(file)
    file.seek(0)
    return file.read(size)
