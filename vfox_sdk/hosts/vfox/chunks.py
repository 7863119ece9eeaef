"""Lua code in the form that a VM loads, kept so that a process translates and compiles each text once."""

from collections.abc import Callable
from functools import lru_cache

from ...lua.bytecode import precompile
from ...lua.syntax.parser import parse
from .translate import Translation

# Takes a chunk's name and its source, and gives Lua 5.2 text or bytecode.
Compiler = Callable[[str, bytes], bytes]


class Chunk:
    """Translated code, which becomes bytecode when a second VM asks for it. Most test files run once."""

    def __init__(self, name: str, translation: Translation) -> None:
        self._name = name
        self._code = translation.render().encode("latin-1")
        self._uses = 0

    def code(self) -> bytes:
        self._uses += 1
        if self._uses == 2:
            self._code = precompile(self._code, "@" + self._name)
        return self._code


@lru_cache(maxsize=512)
def _chunk(name: str, source: bytes) -> Chunk:
    return Chunk(name, Translation(parse(source, name)))


def compile_chunk(name: str, source: bytes) -> bytes:
    return _chunk(name, source).code()
