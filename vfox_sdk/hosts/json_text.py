"""What the `json` modules of all hosts have in common."""

from ..model import limits

# What a table or a string costs Lua, at most, besides its content.
_BYTES_PER_ITEM = 100


def lua_size(source: str) -> int:
    """An upper bound for the memory that Lua needs for a decoded JSON text."""
    # Only a very large text is worth counting.
    items = sum(map(source.count, ",[{")) if len(source) > limits.MIB else len(source)
    return len(source) + _BYTES_PER_ITEM * items
