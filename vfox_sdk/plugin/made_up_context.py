"""A whole context for a hook, made from a version alone, so that nobody has to type its JSON."""

import os
from collections.abc import Mapping
from typing import Any

import attrs

from ..hosts import find_host
from ..model.errors import InputError, PluginError
from ..model.results import Package
from ..model.text import to_bytes
from .caller import make_context
from .converters import lua_converter
from .host_hints import find_hook
from .plugin import Plugin
from .settings import read_settings


def made_up_context(
    plugin: Plugin,
    hook_name: str,
    scratch: str,
    *,
    version: str | None = None,
    tool: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The context as `Plugin.call` takes it. Its folders are made under `scratch`, empty, where the host puts them."""
    host = find_host(plugin.host)
    hook = find_hook(host, hook_name)
    if not (hook.required or plugin.has_hook(hook.name)):
        # mise would skip it, which is no use to someone who wants to try it.
        raise PluginError(f"{hook.name}: [{hook.name}] function not found; it belongs in hooks/{hook.file}.lua")
    offered: dict[str, Any] = {"options": options or {}, "config_root": os.getcwd()}
    if tool := tool or next(iter(read_settings(plugin.path).tools), None):
        offered["tool"] = tool
    if version is not None:
        (sdk,) = host.place_package(scratch, plugin.metadata.name, Package(version=version))
        downloads = os.path.join(scratch, ".downloads")
        legacy_name = os.path.basename(next(iter(plugin.metadata.legacy_filenames), "")) or ".version"
        os.makedirs(sdk.path)
        os.makedirs(downloads)
        with open(legacy_file := os.path.join(scratch, legacy_name), "wb") as file:
            file.write(to_bytes(version) + b"\n")
        offered |= {
            **sdk.context_fields(),
            "root_path": host.root_of(sdk),
            "runtime_version": version,
            "install_path": sdk.path,
            "download_path": downloads,
            "cwd": os.getcwd(),
            "scope": "project",
            "installed_sdks": {version: attrs.evolve(sdk, path=host.root_of(sdk))},
            "filepath": legacy_file,
            "filename": legacy_name,
            "installed_versions": (version,),
            "strategy": "specified",
        }
    context: dict[str, Any] = lua_converter().unstructure(make_context(hook, **offered))
    if options and "options" not in context:
        raise InputError(f"{hook.name} gets no options on {host.name}")
    return context
