"""From gopher-lua source to what Lua 5.2 loads. A process translates each text once."""

from functools import lru_cache

from ...lua.chunks import Chunk
from ...lua.engines import LUA_52
from ...lua.syntax.parser import parse
from .translate import Translation


def translate(name: str, source: bytes) -> Translation:
    """The source's tokens, edited to mean on Lua 5.2 what they mean on vfox."""
    return Translation(parse(source, name))


@lru_cache(maxsize=512)
def _chunk(name: str, source: bytes) -> Chunk:
    return Chunk(LUA_52.precompile, name, translate(name, source).render().encode("latin-1"))


def compile_chunk(name: str, source: bytes) -> bytes:
    """The code that a VM loads for this source."""
    return _chunk(name, source).code()
