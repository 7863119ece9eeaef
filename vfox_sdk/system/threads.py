"""A thread that runs functions for a caller, who can give up on it."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from time import sleep
from typing import Any, NamedTuple

from .locales import use_c_locale_on_this_thread

_SECONDS_TO_DELIVER_A_SIGNAL = 0.2
_PARKING = threading.Lock()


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

    def park(self) -> None:
        """Put the thread to sleep for good, so that it uses no core. It must not hold a lock.

        Python has no way to stop a thread that is in C code, so this asks the system.
        """
        import ctypes

        assert self.ident
        if sys.platform == "win32":
            right_to_suspend = 0x0002
            kernel = ctypes.WinDLL("kernel32")
            kernel.OpenThread.restype = ctypes.c_void_p
            handle = ctypes.c_void_p(kernel.OpenThread(right_to_suspend, False, self.ident))
            kernel.SuspendThread(handle)
            kernel.CloseHandle(handle)
        else:
            import signal

            # The thread gets a signal that programs hardly use, and for that moment the handler is C's `pause`.
            libc = ctypes.CDLL(None)
            libc.signal.restype = ctypes.c_void_p
            with _PARKING:
                previous_handler = ctypes.c_void_p(libc.signal(signal.SIGURG, libc.pause))
                try:
                    signal.pthread_kill(self.ident, signal.SIGURG)
                    sleep(_SECONDS_TO_DELIVER_A_SIGNAL)
                finally:
                    libc.signal(signal.SIGURG, previous_handler)


class _Shared(threading.local):
    """The thread that `sharing_a_thread` keeps between the calls of one caller."""

    is_wanted = False
    thread: CallThread | None = None


_SHARED = _Shared()


@contextmanager
def call_thread() -> Iterator[CallThread]:
    """An idle thread for one call."""
    thread, _SHARED.thread = _SHARED.thread or CallThread(), None
    try:
        yield thread
    finally:
        is_reusable = not thread.is_busy and thread.messages.empty()
        if _SHARED.is_wanted and is_reusable and not _SHARED.thread:
            _SHARED.thread = thread
        else:
            thread.end()


@contextmanager
def sharing_a_thread() -> Iterator[None]:
    """Let the calls in this block use one thread. Starting one costs a sixth as much as a small test file."""
    was_wanted, _SHARED.is_wanted = _SHARED.is_wanted, True
    try:
        yield
    finally:
        _SHARED.is_wanted = was_wanted
        end_shared_thread()


def end_shared_thread() -> None:
    """End the thread that `sharing_a_thread` keeps, as a fork requires. The next call starts another."""
    thread, _SHARED.thread = _SHARED.thread, None
    if thread:
        thread.end()
