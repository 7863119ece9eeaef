"""An author's code in the form that a VM loads."""

from collections.abc import Callable

from .engines import Engine

# Takes a chunk's name and its source, and gives text or bytecode for the engine. It may raise a `LuaError`.
Compiler = Callable[[str, bytes], bytes]


class Chunk:
    """Code that becomes bytecode when a second VM asks for it. Most test files run once."""

    def __init__(self, engine: Engine, name: str, code: bytes) -> None:
        self._engine, self._name, self._code = engine, name, code
        self._uses = 0

    def code(self) -> bytes:
        """What a VM should load."""
        self._uses += 1
        if self._uses == 2:
            self._code = self._engine.precompile(self._code, "@" + self._name)
        return self._code
