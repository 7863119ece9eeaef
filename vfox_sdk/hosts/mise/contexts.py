"""What each of mise's hooks is given. `options` are as the user configured them; `options.py` says what a hook sees.

These only pass through, so they go without the methods that would slow every start.
"""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from ...model.results import Sdk
from .toml_text import numbers_as_text


@frozen(slots=False, eq=False, repr=False)
class AvailableContext:
    """Userdata on mise, where an unknown field raises. Its `version` is nil, and its `options` are empty."""

    args: tuple[str, ...] = ()
    version: str | None = None
    options: Mapping[str, Any] = field(factory=dict, converter=numbers_as_text)


@frozen(slots=False, eq=False, repr=False)
class PreInstallContext:
    """Userdata on mise, where an unknown field raises."""

    args: tuple[str, ...] = ()
    version: str = ""
    options: Mapping[str, Any] = field(factory=dict, converter=numbers_as_text)


@frozen(slots=False, eq=False, repr=False)
class PostInstallContext:
    """`root_path` is the install folder, and `runtime_version` the tool's version."""

    root_path: str = ""
    runtime_version: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)
    options: Mapping[str, Any] = field(factory=dict, converter=numbers_as_text)


@frozen(slots=False, eq=False, repr=False)
class EnvKeysContext:
    """An installed version that is being used."""

    version: str = ""
    path: str = ""
    sdk_info: Mapping[str, Sdk] = field(factory=dict)
    main: Sdk | None = None
    options: Mapping[str, Any] = field(factory=dict, converter=numbers_as_text)


@frozen(slots=False, eq=False, repr=False)
class InstallSatisfiedContext:
    """An installed version that may need more work."""

    path: str = ""
    version: str = ""
    options: Mapping[str, Any] = field(factory=dict, converter=numbers_as_text)


@frozen(slots=False, eq=False, repr=False)
class PreUninstallContext:
    """An installed version that is about to be removed. The hook gets its options as variables alone."""

    main: Sdk | None = None
    sdk_info: Mapping[str, Sdk] = field(factory=dict)
    options: Mapping[str, Any] = field(factory=dict, converter=numbers_as_text)


@frozen(slots=False, eq=False, repr=False)
class ParseLegacyFileContext:
    """Despite its name, `getInstalledVersions` gives the versions of Available."""

    args: tuple[str, ...] = ()
    filename: str = ""
    filepath: str = ""
    installed_versions: tuple[str, ...] = field(default=(), metadata={"getter": "getInstalledVersions"})


@frozen(slots=False, eq=False, repr=False)
class BackendListVersionsContext:
    """`tool` is the part of `plugin:tool` after the colon."""

    tool: str = ""
    options: Mapping[str, Any] = field(factory=dict, converter=numbers_as_text)


@frozen(slots=False, eq=False, repr=False)
class BackendInstallContext:
    """Both folders exist."""

    tool: str = ""
    version: str = ""
    install_path: str = field(default="", metadata={"key": "install_path"})
    download_path: str = field(default="", metadata={"key": "download_path"})
    options: Mapping[str, Any] = field(factory=dict, converter=numbers_as_text)


@frozen(slots=False, eq=False, repr=False)
class BackendExecEnvContext:
    """An installed version of a backend's tool that is being used."""

    tool: str = ""
    version: str = ""
    install_path: str = field(default="", metadata={"key": "install_path"})
    options: Mapping[str, Any] = field(factory=dict, converter=numbers_as_text)


@frozen(slots=False, eq=False, repr=False)
class BackendListToolsContext:
    """Nothing."""


@frozen(slots=False, eq=False, repr=False)
class BackendSearchToolsContext:
    """What the user searches for, without `plugin:`."""

    query: str = ""


@frozen(slots=False, eq=False, repr=False)
class EnvContext:
    """`config_root` is the project's folder."""

    options: Mapping[str, Any] = field(factory=dict)
    config_root: str = field(default="", metadata={"key": "config_root"})
