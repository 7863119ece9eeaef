"""From source to what Lua 5.1 loads. mise has no dialect, so the engine's own parser has the last word."""

from functools import lru_cache

from ...lua.chunks import Chunk
from ...lua.edits import TokenEdits
from ...lua.engines import LUA_51
from ...lua.syntax.parser import parse
from ...model import limits
from ...model.errors import LuaError


def translate(name: str, source: bytes) -> TokenEdits:
    """The source's tokens, unchanged."""
    return TokenEdits(parse(source, name, has_goto=False))


@lru_cache(maxsize=512)
def _chunk(name: str, source: bytes) -> Chunk:
    if len(source) > limits.SOURCE_SIZE or not source[:1].isascii():
        # Our parser names the limit or the byte-order mark, where the engine would report an odd symbol.
        translate(name, source)
    if source.startswith(b"\x1b"):
        raise LuaError(f"{name}:1: the file is bytecode, which is not loaded", name, 1)
    return Chunk(LUA_51.precompile, name, source)


def compile_chunk(name: str, source: bytes) -> bytes:
    """The code that a VM loads for this source."""
    return _chunk(name, source).code()
