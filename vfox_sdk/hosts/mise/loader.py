"""The Python side of `loader.lua`."""

import os
from contextlib import closing
from typing import Any

from ...lua.vm import Raise
from ...model.platform import native_platform
from ...model.text import for_system
from ...system.disk.files import with_native_separators
from ...system.programs.environment import variable_name
from ..description import LoaderServices
from .description import HOST
from .options import hook_variables, seen_options
from .results import ToolList

# The vfox release that mise claims to be.
_RUNTIME_VERSION = "0.6.0"
# Where Rust's name for a processor is not Go's. mise renames only x86_64 and aarch64.
_RUST_NAMES = {"386": "x86", "ppc64le": "powerpc64", "ppc64": "powerpc64", "loong64": "loongarch64"}


def _native_libc() -> str:
    is_musl = native_platform().os == "linux" and "CS_GNU_LIBC_VERSION" not in getattr(os, "confstr_names", ())
    return "musl" if is_musl else "gnu"


class Services(LoaderServices):
    """What `loader.lua` asks of Python."""

    _os_type = ""
    _directory = ""

    def native_path(self, path: str) -> str:
        """A path that we must take apart. A plugin that believes it is on Windows may have written backslashes."""
        return with_native_separators(path) if self._os_type == "windows" else path

    def hook_names(self) -> list[str]:
        """The hooks that mise calls."""
        return list(HOST.hooks)

    def layout(self, directory: str) -> tuple[list[str] | None, str]:
        """The files to run and `package.path`, or nil and why the plugin is refused."""
        layout = HOST.layout(for_system(directory))
        if layout.problem:
            return None, layout.problem
        files, patterns = layout.absolute(for_system(directory))
        self._directory = directory
        # Which hook a file is loaded for may not be known yet, and it may fetch as it loads.
        self._set_env_hook(any(file.endswith(("mise_env.lua", "mise_path.lua")) for file in files), {})
        return files, ";".join(patterns)

    def runtime(self, directory: str, os_type: str, arch_type: str) -> dict[str, str]:
        """The fields of `RUNTIME`."""
        self._os_type = os_type
        fields = {
            "osType": os_type,
            "archType": _RUST_NAMES.get(arch_type, arch_type),
            "version": _RUNTIME_VERSION,
            "pluginDirPath": directory,
        }
        if os_type == "linux":
            chosen = self.system.env.get("MISE_LIBC", "").replace("glibc", "gnu")
            fields["envType"] = chosen if chosen in ("gnu", "musl") else _native_libc()
        return fields

    def cache_folder(self) -> str:
        """`RUNTIME.cacheDirPath`, which starts empty and is never the user's own cache."""
        return self.system.own_folder("cache")

    def set_environment(self, variables: dict[str, str]) -> None:
        """Make these all the variables that mise started with."""
        self.system.env = {variable_name(name): value for name, value in variables.items()}

    def begin_hook(self, hook: str, options: dict[str, Any]) -> dict[str, Any]:
        """Make the hook's environment, and give its `ctx.options`."""
        if self.exact_context is None:
            # In a Lua test, `{}` is likelier a list than a table.
            exact: dict[str, Any] = {key: [] if value == {} else value for key, value in options.items()}
        else:
            exact = {key: self.exact_context["options"].get(key, value) for key, value in options.items()}
        self.vm.services("hosts/mise/commands").begin_hook(hook_variables(hook, exact))
        self.system.learn_options(exact)
        self._set_env_hook(HOST.hooks[hook].kind == "env", exact)
        return seen_options(hook, options)

    def _set_env_hook(self, is_env_hook: bool, options: dict[str, Any]) -> None:
        self.system.env_hook = None
        if is_env_hook:
            from ...system.origins import EnvHook

            project = (self.exact_context or {}).get("config_root", "")
            self.system.env_hook = EnvHook(self._directory, options, project)

    def skip_if_optional(self, name: str) -> bool:
        """Whether mise does without this hook when it has no file. A caller who asked for it by name is told."""
        hook = HOST.hooks[name]
        # A search that finds nothing fails.
        is_skipped = not hook.required and hook.result is not ToolList
        if is_skipped:
            self.system.output(f"warning: mise skips {name}, since there is no hooks/{hook.file}.lua\n".encode())
        return is_skipped

    def available_versions(self, directory: str, os_type: str, arch_type: str) -> tuple[list[str], bool]:
        """Call Available in a VM of its own. Gives the versions, and whether it had to wait for a request."""
        requests_before = len(self.system.requests)
        with closing(self.start_another_vm()) as other:
            result, failure = other.call(HOST.loader, "load", directory, os_type, arch_type)
            if not failure:
                result, failure = other.call(HOST.loader, "call", "Available", {})
        if failure:
            raise Raise(failure["message"], "module")
        return [release["version"] for release in result], len(self.system.requests) > requests_before
