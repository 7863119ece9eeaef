"""What a hook sees of the options that a user configured: in `ctx.options`, and as variables."""

from collections.abc import Mapping
from typing import Any

from ...system.programs.environment import variable_name
from .hooks import HOOKS
from .toml_text import toml_text

_KEPT_BY_MISE = ("version", "os", "depends", "install_env")
# These hooks run in mise's own environment, and not in a copy.
_HOOKS_WITHOUT_COPY = ("ParseLegacyFile", "BackendListTools", "BackendSearchTools")
_INSTALL_HOOKS = ("PreInstall", "PostInstall", "BackendInstall")
_VERSION_HOOKS = (
    *_INSTALL_HOOKS,
    "EnvKeys",
    "MiseInstallSatisfied",
    "PreUninstall",
    "BackendExecEnv",
    "BackendUninstall",
)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else toml_text(value)


def seen_options(hook: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """`ctx.options`. Only an env hook gets a number or a boolean at the top as what it is."""
    if HOOKS[hook].kind == "env":
        # `tools` tells mise when to run the plugin.
        return {key: value for key, value in options.items() if key != "tools"}
    if hook == "Available":
        return {}
    return {
        key: value if isinstance(value, Mapping | list) else _as_text(value)
        for key, value in options.items()
        if key not in _KEPT_BY_MISE
    }


def hook_variables(hook: str, options: Mapping[str, Any]) -> dict[str, str | None] | None:
    """What the hook's copy of the environment adds, with None for what it removes. None if it gets no copy."""
    if hook in _HOOKS_WITHOUT_COPY:
        return None
    variables: dict[str, str | None] = {}
    for key, value in seen_options(hook, options).items() if hook in _VERSION_HOOKS else ():
        variables[f"MISE_TOOL_OPTS__{key.upper()}"] = _as_text(value)
    if hook in _INSTALL_HOOKS and isinstance(options.get("install_env"), Mapping):
        for name, value in options["install_env"].items():
            variables[variable_name(name)] = None if value is False else _as_text(value)
    return variables
