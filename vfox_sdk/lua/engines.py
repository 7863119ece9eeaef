"""The versions of C Lua that we run on."""

from collections.abc import Callable
from functools import cached_property
from os import path
from typing import Any

from ..model import limits
from ..model.text import to_bytes

_PACKAGE_DIR = path.dirname(path.dirname(path.abspath(__file__)))
# Our own Lua has this name in every stack frame, which is how it is told from an author's.
_OUR_CHUNK_NAME = "=[vfox]"
_DUMP = b"""
local code, name = ...
local chunk = (loadstring or load)(code, name)
return chunk and string.dump(chunk) or code
"""


def _refuse_attribute(*_: object) -> None:
    raise AttributeError


class Engine:
    """One of lupa's builds of Lua. It is imported when it is first used."""

    def __init__(self, import_lupa: Callable[[], Any], first_part: str) -> None:
        self._import_lupa = import_lupa
        # The part that a new VM runs, which gives the function that Python enters by.
        self.first_part = first_part
        self._parts: dict[str, bytes] = {}

    @cached_property
    def lupa(self) -> Any:
        """lupa's module for this version."""
        return self._import_lupa()

    def new_state(self) -> Any:
        """A Lua state that can't look into Python's objects, nor pass the memory limit."""
        # With Latin-1, any Lua string can become a Python one and return unchanged.
        return self.lupa.LuaRuntime(
            encoding="latin-1",
            register_eval=False,
            register_builtins=False,
            unpack_returned_tuples=True,
            attribute_filter=_refuse_attribute,
            overflow_handler=float,
            max_memory=limits.VM_MEMORY,
        )

    def precompile(self, code: bytes, chunk_name: str) -> bytes:
        """Bytecode, which loads several times faster. Text that does not compile stays text: loading it says why."""
        bytecode: bytes = self.lupa.LuaRuntime(encoding=None).execute(_DUMP, code, to_bytes(chunk_name))
        return bytecode

    def precompile_ours(self, code: bytes) -> bytes:
        """Bytecode for Lua of our own, which tracebacks leave out."""
        return self.precompile(code, _OUR_CHUNK_NAME)

    def part_bytecode(self, part: str) -> bytes:
        """One of our Lua files, named by its place in the package. A process compiles it once."""
        if part not in self._parts:
            with open(path.join(_PACKAGE_DIR, *f"{part}.lua".split("/")), "rb") as file:
                self._parts[part] = self.precompile_ours(file.read())
        return self._parts[part]


def _lua52() -> Any:
    from lupa import lua52

    return lua52


def _lua51() -> Any:
    from lupa import lua51

    return lua51


LUA_51 = Engine(_lua51, "lua/lua51")
LUA_52 = Engine(_lua52, "lua/runtime")
