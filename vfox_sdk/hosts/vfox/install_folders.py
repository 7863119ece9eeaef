"""Where vfox installs a version and its additions."""

import os

from ...model.errors import PluginError
from ...model.results import Package, Sdk

_FORBIDDEN = "/\\\0" + ':*?"<>|' * (os.name == "nt")


def _folder_name(name: str) -> str:
    if any(char in name for char in _FORBIDDEN):
        raise PluginError(f"{name!r} can't be the name of a folder")
    return name


def version_folder(sdk_folder: str, version: str) -> str:
    return os.path.join(sdk_folder, _folder_name(f"v-{version}"))


def place_package(sdk_folder: str, plugin_name: str, package: Package) -> tuple[Sdk, ...]:
    """The main SDK, which takes the plugin's name, and then each addition."""
    root = version_folder(sdk_folder, package.version)
    main = Sdk(plugin_name, package.version, os.path.join(root, f"{plugin_name}-{package.version}"), package.note)
    folders = (_folder_name(f"add-{each.name}{each.version and '-' + each.version}") for each in package.addition)
    return main, *(
        Sdk(each.name, each.version, os.path.join(root, folder), each.note)
        for each, folder in zip(package.addition, folders, strict=True)
    )
