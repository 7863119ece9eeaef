"""One Lua state, and the only door between it and Python.

Our own Lua comes in parts, each named by its place in the package, such as `hosts/vfox/modules/http`. Python calls a
part's function with `Vm.call`. A part calls the `Services` class of the Python module with the same name.

Only plain data crosses, in both directions:

| Python | Lua |
|---|---|
| `None`, `bool`, `int`, `float` | nil, boolean, number |
| `str`, where bytes that are not UTF-8 are surrogate escapes; `bytes` too, towards Lua | string |
| `list`, `dict` | a table, copied. An empty table comes back as an empty `dict` |
| a `tuple` that a service returns | several results |

A service that raises `Raise` makes a Lua error. Any other exception unwinds Lua, through every `pcall`, and comes out
of `Vm.call` as itself.
"""

from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from ..model import limits
from ..model.errors import InputError, LimitError, LuaError, LuaErrorKind, VfoxSdkError
from ..model.text import to_bytes, to_text
from ..system.system import System
from .chunks import Compiler
from .engines import Engine, State

# lupa can't survive a failed allocation while it passes a value to Lua, so we stop short of the limit.
_MEMORY_RESERVE = 32 * limits.MIB
_WORK_OF_A_TICK = 100
_SCALARS = frozenset((int, float, bool, type(None)))


class Raise(Exception):
    """Raised by a service, it becomes a Lua error at the author's line. Any other exception aborts the call."""

    def __init__(self, message: str, kind: LuaErrorKind = "crash") -> None:
        super().__init__(message)
        self.kind = kind


class Latin1Data(NamedTuple):
    """Nested lists and dicts whose text has one character a byte, which lupa converts with no help from us."""

    value: Any


class PartServices:
    """The Python side of one part. Each method takes and gives plain data; a tuple is several results."""

    def __init__(self, vm: "Vm") -> None:
        self.vm = vm
        self.system = vm.system

    def close(self) -> None:
        """Release what the part still holds."""


@cache
def _services_class(part: str) -> type[PartServices]:
    services: type[PartServices] = import_module("vfox_sdk." + part.replace("/", ".")).Services
    return services


def _from_lua(value: Any) -> Any:
    """Text for strings, and a list or a dict for a table. Parts pass only tables that they built themselves."""
    kind = type(value)
    if kind is str:
        return value if value.isascii() else to_text(value.encode("latin-1"))
    # Each engine has a class of its own for tables.
    if kind.__name__ == "_LuaTable":
        if len(value):
            return [_from_lua(item) for item in value.values()]
        return {_from_lua(key): _from_lua(item) for key, item in value.items()}
    return value


def _encoded(value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return value if value.isascii() else to_bytes(value)
    if kind is dict:
        return {_encoded(key): _encoded(item) for key, item in value.items()}
    if kind is list or kind is tuple:
        return [_encoded(item) for item in value]
    return to_bytes(value) if isinstance(value, str) else value


class Vm:
    """Get one from `plugin.vms.start_vm`. `language` is the part that sets it up for authors."""

    def __init__(self, engine: Engine, language: str, system: System, compiler: Compiler) -> None:
        self._engine = engine
        self.system = system
        self.compiler = compiler
        self._services: dict[str, PartServices] = {}
        self._memory_alarm = limits.VM_MEMORY - _MEMORY_RESERVE
        self._abort: BaseException | None = None
        self._interrupt: BaseException | None = None
        self._calls_under_way = 0
        # Whether a call is under way and not waiting for a service.
        self.is_in_lua = False
        self.is_abandoned = False
        # A measure of time that a busy machine does not blur: one for each service call, and more for each tick.
        self.work_done = 0
        self.work_limit: int | None = None
        # Where the latest new pattern was used: the likeliest place for a call that never returns.
        self.pattern_place = ""
        self._state: State | None = engine.take_state()
        self._runtime = self._state.runtime
        self._enter = self._state.start(self._serve, self._tick, language)

    def close(self) -> None:
        """Free the state, and all that its parts hold."""
        services, self._services = self._services, {}
        for each in services.values():
            each.close()
        state = self._state
        self._enter = self._runtime = self._state = None
        if state and not self._calls_under_way and not self.is_abandoned:
            state.release()

    def interrupt(self, error: BaseException | None) -> None:
        """From another thread: make calls raise `error` as soon as they can. None lets them run again."""
        self._interrupt = error

    def abandon(self) -> None:
        """From another thread: close a VM whose call does not end. Should it wake, it can do nothing more."""
        self.is_abandoned = True
        self.interrupt(VfoxSdkError("the call was abandoned"))
        if not self.is_in_lua:
            # Closing a file would wait for the service that is blocked on it.
            self._services = {}
        self.close()

    def services(self, part: str) -> Any:
        """The Python side of a part, in this VM."""
        if part not in self._services:
            self._services[part] = _services_class(part)(self)
        return self._services[part]

    def check_open(self) -> None:
        """Refuse to go on once the VM is closed."""
        if self._enter is None:
            raise VfoxSdkError("the plugin is closed")

    def call(self, part: str, function: str, *arguments: Any) -> tuple[Any, ...]:
        """Call a function of a part, and give its results."""
        self.check_open()
        self._calls_under_way += 1
        self.is_in_lua = True
        try:
            outcome = self._enter(part, function, *map(self._to_lua, arguments))
        except self._engine.lupa.LuaMemoryError:
            outcome = "memory"
        except self._engine.lupa.LuaError:
            if self._abort is None:
                raise
            # The deadline's hook fired in the few instructions around the runtime's protected call. Any short call
            # lets the runtime finish what it was stopping.
            outcome = self._enter("lua/runtime", "counts")
        finally:
            self._calls_under_way -= 1
            self.is_in_lua = False
        status, *results = outcome if type(outcome) is tuple else (outcome,)
        if status == "ok":
            return tuple(map(_from_lua, results))
        if status == "failed":
            raise self.lua_error(_from_lua(results[0]))
        if status == "memory":
            raise _out_of_memory()
        abort, self._abort = self._abort, None
        # An interrupt that arrives between our guards comes back as Lua's error value.
        raise abort or results[0]

    def counters(self) -> dict[str, list[int]]:
        """What the probes of instrumented code have counted."""
        counted: dict[str, list[int]] = self.call("lua/runtime", "counts")[0]
        return counted

    def places(self, count: int) -> list[tuple[str, int]]:
        """The file and line of the authors' innermost frames, while Lua waits for Python."""
        return [(file, line) for file, line in self.call("lua/stack", "places", count)[0]]

    def lua_error(self, failure: dict[str, Any]) -> LuaError:
        """The error for a failure, as `stack.lua` describes one."""
        message = self.system.redact(failure["message"])
        return LuaError(
            message, failure.get("file"), failure.get("line"), failure.get("traceback", ""), failure["kind"]
        )

    def _to_lua(self, value: Any) -> Any:
        kind = type(value)
        if kind is str or kind is bytes:
            if len(value) > 65536:
                self.reserve(len(value))
            return value if kind is bytes or value.isascii() else to_bytes(value)
        if kind in _SCALARS:
            return value
        value = value.value if kind is Latin1Data else _encoded(value)
        if type(value) is dict or type(value) is list:
            self.reserve(128 * len(value))
            try:
                return self._runtime.table_from(value, recursive=True)
            except OverflowError:
                raise InputError("a number is too large for Lua; put it in quotes") from None
        return value

    def reserve(self, size: int) -> None:
        """Refuse to go on unless Lua has room for `size` more bytes."""
        room = self._memory_alarm - size
        if self._runtime.get_memory_used() > room:
            self._runtime.gccollect()
            if self._runtime.get_memory_used() > room:
                raise _out_of_memory()

    def _serve(self, part: str, method: str, *arguments: Any) -> tuple[Any, ...]:
        """Gives true and the results, false and a message for Lua to raise, or nil to abort."""
        self.is_in_lua = False
        self.work_done += 1
        try:
            if self._interrupt:
                raise self._interrupt
            if self._runtime.get_memory_used() > self._memory_alarm:
                self.reserve(0)
            results = getattr(self._services.get(part) or self.services(part), method)(*map(_from_lua, arguments))
            return (True, *map(self._to_lua, results)) if type(results) is tuple else (True, self._to_lua(results))
        except Raise as error:
            return False, to_bytes(str(error)), error.kind
        except BaseException as error:
            self._abort = error
            return None, None
        finally:
            self.is_in_lua = True
            # A traceback may keep this frame. lupa frees a table through the coroutine that passed it, and crashes
            # if Lua has collected that by then.
            del arguments

    def _tick(self) -> bool:
        """Lua asks this every 100,000 instructions or so. False aborts the call."""
        try:
            if self._interrupt:
                raise self._interrupt
            self.system.deadline.check()
            self.work_done += _WORK_OF_A_TICK
            if self.work_limit is not None and self.work_done > self.work_limit:
                raise LimitError("the call does far more work than expected")
        except BaseException as error:
            self._abort = error
            return False
        return True


def _out_of_memory() -> LimitError:
    return LimitError(f"Lua needs more memory than the limit of {limits.in_mib(limits.VM_MEMORY)}")
