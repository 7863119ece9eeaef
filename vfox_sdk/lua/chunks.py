"""Code in the form that a VM loads."""

from collections.abc import Callable

# Takes a chunk's name and its source, and gives text or bytecode for the engine. It may raise a `LuaError`.
Compiler = Callable[[str, bytes], bytes]


class Chunk:
    """Code that becomes bytecode when it is asked for a second time. Most test files run once.

    `precompile` is the engine's, and takes the code and the chunk's name.
    """

    def __init__(
        self, precompile: Callable[[bytes, str], bytes], name: str, code: bytes, *, is_file: bool = True
    ) -> None:
        self._precompile, self._code = precompile, code
        # That is how Lua marks a file's name.
        self._name = "@" + name if is_file else name
        self._uses = 0

    def code(self) -> bytes:
        """What a VM should load."""
        self._uses += 1
        if self._uses == 2:
            self._code = self._precompile(self._code, self._name)
        return self._code
