"""The hooks that mise calls."""

from ...model.hooks import Hook
from ...model.results import EnvVar, Package, Release, VersionChoice
from . import contexts
from .results import EnvResult, ExecEnv, Installed, InstallStatus, ToolList, VersionList

_NOT_IN_LUA = (
    *("Sdk.note", "Release.addition", "Package.name", "Package.headers", "Package.addition"),
    "PreUninstallContext.options",
)

_TOOL_HOOKS = (
    Hook("Available", "available", contexts.AvailableContext, tuple[Release, ...], required=True),
    Hook("PreInstall", "pre_install", contexts.PreInstallContext, Package, required=True),
    Hook("EnvKeys", "env_keys", contexts.EnvKeysContext, tuple[EnvVar, ...], required=True),
    Hook("PostInstall", "post_install", contexts.PostInstallContext),
    Hook("ParseLegacyFile", "parse_legacy_file", contexts.ParseLegacyFileContext, VersionChoice, error_is_none=True),
    Hook("PreUninstall", "pre_uninstall", contexts.PreUninstallContext),
    Hook("MiseInstallSatisfied", "mise_install_satisfied", contexts.InstallSatisfiedContext, InstallStatus),
)
_BACKEND_HOOKS = (
    Hook(
        "BackendListVersions", "backend_list_versions", contexts.BackendListVersionsContext, VersionList, required=True
    ),
    Hook("BackendInstall", "backend_install", contexts.BackendInstallContext, Installed, required=True),
    Hook("BackendExecEnv", "backend_exec_env", contexts.BackendExecEnvContext, ExecEnv, required=True),
    Hook("BackendUninstall", "backend_uninstall", contexts.BackendInstallContext),
    Hook("BackendListTools", "backend_list_tools", contexts.BackendListToolsContext, ToolList),
    Hook("BackendSearchTools", "backend_search_tools", contexts.BackendSearchToolsContext, ToolList),
)
_ENV_HOOKS = (
    Hook("MiseEnv", "mise_env", contexts.EnvContext, EnvResult),
    Hook("MisePath", "mise_path", contexts.EnvContext, tuple[str, ...]),
)

HOOKS = {
    **{hook.name: hook._replace(without=_NOT_IN_LUA) for hook in _TOOL_HOOKS},
    **{hook.name: hook._replace(kind="backend") for hook in _BACKEND_HOOKS},
    **{hook.name: hook._replace(kind="env") for hook in _ENV_HOOKS},
}
