"""Where vfox installs a version and its additions, and which of them it finds again."""

import os
from collections.abc import Iterable

from ...model.folder_names import folder_name
from ...model.results import Package, Sdk


def place_version(root: str, plugin_name: str, tool: str | None, version: str) -> tuple[Sdk, str]:
    """A version with no additions in its folder, and the folder for its download."""
    (sdk,) = place_package(root, plugin_name, Package(version=version))
    return sdk, download_folder(sdk.path)


def download_folder(sdk_folder: str) -> str:
    """Where a package lies until it is unpacked."""
    return f"{sdk_folder}.download"


def place_package(site_root: str, plugin_name: str, package: Package) -> tuple[Sdk, ...]:
    """The main SDK, which takes the plugin's name, and then each addition."""
    root = os.path.join(site_root, "sdks", plugin_name, folder_name(f"v-{package.version}"))
    placed = [Sdk(plugin_name, package.version, os.path.join(root, f"{plugin_name}-{package.version}"), package.note)]
    for addition in package.addition:
        name = f"add-{addition.name}-{addition.version}" if addition.version else f"add-{addition.name}"
        placed.append(Sdk(addition.name, addition.version, os.path.join(root, folder_name(name)), addition.note))
    return tuple(placed)


def additions_in_use(main: Sdk, additions: Iterable[Sdk]) -> tuple[Sdk, ...]:
    """After the install, vfox knows only the folders that end with the main version, by the rest of their names."""
    found = []
    for addition in additions:
        name = os.path.basename(addition.path)
        if name.endswith(main.version):
            found.append(Sdk(name.removesuffix(f"-{main.version}"), main.version, addition.path))
    return tuple(found)
