"""The versions of C Lua that we run on."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from os import path
from typing import Any

from ..model import limits
from ..model.text import to_bytes
from .chunks import Chunk

_PACKAGE_DIR = path.dirname(path.dirname(path.abspath(__file__)))
# Our own Lua has this name in every stack frame, which is how it is told from an author's.
_OUR_CHUNK_NAME = "=[vfox]"
_MOST_IDLE_STATES = 4
# Beyond this, a new state costs little beside the work, and an old one would keep its grown stack and tables.
_MOST_MEMORY_TO_REUSE = 16 * limits.MIB
_DUMP = b"""
local code, name = ...
local chunk = (loadstring or load)(code, name)
return chunk and string.dump(chunk) or code
"""


def _refuse_attribute(*_: object) -> None:
    raise AttributeError


class State:
    """A Lua state that can't look into Python's objects, nor pass the memory limit. One VM has it at a time."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        # With Latin-1, any Lua string can become a Python one and return unchanged.
        self.runtime = engine.lupa.LuaRuntime(
            encoding="latin-1",
            register_eval=False,
            register_builtins=False,
            unpack_returned_tuples=True,
            attribute_filter=_refuse_attribute,
            overflow_handler=float,
            max_memory=limits.VM_MEMORY,
        )
        functions = self.runtime.execute(engine.part_code(engine.first_part), engine.part_code, name=_OUR_CHUNK_NAME)
        self._start, self._clear = functions if isinstance(functions, tuple) else (functions, None)

    def start(self, serve: Callable[..., Any], tick: Callable[[], bool], language_part: str) -> Any:
        """Set a VM up, and give the function that Python enters it by. `runtime.lua` uses the arguments."""
        return self._start(serve, tick, language_part)

    def release(self) -> None:
        """End the VM, which must not be in a call, and keep the state for the next one if the engine allows."""
        if self._clear and self.runtime.get_memory_used() < _MOST_MEMORY_TO_REUSE:
            # The VM's deadline may have passed, and its hook may still fire. Then the state is not kept.
            with suppress(self._engine.lupa.LuaError):
                self._clear()
                self._engine.idle_states.append(self)


class Engine:
    """One of lupa's builds of Lua. It is imported when it is first used."""

    def __init__(self, import_lupa: Callable[[], Any], first_part: str) -> None:
        self._import_lupa = import_lupa
        # The part that a new state runs. It gives a function that starts a VM, and may give one that clears it away.
        self.first_part = first_part
        self.idle_states: deque[State] = deque(maxlen=_MOST_IDLE_STATES)
        self._parts: dict[str, Chunk] = {}

    @cached_property
    def lupa(self) -> Any:
        """lupa's module for this version."""
        return self._import_lupa()

    def take_state(self) -> State:
        """A state for a new VM."""
        try:
            return self.idle_states.pop()
        except IndexError:
            return State(self)

    def precompile(self, code: bytes, chunk_name: str) -> bytes:
        """Bytecode, which loads several times faster. Text that does not compile stays text: loading it says why."""
        bytecode: bytes = self.lupa.LuaRuntime(encoding=None).execute(_DUMP, code, to_bytes(chunk_name))
        return bytecode

    def part_code(self, part: str, must_be_bytecode: bool = False) -> bytes:
        """One of our Lua files, named by its place in the package."""
        if part not in self._parts:
            with open(path.join(_PACKAGE_DIR, *f"{part}.lua".split("/")), "rb") as file:
                self._parts[part] = Chunk(self.precompile, _OUR_CHUNK_NAME, file.read(), is_file=False)
        code = self._parts[part].code()
        return self.precompile(code, _OUR_CHUNK_NAME) if must_be_bytecode else code


def _lua52() -> Any:
    from lupa import lua52

    return lua52


def _lua51() -> Any:
    from lupa import lua51

    return lua51


LUA_51 = Engine(_lua51, "lua/lua51")
LUA_52 = Engine(_lua52, "lua/lua52")
