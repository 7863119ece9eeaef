"""The one table of hooks, which the loader, the codec, the checks and the editor types all read."""

from typing import Any, NamedTuple

from . import contexts
from .errors import InputError
from .results import EnvVar, Fingerprint, Package, Release, Sdk, VersionChoice


class Hook(NamedTuple):
    name: str
    file: str
    context: type
    result: Any = None
    required: bool = False
    # vfox takes a result that holds nothing for no result.
    empty_is_none: bool = False
    # A field of the result's class that this hook does not have.
    without: str = ""


HOOKS = {
    hook.name: hook
    for hook in (
        Hook("Available", "available", contexts.AvailableContext, tuple[Release, ...], required=True),
        Hook("PreInstall", "pre_install", contexts.PreInstallContext, Package, required=True),
        Hook("EnvKeys", "env_keys", contexts.EnvKeysContext, tuple[EnvVar, ...], required=True, empty_is_none=True),
        Hook("PostInstall", "post_install", contexts.PostInstallContext),
        Hook("PreUse", "pre_use", contexts.PreUseContext, VersionChoice),
        Hook("ParseLegacyFile", "parse_legacy_file", contexts.ParseLegacyFileContext, VersionChoice),
        Hook("PreUninstall", "pre_uninstall", contexts.PreUninstallContext),
        Hook("Detect", "detect", contexts.DetectContext, tuple[Sdk, ...], without="name"),
        Hook("Fingerprint", "fingerprint", contexts.FingerprintContext, Fingerprint, empty_is_none=True),
    )
}


def find_hook(name: str) -> Hook:
    if name not in HOOKS:
        raise InputError(f'unknown hook "{name}"; the hooks are {", ".join(HOOKS)}')
    return HOOKS[name]
