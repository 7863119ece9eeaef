"""Questions that several rules ask about a call."""

import re
from collections.abc import Iterable, Sequence

from ..model.errors import PluginError
from ..model.results import EnvVar
from ..observe import Call, HostRecord
from ..observe.trial import LISTING_HOOKS


def crashed(call: Call) -> bool:
    """Whether its Lua failed in a way that the author did not choose."""
    return call.error_kind in ("crash", "missing", "abort")


def variables(call: Call) -> Sequence[EnvVar]:
    """What using an installed version sets, if the call is about that."""
    if call.result and call.hook == "BackendExecEnv":
        return tuple(call.result.env_vars)
    return tuple(call.result or ()) if call.hook == "EnvKeys" else ()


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


def rests_on_guess(record: HostRecord, call: Call) -> bool:
    """Whether a call used something made up, and no other platform shows that the hook can do with it."""
    alike = (each for each in record.calls_in(call.stage) if (each.hook, each.guess) == (call.hook, call.guess))
    others = (each for each in alike if each.platform != call.platform and not each.error)
    return bool(call.guess) and not any(each.versions or each.hook not in LISTING_HOOKS for each in others)
