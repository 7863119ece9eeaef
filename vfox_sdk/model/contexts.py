"""What each hook is given."""

from collections.abc import Mapping

from attrs import field, frozen

from .results import Sdk


@frozen
class AvailableContext:
    args: tuple[str, ...] = ()


@frozen
class PreInstallContext:
    version: str = ""


@frozen
class EnvKeysContext:
    main: Sdk | None = None
    path: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)


@frozen
class PostInstallContext:
    root_path: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)


@frozen
class PreUseContext:
    cwd: str = ""
    scope: str = ""
    version: str = ""
    previous_version: str = ""
    installed_sdks: Mapping[str, Sdk] = field(factory=dict)


@frozen
class ParseLegacyFileContext:
    filepath: str = ""
    filename: str = ""
    # Callers give the list; the hook gets a function that returns it.
    installed_versions: tuple[str, ...] = field(default=(), metadata={"getter": "getInstalledVersions"})
    strategy: str = ""


@frozen
class PreUninstallContext:
    main: Sdk | None = None
    sdk_info: Mapping[str, Sdk] = field(factory=dict)


@frozen
class DetectContext:
    pass


@frozen
class FingerprintContext:
    path: str = ""
    version: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)
