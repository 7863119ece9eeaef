"""What each hook is given. These only pass through, so they go without the methods that would slow every start."""

from collections.abc import Mapping

from attrs import field, frozen

from ...model.results import Sdk


@frozen(slots=False, eq=False, repr=False)
class AvailableContext:
    """The arguments of `vfox search`."""

    args: tuple[str, ...] = ()


@frozen(slots=False, eq=False, repr=False)
class PreInstallContext:
    """The version that the user asked for."""

    version: str = ""


@frozen(slots=False, eq=False, repr=False)
class EnvKeysContext:
    """The version that is being used, with its additions."""

    main: Sdk | None = None
    path: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)


@frozen(slots=False, eq=False, repr=False)
class PostInstallContext:
    """The version that has just been unpacked, with its additions."""

    root_path: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)


@frozen(slots=False, eq=False, repr=False)
class PreUseContext:
    """The version that the user asked to use, and those that are installed."""

    cwd: str = ""
    scope: str = ""
    version: str = ""
    previous_version: str = ""
    installed_sdks: Mapping[str, Sdk] = field(factory=dict)


@frozen(slots=False, eq=False, repr=False)
class ParseLegacyFileContext:
    """A version file of another tool, such as `.nvmrc`."""

    filepath: str = ""
    filename: str = ""
    # Callers give the list; the hook gets a function that returns it.
    installed_versions: tuple[str, ...] = field(default=(), metadata={"getter": "getInstalledVersions"})
    strategy: str = ""


@frozen(slots=False, eq=False, repr=False)
class PreUninstallContext:
    """The version that is about to be removed, with its additions."""

    main: Sdk | None = None
    sdk_info: Mapping[str, Sdk] = field(factory=dict)


@frozen(slots=False, eq=False, repr=False)
class DetectContext:
    """Detect is given nothing."""


@frozen(slots=False, eq=False, repr=False)
class FingerprintContext:
    """The installed version to describe."""

    path: str = ""
    version: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)
