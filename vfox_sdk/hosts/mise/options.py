"""What a hook sees of the options that a user configured: in `ctx.options`, and as variables."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ...system.environment import variable_name
from .hooks import HOOKS

_KEPT_BY_MISE = ("version", "os", "depends", "install_env")
# These hooks run in mise's own environment, and not in a copy.
HOOKS_WITHOUT_COPY = ("ParseLegacyFile", "BackendListTools", "BackendSearchTools")
_INSTALL_HOOKS = ("PreInstall", "PostInstall", "BackendInstall")
_VERSION_HOOKS = (
    *_INSTALL_HOOKS,
    "EnvKeys",
    "MiseInstallSatisfied",
    "PreUninstall",
    "BackendExecEnv",
    "BackendUninstall",
)


def _toml(value: Any) -> str:
    # Lua can't tell an empty table from an empty list, which is the commoner option.
    if isinstance(value, Mapping) and value:
        pairs = (
            f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else _toml(key)} = {_toml(value[key])}" for key in value
        )
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | Mapping):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else _toml(value)


def seen_options(hook: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """`ctx.options`. Only an env hook gets a number or a boolean at the top as what it is."""
    if HOOKS[hook].kind == "env":
        return dict(options)
    if hook == "Available":
        return {}
    return {
        key: value if isinstance(value, Mapping | list) else _as_text(value)
        for key, value in options.items()
        if key not in _KEPT_BY_MISE
    }


def hook_variables(hook: str, options: Mapping[str, Any]) -> dict[str, str] | None:
    """What the hook's copy of the environment adds, or None if it gets no copy."""
    if hook in HOOKS_WITHOUT_COPY:
        return None
    variables: dict[str, Any] = {}
    if hook in _VERSION_HOOKS:
        variables |= {f"MISE_TOOL_OPTS__{key.upper()}": value for key, value in seen_options(hook, options).items()}
    if hook in _INSTALL_HOOKS and isinstance(options.get("install_env"), Mapping):
        variables |= options["install_env"]
    return {variable_name(name): _as_text(value) for name, value in variables.items()}
