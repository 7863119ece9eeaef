"""Run a child process so that nothing of it outlives a timeout or an interrupt."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile
from typing import NamedTuple

from ..model import limits
from ..model.errors import LimitError
from .deadline import Deadline

_STDERR = 2


class Finished(NamedTuple):
    # None when the time ran out.
    status: int | None
    stdout: bytes
    stderr: bytes


def run_process(
    args: Sequence[str] | str,
    *,
    env: Mapping[str, str],
    timeout: float,
    cwd: str | None = None,
    stdin: bytes = b"",
    capture: bool = True,
    keep_background: bool = False,
) -> Finished:
    """Run a program to its end. Without `capture`, it has our stdin and writes to our stderr."""
    deadline = Deadline(timeout)
    with ExitStack() as stack:
        # Files and not pipes: a grandchild that holds a pipe open would keep us waiting.
        source, out, err = (stack.enter_context(TemporaryFile()) for _ in range(3))
        source.write(stdin)
        source.seek(0)
        child = subprocess.Popen(
            args,
            env=env,
            cwd=cwd,
            stdin=source if capture else None,
            stdout=out if capture else _STDERR,
            stderr=err if capture else _STDERR,
            start_new_session=True,
        )
        status = None
        try:
            while status is None and deadline.remaining:
                with suppress(subprocess.TimeoutExpired):
                    status = child.wait(min(deadline.remaining, 0.05))
                if sum(os.fstat(file.fileno()).st_size for file in (out, err)) > limits.BODY_SIZE:
                    raise LimitError(f"a command printed more than the limit of {limits.in_mib(limits.BODY_SIZE)}")
        finally:
            if status is None or not keep_background:
                _kill_tree(child)
        out.seek(0)
        err.seek(0)
        return Finished(status, out.read(), err.read())


def _kill_tree(child: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        if child.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
