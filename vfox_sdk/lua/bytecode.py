"""Lua 5.2 bytecode, which a VM loads several times faster than source."""

import struct

from lupa import lua52

from ..model.text import to_bytes

_DUMP = b"local code, name = ... local chunk = load(code, name) return chunk and string.dump(chunk) or code"
_HEADER_SIZE = 18
_INT, _SIZE = struct.Struct("i"), struct.Struct("N")
_STRING = 4
# The size of any other constant, by its type: nil, boolean and number.
_CONSTANT_SIZES = {0: 0, 1: 1, 3: 8}


def precompile(code: bytes, chunk_name: str) -> bytes:
    """Bytecode, or the same text if it does not compile: loading it will say why."""
    bytecode: bytes = lua52.LuaRuntime(encoding=None).execute(_DUMP, code, to_bytes(chunk_name))
    return bytecode


def without_variable_names(bytecode: bytes) -> bytes:
    """Nobody sees the names in our own parts, and interning them is a tenth of what a new VM costs."""
    kept, kept_from = [], 0
    int_at, size_at, int_size, size_size = _INT.unpack_from, _SIZE.unpack_from, _INT.size, _SIZE.size

    def walk_function(at: int) -> int:
        nonlocal kept_from
        at += 2 * int_size + 3  # its lines, parameters and stack size
        at += int_size + 4 * int_at(bytecode, at)[0]  # instructions
        constants, at = int_at(bytecode, at)[0], at + int_size
        for _ in range(constants):
            kind = bytecode[at]
            at += 1 + (size_size + size_at(bytecode, at + 1)[0] if kind == _STRING else _CONSTANT_SIZES[kind])
        functions, at = int_at(bytecode, at)[0], at + int_size
        for _ in range(functions):
            at = walk_function(at)
        at += int_size + 2 * int_at(bytecode, at)[0]  # upvalues
        at += size_size + size_at(bytecode, at)[0]  # the chunk's name
        at += int_size + int_size * int_at(bytecode, at)[0]  # the line of each instruction
        kept.append(bytecode[kept_from:at] + bytes(2 * int_size))
        # The names of locals, each with its range, and then those of upvalues.
        for extra in (2 * int_size, 0):
            names, at = int_at(bytecode, at)[0], at + int_size
            for _ in range(names):
                at += size_size + size_at(bytecode, at)[0] + extra
        kept_from = at
        return int(at)

    walk_function(_HEADER_SIZE)
    return b"".join(kept)
