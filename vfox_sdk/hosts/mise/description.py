"""mise, as a host."""

from collections.abc import Mapping
from typing import Any

from ...lua.engines import LUA_51
from ...model.errors import InputError
from ..description import Host, TimeLimit
from .compiler import compile_chunk, translate
from .features import missed_feature
from .hooks import HOOKS
from .install_folders import package_checksums, place_version
from .layout import find_layout
from .release import LATER_MODULES, RELEASE, VERSION
from .versions import resolve_version

_MODULES = ("archiver", "cmd", "env", "file", "html", "http", "json", "log", "semver", "strings", "vfox")
_MODULES_WITH_ALIAS = ("cmd", "env", "semver", "strings")
_LISTING_SECONDS = 20.0
_LISTING_VARIABLE = "MISE_FETCH_REMOTE_VERSIONS_TIMEOUT"


def _fetch(*arguments: Any, **options: Any) -> Any:
    # Most runs make no request, and need not import what parses URLs.
    from .http_client import fetch

    return fetch(*arguments, **options)


def _shares_vm(previous_hook: str, hook: str, context: Mapping[str, Any]) -> bool:
    """Each call has a fresh VM, except that PostInstall gets PreInstall's."""
    if not previous_hook:
        # No hook has run in it yet. It serves, unless the plugin should have loaded with the variables of options.
        return not context.get("options")
    return (previous_hook, hook) == ("PreInstall", "PostInstall")


def _time_limit(hook: str, env: Mapping[str, str]) -> TimeLimit | None:
    """Only a listing has one."""
    if hook not in ("Available", "BackendListVersions"):
        return None
    seconds = _LISTING_SECONDS
    if text := env.get(_LISTING_VARIABLE):
        import durationpy

        try:
            seconds = durationpy.from_str(text).total_seconds()
        except (ValueError, OverflowError):
            raise InputError(f"{_LISTING_VARIABLE} is {text!r}, which is not a duration such as 30s") from None
    return TimeLimit(seconds, f"{RELEASE} ends a listing then, unless a user sets {_LISTING_VARIABLE}")


HOST = Host(
    name="mise",
    version=VERSION,
    engine=LUA_51,
    language="hosts/mise/language",
    loader="hosts/mise/loader",
    compile=compile_chunk,
    translate=translate,
    modules={
        **{name: f"hosts/mise/modules/{name}" for name in _MODULES},
        **{f"vfox.{name}": f"hosts/mise/modules/{name}" for name in _MODULES_WITH_ALIAS},
    },
    later_modules=LATER_MODULES,
    hooks=HOOKS,
    metadata_without=(
        "Metadata.update_url",
        "Metadata.manifest_url",
        "Metadata.min_runtime_version",
        "Metadata.notes",
        "Metadata.shadow_hints",
    ),
    layout=find_layout,
    shares_vm=_shares_vm,
    time_limit=_time_limit,
    root_of=lambda sdk: sdk.path,
    fetch=_fetch,
    reverse_order="",
    resolve_version=resolve_version,
    place_version=place_version,
    additions_in_use=lambda main, additions: (),
    checksums=package_checksums,
    missed_feature=missed_feature,
)
