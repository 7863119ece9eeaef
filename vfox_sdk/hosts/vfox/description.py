"""vfox, as a host."""

import os
from typing import Any

from ...lua.engines import LUA_52
from ..description import Host
from .compiler import compile_chunk, translate
from .features import missed_feature
from .hooks import HOOKS
from .install_folders import additions_in_use, place_version
from .layout import find_layout
from .versions import resolve_version

_MODULE_PARTS = {
    "http": "http",
    "json": "json",
    "html": "html",
    "fs": "fs",
    "vfox.strings": "strings",
    "vfox.archiver": "archiver",
}


def _fetch(*arguments: Any, **options: Any) -> Any:
    # Most runs make no request, and need not import what parses URLs.
    from .http_client import fetch

    return fetch(*arguments, **options)


HOST = Host(
    name="vfox",
    version="1.1.0",
    engine=LUA_52,
    language="hosts/vfox/language",
    loader="hosts/vfox/loader",
    compile=compile_chunk,
    translate=translate,
    modules={name: f"hosts/vfox/modules/{part}" for name, part in _MODULE_PARTS.items()},
    later_modules={},
    hooks=HOOKS,
    metadata_without=("Metadata.author", "Metadata.depends", "Metadata.system_dependencies"),
    layout=find_layout,
    shares_vm=lambda previous_hook, hook, context: True,
    time_limit=lambda hook, env: None,
    root_of=lambda sdk: os.path.dirname(sdk.path),
    fetch=_fetch,
    reverse_order="hosts/vfox/inspection",
    resolve_version=resolve_version,
    place_version=place_version,
    additions_in_use=additions_in_use,
    checksums=lambda package: [package.checksum] if package.checksum else [],
    missed_feature=missed_feature,
)
