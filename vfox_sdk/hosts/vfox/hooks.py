"""The hooks that vfox calls."""

from ...model.hooks import Hook
from ...model.results import EnvVar, Fingerprint, Package, Release, Sdk, VersionChoice
from . import contexts

# The fields of the model that only mise has.
_NOT_READ = ("Release.checksum", "Release.rolling", "Package.attestation")

_HOOKS = (
    Hook("Available", "available", contexts.AvailableContext, tuple[Release, ...], required=True),
    Hook("PreInstall", "pre_install", contexts.PreInstallContext, Package, required=True),
    Hook("EnvKeys", "env_keys", contexts.EnvKeysContext, tuple[EnvVar, ...], required=True, empty_is_none=True),
    Hook("PostInstall", "post_install", contexts.PostInstallContext),
    Hook("PreUse", "pre_use", contexts.PreUseContext, VersionChoice),
    Hook("ParseLegacyFile", "parse_legacy_file", contexts.ParseLegacyFileContext, VersionChoice),
    Hook("PreUninstall", "pre_uninstall", contexts.PreUninstallContext),
    Hook("Detect", "detect", contexts.DetectContext, tuple[Sdk, ...], without=("Sdk.name",)),
    Hook("Fingerprint", "fingerprint", contexts.FingerprintContext, Fingerprint, empty_is_none=True),
)
HOOKS = {hook.name: hook._replace(without=(*hook.without, *_NOT_READ)) for hook in _HOOKS}
