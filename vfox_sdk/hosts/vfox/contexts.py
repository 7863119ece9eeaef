"""What each hook is given. These only pass through, so they go without the methods that would slow every start."""

from collections.abc import Mapping

from attrs import field, frozen

from ...model.results import Sdk


@frozen(slots=False, eq=False, repr=False)
class AvailableContext:
    args: tuple[str, ...] = ()


@frozen(slots=False, eq=False, repr=False)
class PreInstallContext:
    version: str = ""


@frozen(slots=False, eq=False, repr=False)
class EnvKeysContext:
    main: Sdk | None = None
    path: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)


@frozen(slots=False, eq=False, repr=False)
class PostInstallContext:
    root_path: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)


@frozen(slots=False, eq=False, repr=False)
class PreUseContext:
    cwd: str = ""
    scope: str = ""
    version: str = ""
    previous_version: str = ""
    installed_sdks: Mapping[str, Sdk] = field(factory=dict)


@frozen(slots=False, eq=False, repr=False)
class ParseLegacyFileContext:
    filepath: str = ""
    filename: str = ""
    # Callers give the list; the hook gets a function that returns it.
    installed_versions: tuple[str, ...] = field(default=(), metadata={"getter": "getInstalledVersions"})
    strategy: str = ""


@frozen(slots=False, eq=False, repr=False)
class PreUninstallContext:
    main: Sdk | None = None
    sdk_info: Mapping[str, Sdk] = field(factory=dict)


@frozen(slots=False, eq=False, repr=False)
class DetectContext:
    pass


@frozen(slots=False, eq=False, repr=False)
class FingerprintContext:
    path: str = ""
    version: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)
