"""How the install of each sampled version went on each platform."""

from collections.abc import Hashable, Iterable

from ..model.platform import COMMON_PLATFORMS
from ..observe import Call, Observations
from ..observe.trial import INSTALL_HOOKS
from .findings import Found

# Where hosts differ, a cell shows the first of these that any of them has.
_WORST_FIRST = ("fault", "unknown", "refused", "ok", "unlisted")


def make_grid(observations: Observations, found: Iterable[Found]) -> dict[str, dict[str, str]]:
    """A row for each version, with a cell for each platform."""
    records = observations.records
    installs = [call for record in records for call in record.calls_in("install") if not call.is_made_up]
    # A platform that the source merely names gets a column only if something is listed there.
    shown = {*(observations.declared_platforms or COMMON_PLATFORMS), *(call.platform for call in installs)}
    platforms = dict.fromkeys(str(each) for record in records for each in record.platforms if each in shown)
    calls = (each.call for each in found if each.call and each.rule.needs_upstream)
    faulty = {_cell(call) for call in calls if call.hook in (*INSTALL_HOOKS, "PostInstall") and not call.baseline}
    retries = (call for record in records for call in record.calls_in("variants", "branches"))
    passable = {_stop(call) for call in retries if call.installs and call.command_mode != "failing"}
    grid: dict[str, dict[str, str]] = {}
    for call in installs:
        row, platform = _cell(call)
        cells = grid.setdefault(row, dict.fromkeys(platforms, "unlisted"))
        state = "fault" if (row, platform) in faulty else _state(call, passable)
        cells[platform] = min(cells[platform], state, key=_WORST_FIRST.index)
    return {observations.redact(row): cells for row, cells in grid.items()}


def _cell(call: Call) -> tuple[str, str]:
    return f"{call.tool}@{call.version}" if call.tool else call.version, str(call.platform)


def _stop(call: Call) -> Hashable:
    """Where a call stopped. For one that was made again with more made up, where it stopped at first."""
    return _stop(call.baseline) if call.baseline else (call.host.name, call.platform.os, call.error_place)


def _state(call: Call, passable: set[Hashable]) -> str:
    """`passable` has the stops that a call got past, once files seemed to exist or commands printed something."""
    if call.installs or (call.guess and not call.failed_exchanges and _stop(call) in passable):
        return "ok"
    return "refused" if call.is_conclusive else "unknown"
