"""The context for a trial's hook, with the folders and files that it names."""

import os
from collections.abc import Hashable
from typing import Any

from attrs import fields_dict

from ...model.errors import PluginError
from ...model.results import Package, Sdk
from .trial import Trial

# The version to use where no upstream gives one.
MADE_UP_VERSION = "1.0.0"
SDKS_FOLDER = "sdks"

_FOLDER_OF = {"cwd": "project", "filepath": "project", "config_root": "project", "download_path": "downloads"}
_HOOKS_WITHOUT_FOLDERS = ("Available", "PreInstall", "BackendListVersions", "BackendListTools")


def layout_of(trial: Trial) -> Hashable:
    """The same for two trials for which `prepare_context` makes the same folders and files."""
    if trial.hook in ("", *_HOOKS_WITHOUT_FOLDERS):
        return None
    if trial.hook == "PreUse":
        return trial.host.name, trial.installed_versions
    if trial.legacy_file:
        return trial.legacy_file.name
    package = trial.package or Package(version=trial.version)
    sdks = tuple((each.name, each.version) for each in (package, *package.addition))
    return trial.host.name, _own_folders(trial), sdks


def prepare_context(trial: Trial, plugin_name: str, root: str) -> dict[str, Any]:
    """Make the folders under `root`, and give every field that the hook's context may have on some host."""
    offered: dict[str, Any] = {"tool": trial.tool, "query": trial.tool, "options": trial.options}
    if trial.version:
        offered["version"] = trial.version
    if trial.hook in _HOOKS_WITHOUT_FOLDERS:
        return offered

    for name in _own_folders(trial):
        os.makedirs(os.path.join(root, name), exist_ok=True)
    offered |= {field: os.path.join(root, name) for field, name in _FOLDER_OF.items()} | {"scope": "project"}

    if trial.hook == "PreUse":
        installed = (_install(trial, plugin_name, Package(version=each), root)[0] for each in trial.installed_versions)
        listed = {sdk.version: Sdk(sdk.name, sdk.version, trial.host.root_of(sdk)) for sdk in installed}
        return offered | {"installed_sdks": listed}
    if trial.legacy_file:
        path = os.path.join(offered["filepath"], trial.legacy_file.name)
        with open(path, "wb") as file:
            file.write(trial.legacy_file.content)
        about_file = {"filepath": path, "filename": trial.legacy_file.name, "strategy": "specified"}
        return offered | about_file | {"installed_versions": trial.installed_versions}

    package = trial.package or Package(version=trial.version or MADE_UP_VERSION)
    main, *additions = _install(trial, plugin_name, package, root)
    if trial.hook != "PostInstall":
        additions = list(trial.host.additions_in_use(main, additions))
    return offered | {
        "main": main,
        "version": main.version,
        "runtime_version": main.version,
        "path": main.path,
        "install_path": main.path,
        "root_path": trial.host.root_of(main),
        "sdk_info": {sdk.name: sdk for sdk in (main, *additions)},
    }


def _own_folders(trial: Trial) -> frozenset[str]:
    """Those beside the SDKs that the hook's context names."""
    context = fields_dict(trial.host.hooks[trial.hook].context)
    return frozenset(name for field, name in _FOLDER_OF.items() if field in context)


def _install(trial: Trial, plugin_name: str, package: Package, root: str) -> tuple[Sdk, ...]:
    """Make the empty folders of a package and its additions."""
    sdks = os.path.join(root, SDKS_FOLDER)
    try:
        placed = trial.host.place_package(sdks, plugin_name, package)
        for sdk in placed:
            os.makedirs(sdk.path, exist_ok=True)
    except (PluginError, OSError, ValueError):
        # Some name can't be that of a folder here.
        plain = Package(version=MADE_UP_VERSION)
        if (plugin_name, package) == ("tool", plain):
            raise
        return _install(trial, "tool" if package == plain else plugin_name, plain, root)
    return placed
