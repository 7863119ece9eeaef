"""Find, read and translate the authors' code."""

import os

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
    """The Python side of `loading.lua`. What can fail gives nil and why."""

    def package_settings(self) -> dict[str, object]:
        """`package.path`, `package.config`, and the part behind each module that needs no file."""
        return {"path": _DEFAULT_PATH, "config": f"{os.sep}\n;\n?\n!\n-\n", "modules": HOST.modules}

    def compile_file(self, path: str, keep_shebang: bool = False) -> bytes | tuple[None, str]:
        """The code to load for a file, with the VM's probes or faults in it."""
        try:
            return self.vm.compiler(
                path, read_source(self.system.files.for_reading_whole(path), keep_shebang=keep_shebang)
            )
        except (OSError, ValueError) as error:
            return None, f"open {path}: {os_cause(error)}"
        except LuaError as error:
            return None, str(error)

    def compile_text(self, name: str, source: str) -> bytes | tuple[None, str]:
        """The code to load for a string."""
        try:
            return compile_chunk(name, to_bytes(source))
        except LuaError as error:
            return None, str(error)

    def find_module(self, name: str, search_path: str) -> str | tuple[None, str]:
        """The first file that the search path gives for a module."""
        candidates = [pattern.replace("?", name.replace(".", os.sep)) for pattern in search_path.split(";")]
        for path in candidates:
            if "\0" not in path and os.path.exists(self.system.files.for_reading(path)):
                return path
        return None, "\n\t".join(f"stat {path}: no such file or directory" for path in candidates)
