"""Code in the form that a VM loads."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .engines import Engine

# Takes a chunk's name and its source, and gives text or bytecode for the engine. It may raise a `LuaError`.
Compiler = Callable[[str, bytes], bytes]


class Chunk:
    """Code that becomes bytecode when it is asked for a second time. Most test files run once."""

    def __init__(self, engine: "Engine", name: str, code: bytes, *, is_file: bool = True) -> None:
        self._engine, self._code = engine, code
        # That is how Lua marks a file's name.
        self._name = "@" + name if is_file else name
        self._uses = 0

    def code(self) -> bytes:
        """What a VM should load."""
        self._uses += 1
        if self._uses == 2:
            self._code = self._engine.precompile(self._code, self._name)
        return self._code
