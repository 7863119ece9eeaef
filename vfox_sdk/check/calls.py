"""Questions that several rules ask about a call."""

import re
from collections.abc import Iterable

from ..model.errors import PluginError
from ..observe import Call


def latest_version(listing: Call) -> str | None:
    """What the host installs for `latest`, if anything."""
    try:
        return listing.host.resolve_version("latest", listing.versions)
    except PluginError:
        return None


def distinct_listings(listings: Iterable[Call]) -> list[list[Call]]:
    """The calls in groups that list the same versions, so that a long list is judged once."""
    groups: dict[tuple[str, ...], list[Call]] = {}
    for call in listings:
        groups.setdefault(call.versions, []).append(call)
    return list(groups.values())


def holds_only_a_version(file_name: str) -> bool:
    """Whether a legacy file, by its name, is like `.nvmrc` or `.tool-version` and not like `package.json`."""
    return bool(re.fullmatch(r"\.?[\w.-]*version|\.(?!sdkman)\w+rc", file_name, re.IGNORECASE))
