"""Keep the deadline of a call that can't be interrupted.

A VM looks at its deadline between Lua instructions, so it never does inside one C function, such as a pattern that
backtracks. A supervised call therefore runs on a second thread, while the caller waits and watches. If the call is
still there well after its deadline, the caller abandons the VM and raises `DeadlineError`. Python can't stop the
thread, so it runs on until its process ends.
"""

from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from queue import Empty
from threading import current_thread
from typing import Any, Generic, TypeVar

from ..model.errors import DeadlineError
from ..system.parallel.threads import CallThread, Outcome, call_thread
from .vm import Vm

T = TypeVar("T")
R = TypeVar("R")

_POLL_SECONDS = 0.1
# Counting polls, and not seconds, is fair to a process that was suspended.
_POLLS_PAST_DEADLINE = 8
_POLLS_AFTER_INTERRUPT = 4
_STUCK = (
    "deadline exceeded in code that can't be interrupted, such as a pattern that backtracks, "
    "so a core stays busy until its process ends"
)


def supervised_call(vm: Vm, part: str, function: str, *arguments: Any) -> tuple[Any, ...]:
    """Like `vm.call`, but it ends within a second of the deadline or of Ctrl-C, whatever Lua is doing.

    If Lua could not be stopped, `vm.is_abandoned` is true afterwards, and the VM is closed.
    """
    with call_thread() as thread:
        thread.begin(partial(copy_context().run, vm.call, part, function, *arguments))
        results: tuple[Any, ...] = _wait(thread, vm).unwrap()
        return results


class OnCallersThread(Generic[T, R]):
    """Wraps a user's handler, so that it runs on the user's own thread, where Ctrl-C reaches it too.

    The handler must not call into the VM that is waiting for it.
    """

    def __init__(self, handler: Callable[[T], R]) -> None:
        self._handler = handler

    def __call__(self, argument: T) -> R:
        thread = current_thread()
        if not isinstance(thread, CallThread):
            return self._handler(argument)
        result: R = thread.call_back(partial(self._handler, argument))
        return result


def _wait(thread: CallThread, vm: Vm) -> Outcome:
    """The outcome of the thread's call. Meanwhile, run its callbacks and watch its deadline."""
    interrupt: BaseException | None = None
    # Since the call should have stopped.
    polls = 0
    while polls < (_POLLS_AFTER_INTERRUPT if interrupt else _POLLS_PAST_DEADLINE):
        try:
            message = thread.messages.get(timeout=_POLL_SECONDS)
            if isinstance(message, Outcome):
                vm.interrupt(None)
                return Outcome(error=interrupt) if interrupt else message
            message.reply.put(Outcome(error=interrupt) if interrupt else Outcome.of(message.function))
            polls = 0
        except Empty:
            polls = polls + 1 if interrupt or not vm.system.deadline.remaining else 0
        except BaseException as error:
            # A signal's handler raised, as that of Ctrl-C does.
            interrupt = error
            vm.interrupt(error)

    outcome = Outcome(error=interrupt or _deadline_error(vm))
    # A thread that is in Python may hold a lock that others need. It ends by itself when it next asks the VM.
    if vm.is_in_lua:
        thread.give_way()
    vm.abandon()
    return outcome


def _deadline_error(vm: Vm) -> DeadlineError:
    if not vm.is_in_lua:
        return vm.system.deadline.error()
    place = vm.pattern_place.rstrip(": ")
    return DeadlineError(f"{_STUCK}; the last new pattern was at {place}" if place else _STUCK)
