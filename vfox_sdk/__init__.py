"""Scaffold, test and check vfox plugins.

Each name is imported when it is first used, so that `import vfox_sdk` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = {
    ".host.commands": ("Command", "CommandResult", "shell"),
    ".host.http": ("Request", "Response"),
    ".model.errors": (
        "ArchiveError",
        "DeadlineError",
        "InputError",
        "LimitError",
        "LuaError",
        "PluginError",
        "ResultError",
        "TransportError",
        "UnmatchedError",
        "VfoxSdkError",
    ),
    ".model.results": ("EnvVar", "Metadata", "Package", "Release", "Sdk"),
    ".plugin.plugin": ("Plugin", "load_plugin"),
    ".scaffold.generate": ("Scaffold", "create_plugin", "init_plugin", "update_plugin"),
    ".host.archive_builder": ("Archive", "build_archive"),
    ".host.recording": ("record", "replay"),
    ".host.standins": ("CommandStub", "Router", "unreachable"),
    ".workspace.workspace": ("Workspace", "create_workspace"),
    ".model.errors ": ("RunError", "StepError"),
    ".testing.results": ("TestReport",),
    ".testing.runner": ("run_tests",),
}

if TYPE_CHECKING:
    pass
else:
    __all__ = sorted(name for names in _MODULES.values() for name in names)

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
