"""Scaffold, test and check vfox plugins.

Each name is imported when it is first used, so that `import vfox_sdk` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .check.checker import check_plugin as check_plugin, check_rules as check_rules
    from .check.finding import Finding as Finding
    from .check.report import CheckReport as CheckReport
    from .hosts import hook_names as hook_names
    from .hosts.mise.results import EnvResult as EnvResult, InstallStatus as InstallStatus, Tool as Tool
    from .model.errors import (
        ArchiveError as ArchiveError,
        DeadlineError as DeadlineError,
        InputError as InputError,
        LimitError as LimitError,
        LuaError as LuaError,
        PluginError as PluginError,
        ResultError as ResultError,
        RunError as RunError,
        StepError as StepError,
        TransportError as TransportError,
        UnmatchedError as UnmatchedError,
        VfoxSdkError as VfoxSdkError,
    )
    from .model.results import (
        EnvVar as EnvVar,
        Metadata as Metadata,
        Package as Package,
        Release as Release,
        Sdk as Sdk,
        ShadowHint as ShadowHint,
    )
    from .plugin.coverage import Coverage as Coverage, FileCoverage as FileCoverage, Share as Share
    from .plugin.explanation import explain_error as explain_error
    from .plugin.plugin import Plugin as Plugin, load_plugin as load_plugin
    from .scaffold.adopt import init_plugin as init_plugin
    from .scaffold.create import create_plugin as create_plugin
    from .scaffold.rendering import Scaffold as Scaffold
    from .scaffold.update import Update as Update, update_plugin as update_plugin
    from .snapshot.results import Change as Change, Snapshot as Snapshot
    from .snapshot.taking import snapshot_plugin as snapshot_plugin
    from .system.archives.builder import Archive as Archive, build_archive as build_archive
    from .system.programs.commands import (
        Command as Command,
        CommandResult as CommandResult,
        Commands as Commands,
        shell as shell,
    )
    from .system.recording import record as record, replay as replay
    from .system.standins import CommandStub as CommandStub, Router as Router, unreachable as unreachable
    from .system.transports import choose_transport as choose_transport
    from .system.web.http import Headers as Headers, Request as Request, Response as Response, Transport as Transport
    from .testing.mutation import Mutant as Mutant, MutationReport as MutationReport, run_mutations as run_mutations
    from .testing.reporters import ConsoleReporter as ConsoleReporter
    from .testing.results import (
        CaseResult as CaseResult,
        Event as Event,
        Failure as Failure,
        FileResult as FileResult,
        FileStarted as FileStarted,
        Listener as Listener,
        RunStarted as RunStarted,
        TestReport as TestReport,
    )
    from .testing.runner import run_tests as run_tests
    from .testing.watching import watch_plugin as watch_plugin
    from .workspace.programs import Output as Output
    from .workspace.smoke import SmokeReport as SmokeReport, smoke_test as smoke_test
    from .workspace.workspace import Workspace as Workspace, create_workspace as create_workspace
else:
    _NAMES = {
        ".check.checker": "check_plugin check_rules",
        ".check.finding": "Finding",
        ".check.report": "CheckReport",
        ".system.archives.builder": "Archive build_archive",
        ".system.programs.commands": "Command CommandResult Commands shell",
        ".system.web.http": "Headers Request Response Transport",
        ".system.recording": "record replay",
        ".system.transports": "choose_transport",
        ".system.standins": "CommandStub Router unreachable",
        ".hosts": "hook_names",
        ".hosts.mise.results": "EnvResult InstallStatus Tool",
        ".model.errors": "ArchiveError DeadlineError InputError LimitError LuaError "
        "PluginError ResultError RunError StepError TransportError UnmatchedError VfoxSdkError",
        ".model.results": "EnvVar Metadata Package Release Sdk ShadowHint",
        ".plugin.explanation": "explain_error",
        ".plugin.plugin": "Plugin load_plugin",
        ".scaffold.adopt": "init_plugin",
        ".scaffold.create": "create_plugin",
        ".scaffold.rendering": "Scaffold",
        ".scaffold.update": "Update update_plugin",
        ".snapshot.results": "Change Snapshot",
        ".snapshot.taking": "snapshot_plugin",
        ".plugin.coverage": "Coverage FileCoverage Share",
        ".testing.mutation": "Mutant MutationReport run_mutations",
        ".testing.reporters": "ConsoleReporter",
        ".testing.results": "CaseResult Event Failure FileResult FileStarted Listener RunStarted TestReport",
        ".testing.runner": "run_tests",
        ".testing.watching": "watch_plugin",
        ".workspace.programs": "Output",
        ".workspace.smoke": "SmokeReport smoke_test",
        ".workspace.workspace": "Workspace create_workspace",
    }
    _MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__
