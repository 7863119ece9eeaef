"""A thread that runs functions for a caller, who can give up on it."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from queue import SimpleQueue
from typing import Any, NamedTuple

from .locales import use_c_locale_on_this_thread


class Outcome(NamedTuple):
    """What a function returned or raised, on its way to another thread."""

    value: Any = None
    error: BaseException | None = None

    @classmethod
    def of(cls, function: Callable[[], Any]) -> "Outcome":
        """Call a function, and keep whatever comes of it."""
        try:
            return cls(value=function())
        except BaseException as error:
            return cls(error=error)

    def unwrap(self) -> Any:
        """Return or raise as the function did."""
        if self.error is not None:
            raise self.error
        return self.value


class Callback(NamedTuple):
    """A function that a `CallThread` wants its caller to run."""

    function: Callable[[], Any]
    reply: SimpleQueue[Outcome]


class CallThread(threading.Thread):
    """Runs one function at a time. The caller reads `messages` until the function's `Outcome` comes."""

    def __init__(self) -> None:
        super().__init__(name="vfox-sdk call", daemon=True)
        self._functions: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self.messages: SimpleQueue[Outcome | Callback] = SimpleQueue()
        self.is_busy = False
        self.start()

    def run(self) -> None:
        use_c_locale_on_this_thread()
        for function in iter(self._functions.get, None):
            outcome = Outcome.of(function)
            self.is_busy = False
            self.messages.put(outcome)
            # An idle thread must not keep the last call's VM and results alive.
            del function, outcome

    def begin(self, function: Callable[[], Any]) -> None:
        """Start a function."""
        self.is_busy = True
        self._functions.put(function)

    def call_back(self, function: Callable[[], Any]) -> Any:
        """From this thread: have the caller run a function."""
        callback = Callback(function, SimpleQueue())
        self.messages.put(callback)
        return callback.reply.get().unwrap()

    def end(self) -> None:
        """Let the thread end, and wait for that unless it is still at work."""
        self._functions.put(None)
        if not self.is_busy:
            self.join()

    def give_way(self) -> None:
        """Have a thread that can't be stopped run only on a core that nothing else wants, where the system allows."""
        if sys.platform == "linux" and self.native_id:
            with suppress(OSError):
                os.sched_setscheduler(self.native_id, os.SCHED_IDLE, os.sched_param(0))


# Starting a thread costs as much as several small calls, so one that has finished waits here for the next call.
_IDLE_THREADS: list[CallThread] = []
_IS_SHARING = ContextVar("is_sharing_a_thread", default=False)


@contextmanager
def call_thread() -> Iterator[CallThread]:
    """A thread for one call. Whoever makes calls must end with `release_threads`."""
    try:
        thread = _IDLE_THREADS.pop()
    except IndexError:
        thread = CallThread()
    try:
        yield thread
    finally:
        if thread.is_busy or not thread.messages.empty():
            thread.end()
        else:
            _IDLE_THREADS.append(thread)


def release_threads() -> None:
    """Say that no call will follow, so that no thread stays behind."""
    if not _IS_SHARING.get():
        end_idle_threads()


@contextmanager
def sharing_a_thread() -> Iterator[None]:
    """Put off `release_threads` until the end of a block that runs many plugins, one after another."""
    was_sharing = _IS_SHARING.get()
    _IS_SHARING.set(True)
    try:
        yield
    finally:
        _IS_SHARING.set(was_sharing)
        release_threads()


def can_fork() -> bool:
    """Whether a fork is safe now: on Linux, with no other threads than our idle ones, which it ends."""
    return sys.platform == "linux" and threading.active_count() == 1 + len(_IDLE_THREADS)


def end_idle_threads() -> None:
    """End the threads that wait for a call, as a fork requires. The next call starts another."""
    with suppress(IndexError):
        while True:
            _IDLE_THREADS.pop().end()


if sys.platform != "win32":
    # The user's program may fork while a plugin is open, and a child has none of its parent's threads.
    os.register_at_fork(before=end_idle_threads, after_in_child=_IDLE_THREADS.clear)
