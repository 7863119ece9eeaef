"""The Python side of `language.lua`: find, read and compile the authors' code."""

import os
import re
from collections.abc import Mapping

from ...lua.edits import with_own_names
from ...lua.syntax.parser import read_source
from ...lua.vm import PartServices
from ...model.errors import LuaError, os_cause
from .description import HOST
from .release import RELEASE

_PROBE_MARK = with_own_names("$counters").encode()


class Services(PartServices):
    """What `language.lua` asks of Python."""

    def modules(self) -> Mapping[str, str]:
        """The part behind each built-in module."""
        return HOST.modules

    def later_module(self, name: str) -> str | None:
        """The part behind a module that a later mise has, if this is one."""
        return HOST.later_modules.get(name)

    def release(self) -> str:
        """The mise that messages speak of."""
        return RELEASE

    def compile_file(self, path: str, keep_shebang: bool | None) -> tuple[bytes | None, str]:
        """The code and "has probes" or "plain", or nil and why there is no code."""
        try:
            source = read_source(self.system.files.for_reading_whole(path), keep_shebang=bool(keep_shebang))
            code = self.vm.compiler(path, source)
        except (OSError, ValueError) as error:
            return None, f"cannot open {path}: {os_cause(error)}"
        except LuaError as error:
            return None, str(error)
        return code, "has probes" if _PROBE_MARK in code else "plain"

    def syntax_error(self, path: str, problem: str) -> str:
        """The message for a file that does not compile. Lua 5.1's words for a `goto` never name it."""
        number = re.match(r":(\d+): ", problem)
        lines = read_source(self.system.files.for_reading(path)).splitlines()
        line = b"".join(lines[int(number[1]) - 1 :][:1]) if number else b""
        has_goto = re.search(rb"\bgoto\s+\w|::\s*\w+\s*::", line)
        return path + problem + (f"\n  hint: mise runs Lua 5.1, which has no `goto` ({RELEASE})." if has_goto else "")

    def find_module(self, name: str, search_path: str) -> str | tuple[None, str]:
        """The module's file, or nil and the places that were tried."""
        candidates = [pattern.replace("?", name.replace(".", os.sep)) for pattern in search_path.split(";") if pattern]
        for path in candidates:
            if "\0" not in path and os.path.exists(self.system.files.for_reading(path)):
                return path
        return None, "".join(f"\n\tno file '{path}'" for path in candidates)
