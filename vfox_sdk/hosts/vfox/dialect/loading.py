"""Find, read and translate the authors' code."""

import os
from collections.abc import Mapping

from ....lua.syntax.parser import read_source
from ....lua.vm import PartServices
from ....model.errors import LuaError, os_cause
from ....model.text import to_bytes
from ..compiler import compile_chunk
from ..description import HOST

_DEFAULT_PATH = (
    ".\\?.lua" if os.name == "nt" else "./?.lua;/usr/local/share/lua/5.1/?.lua;/usr/local/share/lua/5.1/?/init.lua"
)


class Services(PartServices):
    def package_settings(self) -> tuple[str, str, Mapping[str, str]]:
        return _DEFAULT_PATH, f"{os.sep}\n;\n?\n!\n-\n", HOST.modules

    def compile_file(self, path: str, keep_shebang: bool = False) -> bytes | tuple[None, str]:
        try:
            return self.vm.compiler(path, read_source(self.system.files.for_reading(path), keep_shebang=keep_shebang))
        except (OSError, ValueError) as error:
            return None, f"open {path}: {os_cause(error)}"
        except LuaError as error:
            return None, str(error)

    def compile_text(self, name: str, source: str) -> bytes | tuple[None, str]:
        try:
            return compile_chunk(name, to_bytes(source))
        except LuaError as error:
            return None, str(error)

    def find_module(self, name: str, search_path: str) -> str | tuple[None, str]:
        candidates = [pattern.replace("?", name.replace(".", os.sep)) for pattern in search_path.split(";")]
        for path in candidates:
            if "\0" not in path and os.path.exists(self.system.files.for_reading(path)):
                return path
        return None, "\n\t".join(f"stat {path}: no such file or directory" for path in candidates)
