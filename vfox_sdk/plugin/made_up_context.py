"""A whole context for a hook, made from a version alone, so that nobody has to type its JSON."""

import os
from typing import Any

import attrs

from ..hosts import Host
from ..model.results import Metadata, sdk_fields
from ..model.text import to_bytes


def fields_for_version(host: Host, metadata: Metadata, tool: str | None, version: str, scratch: str) -> dict[str, Any]:
    """The fields of all contexts that follow from a version. Its folders are made under `scratch`, as the host's."""
    sdk, downloads = host.place_version(scratch, metadata.name, tool, version)
    legacy_name = os.path.basename(next(iter(metadata.legacy_filenames), "")) or ".version"
    os.makedirs(sdk.path)
    os.makedirs(downloads)
    with open(legacy_file := os.path.join(scratch, legacy_name), "wb") as file:
        file.write(to_bytes(version) + b"\n")
    return {
        **sdk_fields(sdk),
        "root_path": host.root_of(sdk),
        "runtime_version": version,
        "install_path": sdk.path,
        "download_path": downloads,
        "scope": "project",
        "installed_sdks": {version: attrs.evolve(sdk, path=host.root_of(sdk))},
        "filepath": legacy_file,
        "filename": legacy_name,
        "installed_versions": (version,),
        "strategy": "specified",
    }
