"""Read a checksum file by running the very Lua that generated plugins read it with."""

from collections.abc import Callable
from functools import cache

from ..model.templates import TEMPLATES
from ..model.text import to_bytes
from .engines import LUA_51

# No line with a checksum is longer, and Lua's patterns are slow on some that are.
_LONGEST_LINE = 2000


@cache
def _reader() -> Callable[[bytes, bytes, bool], bytes | None]:
    code = (TEMPLATES / "parts" / "checksum_file.lua").read_bytes() + b"return checksum_in"
    reader: Callable[[bytes, bytes, bool], bytes | None] = LUA_51.lupa.LuaRuntime(encoding=None).execute(code)
    return reader


def checksum_in(content: bytes, name: str, *, is_own: bool = False) -> str | None:
    """The checksum that a file gives for the download `name`. One that `is_own`, as NAME.sha256 is, may omit it."""
    # Without its zero bytes, UTF-16 reads as ASCII.
    lines = (line for line in content.replace(b"\0", b"").splitlines() if len(line) <= _LONGEST_LINE)
    digest = _reader()(b"\n".join(lines), to_bytes(name), is_own)
    return digest.decode().lower() if digest else None
