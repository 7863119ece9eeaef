"""Lua 5.2 bytecode, which a VM loads several times faster than source."""

import struct

from lupa import lua52

from ..model.text import to_bytes

_DUMP = b"local code, name = ... local chunk = load(code, name) return chunk and string.dump(chunk) or code"
_HEADER_SIZE = 18
_INT, _SIZE = struct.Struct("i"), struct.Struct("N")
# The size of a constant by its type: nil, boolean and number. Any other is a string.
_CONSTANT_SIZES = {0: 0, 1: 1, 3: 8}


def precompile(code: bytes, chunk_name: str) -> bytes:
    """Bytecode, or the same text if it does not compile: loading it will say why."""
    bytecode: bytes = lua52.LuaRuntime(encoding=None).execute(_DUMP, code, to_bytes(chunk_name))
    return bytecode


def without_variable_names(bytecode: bytes) -> bytes:
    """Nobody sees the names in our own parts, and interning them is a tenth of what a new VM costs."""
    kept, at, kept_from = [], _HEADER_SIZE, 0

    def count() -> int:
        nonlocal at
        at += _INT.size
        return int(_INT.unpack_from(bytecode, at - _INT.size)[0])

    def skip(size: int) -> None:
        nonlocal at
        at += size

    def skip_string(then: int = 0) -> None:
        skip(_SIZE.size + _SIZE.unpack_from(bytecode, at)[0] + then)

    def walk_function() -> None:
        nonlocal kept_from
        skip(2 * _INT.size + 3)  # its lines, parameters and stack size
        skip(4 * count())  # instructions
        for _ in range(count()):
            size = _CONSTANT_SIZES.get(bytecode[at])
            skip(1)
            skip_string() if size is None else skip(size)
        for _ in range(count()):
            walk_function()
        skip(2 * count())  # upvalues
        skip_string()  # the chunk's name
        skip(_INT.size * count())  # the line of each instruction
        kept.append(bytecode[kept_from:at] + 2 * _INT.pack(0))
        for _ in range(count()):
            skip_string(then=2 * _INT.size)
        for _ in range(count()):
            skip_string()
        kept_from = at

    walk_function()
    return b"".join(kept)
