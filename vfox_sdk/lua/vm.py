"""One Lua state, and the only door between it and Python.

Our own Lua comes in parts, each named by its place in the package (`lua/modules/http`). A part is loaded when it
is first used, and calls the `Services` class of the Python module with the same name. Only plain data crosses.
"""

from functools import cache
from importlib import import_module
from os import path
from typing import Any, NamedTuple

from lupa import lua52

from ..hosts.vfox.chunks import Compiler, compile_chunk
from ..model import limits
from ..model.errors import LimitError, LuaError, VfoxSdkError
from ..model.text import to_bytes, to_text
from ..system.system import System
from .bytecode import precompile, without_variable_names

_PACKAGE_DIR = path.dirname(path.dirname(path.abspath(__file__)))
# lupa can't survive a failed allocation while it passes a value to Lua, so we stop short of the limit.
_MEMORY_RESERVE = 32 * limits.MIB
_SCALARS = frozenset((int, float, bool, type(None)))
_LuaTable = type(lua52.LuaRuntime().table())


# The VMs that are in a call. Nothing can interrupt a C function of Lua's, so a program may want to watch them.
BUSY: list["Vm"] = []


class Raise(Exception):
    """Raised by a service, it becomes a Lua error at the author's line. Any other exception aborts the call."""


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
def part_bytecode(part: str) -> bytes:
    with open(path.join(_PACKAGE_DIR, *f"{part}.lua".split("/")), "rb") as file:
        return without_variable_names(precompile(file.read(), "=[vfox]"))


@cache
def _services_class(part: str) -> type[PartServices]:
    services: type[PartServices] = import_module("vfox_sdk." + part.replace("/", ".")).Services
    return services


def _refuse_attribute(*_: object) -> None:
    raise AttributeError


def _from_lua(value: Any) -> Any:
    """Text for strings, and a list or a dict for a table. Parts pass only tables that they built themselves."""
    kind = type(value)
    if kind is str:
        return value if value.isascii() else to_text(value.encode("latin-1"))
    if kind is _LuaTable:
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
    def __init__(self, system: System, compiler: Compiler = compile_chunk) -> None:
        self.system = system
        self.compiler = compiler
        self._services: dict[str, PartServices] = {}
        self._memory_alarm = limits.VM_MEMORY - _MEMORY_RESERVE
        self._abort: BaseException | None = None
        # Where the latest new pattern was used: the likeliest place for a call that never returns.
        self.pattern_place = ""
        # With Latin-1, any Lua string can become a Python one and return unchanged.
        self._runtime = lua52.LuaRuntime(
            encoding="latin-1",
            register_eval=False,
            register_builtins=False,
            unpack_returned_tuples=True,
            attribute_filter=_refuse_attribute,
            overflow_handler=float,
            max_memory=limits.VM_MEMORY,
        )
        self._enter = self._runtime.execute(part_bytecode("lua/runtime"), self._serve, self._tick, part_bytecode)

    def close(self) -> None:
        services, self._services = self._services, {}
        for each in services.values():
            each.close()
        self._enter = self._runtime = None

    def services(self, part: str) -> Any:
        if part not in self._services:
            self._services[part] = _services_class(part)(self)
        return self._services[part]

    def call(self, part: str, function: str, *arguments: Any) -> tuple[Any, ...]:
        """Call a function of a part, and give its results."""
        if self._enter is None:
            raise VfoxSdkError("the plugin is closed")
        BUSY.append(self)
        try:
            outcome = self._enter(part, function, *map(self._to_lua, arguments))
        except lua52.LuaMemoryError:
            outcome = "memory"
        finally:
            BUSY.remove(self)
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
        counted: dict[str, list[int]] = self.call("hosts/vfox/dialect/loading", "counters")[0]
        return counted

    def lua_error(self, failure: dict[str, Any]) -> LuaError:
        message = self.system.redact(failure["message"])
        return LuaError(message, failure.get("file"), failure.get("line"), failure.get("traceback", ""))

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
            return self._runtime.table_from(value, recursive=True)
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
        try:
            if self._runtime.get_memory_used() > self._memory_alarm:
                self.reserve(0)
            results = getattr(self._services.get(part) or self.services(part), method)(*map(_from_lua, arguments))
            return (True, *map(self._to_lua, results)) if type(results) is tuple else (True, self._to_lua(results))
        except Raise as error:
            return False, to_bytes(str(error))
        except BaseException as error:
            self._abort = error
            return None, None

    def _tick(self) -> bool:
        try:
            self.system.deadline.check()
        except BaseException as error:
            self._abort = error
            return False
        return True


def _out_of_memory() -> LimitError:
    return LimitError(f"Lua needs more memory than the limit of {limits.in_mib(limits.VM_MEMORY)}")
