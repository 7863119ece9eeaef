"""Keep the deadline of a call that can't be interrupted.

A VM looks at its deadline between Lua instructions, so it never does inside one C function, such as a pattern that
backtracks. A supervised call therefore runs on a second thread, while the caller waits and watches. If the call is
still there well after its deadline, the caller abandons the VM, parks the thread, and raises `DeadlineError`.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from time import sleep
from typing import Any, Generic, NamedTuple, TypeVar

from ..model.errors import DeadlineError
from ..system.deadline import STUCK
from .vm import Vm

T = TypeVar("T")
R = TypeVar("R")

_POLL_SECONDS = 0.1
# Counting polls, and not seconds, is fair to a process that was suspended.
_POLLS_PAST_DEADLINE = 8
_POLLS_AFTER_INTERRUPT = 4


class _Outcome(NamedTuple):
    """What a function returned or raised, on its way to another thread."""

    value: Any = None
    error: BaseException | None = None

    @classmethod
    def of(cls, function: Callable[[], Any]) -> "_Outcome":
        try:
            return cls(value=function())
        except BaseException as error:
            return cls(error=error)

    def unwrap(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.value


class _Callback(NamedTuple):
    """A function that the Lua thread wants the caller's thread to run."""

    function: Callable[[], Any]
    reply: SimpleQueue[_Outcome]


class _LuaThread(threading.Thread):
    """Runs each function that is put in `work`, until it gets None."""

    def __init__(self) -> None:
        super().__init__(name="vfox-sdk Lua", daemon=True)
        self.work: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self.messages: SimpleQueue[_Outcome | _Callback] = SimpleQueue()
        self.is_busy = False
        self.start()

    def run(self) -> None:
        for function in iter(self.work.get, None):
            self.messages.put(_Outcome.of(function))

    def end(self) -> None:
        self.work.put(None)
        if not self.is_busy:
            self.join()


class _Kept(threading.local):
    """The Lua thread that `sharing_a_thread` keeps between the calls of one caller."""

    is_wanted = False
    thread: _LuaThread | None = None


_KEPT = _Kept()


def supervised_call(vm: Vm, part: str, function: str, *arguments: Any) -> tuple[Any, ...]:
    """Like `vm.call`, but it ends within a second of the deadline or of Ctrl-C, whatever Lua is doing.

    If Lua could not be stopped, `vm.is_abandoned` is true afterwards, and the VM is closed.
    """
    thread, _KEPT.thread = _KEPT.thread or _LuaThread(), None
    try:
        thread.is_busy = True
        thread.work.put(partial(copy_context().run, vm.call, part, function, *arguments))
        results: tuple[Any, ...] = _wait(thread, vm).unwrap()
        return results
    finally:
        if _KEPT.is_wanted and not _KEPT.thread and not thread.is_busy:
            _KEPT.thread = thread
        else:
            thread.end()


@contextmanager
def sharing_a_thread() -> Iterator[None]:
    """Let the supervised calls in this block use one thread. Starting one costs a sixth of a small test file."""
    was_wanted, _KEPT.is_wanted = _KEPT.is_wanted, True
    try:
        yield
    finally:
        thread, _KEPT.thread, _KEPT.is_wanted = _KEPT.thread, None, was_wanted
        if thread:
            thread.end()


class OnCallersThread(Generic[T, R]):
    """Wraps a user's handler, so that it runs on the user's own thread, where Ctrl-C reaches it too.

    The handler must not call into the VM that is waiting for it.
    """

    def __init__(self, handler: Callable[[T], R]) -> None:
        self._handler = handler

    def __call__(self, argument: T) -> R:
        thread = threading.current_thread()
        if not isinstance(thread, _LuaThread):
            return self._handler(argument)
        callback = _Callback(partial(self._handler, argument), SimpleQueue())
        thread.messages.put(callback)
        result: R = callback.reply.get().unwrap()
        return result


def _wait(thread: _LuaThread, vm: Vm) -> _Outcome:
    """The outcome of the thread's call. Meanwhile, run its callbacks and watch its deadline."""
    interrupt: BaseException | None = None
    # The VM's memory use at each poll since it should have stopped.
    memory_uses: list[int] = []
    while len(memory_uses) < (_POLLS_AFTER_INTERRUPT if interrupt else _POLLS_PAST_DEADLINE):
        try:
            message = thread.messages.get(timeout=_POLL_SECONDS)
            if isinstance(message, _Outcome):
                thread.is_busy = False
                vm.interrupt(None)
                return _Outcome(error=interrupt) if interrupt else message
            message.reply.put(_Outcome(error=interrupt) if interrupt else _Outcome.of(message.function))
            memory_uses.clear()
        except Empty:
            if interrupt or not vm.system.deadline.remaining:
                memory_uses.append(vm.memory_used)
            else:
                memory_uses.clear()
        except BaseException as error:
            # A signal's handler raised, as that of Ctrl-C does.
            interrupt = error
            vm.interrupt(error)

    error_to_raise = interrupt or _deadline_error(vm)
    # A thread that is in Python, or that allocates, may hold a lock. It ends by itself at its next instruction.
    if vm.is_in_lua and len(set(memory_uses)) == 1:
        _park(thread)
    vm.abandon()
    return _Outcome(error=error_to_raise)


def _deadline_error(vm: Vm) -> DeadlineError:
    if not vm.is_in_lua:
        return vm.system.deadline.error()
    place = vm.pattern_place.rstrip(": ")
    return DeadlineError(f"{STUCK}; the last new pattern was at {place}" if place else STUCK)


def _park(thread: threading.Thread) -> None:
    """Put a thread to sleep for good, or it would use a core until the program ends. Python has no way to do that."""
    import ctypes

    assert thread.ident
    if sys.platform == "win32":
        suspend_and_resume = 0x0002
        kernel = ctypes.WinDLL("kernel32")
        kernel.OpenThread.restype = ctypes.c_void_p
        handle = ctypes.c_void_p(kernel.OpenThread(suspend_and_resume, False, thread.ident))
        kernel.SuspendThread(handle)
        kernel.CloseHandle(handle)
    else:
        import signal

        # The thread gets a signal that programs hardly use, whose handler is C's `pause`.
        libc = ctypes.CDLL(None)
        libc.signal.restype = ctypes.c_void_p
        with _PARKING:
            previous_handler = ctypes.c_void_p(libc.signal(signal.SIGURG, libc.pause))
            signal.pthread_kill(thread.ident, signal.SIGURG)
            sleep(_POLL_SECONDS)
            libc.signal(signal.SIGURG, previous_handler)


_PARKING = threading.Lock()
