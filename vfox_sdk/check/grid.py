"""How the life of each sampled version went on each platform."""

from collections.abc import Iterable, Iterator

from ..model.platform import COMMON_PLATFORMS
from ..observe import Life, Observations, Place
from ..observe.trial import LISTING_HOOKS, Trial
from .findings import Found

# Where hosts differ, a cell shows the first of these that any of them has.
_WORST_FIRST = ("fault", "unknown", "refused", "ok", "unlisted")


def make_grid(observations: Observations, found: Iterable[Found]) -> dict[str, dict[str, str]]:
    """A row for each version, with a cell for each platform."""
    lives = list(lives_of_listed_versions(observations))
    # A platform that the source merely names gets a column only if something is listed there.
    shown = {*(observations.declared_platforms or COMMON_PLATFORMS), *(life.trial.platform for life in lives)}
    records = observations.records
    platforms = dict.fromkeys(str(each) for record in records for each in record.platforms if each in shown)
    found = list(found)
    faulty_cells = {_cell(each.call) for each in found if each.call and each.call.hook not in LISTING_HOOKS}
    faulty_lines = {each.place for each in found if not each.call and each.problem.source}
    grid: dict[str, dict[str, str]] = {}
    for life in lives:
        row, platform = _cell(life.trial)
        cells = grid.setdefault(row, dict.fromkeys(platforms, "unlisted"))
        is_faulty = (row, platform) in faulty_cells or _runs_any(observations, life, faulty_lines)
        cells[platform] = min(cells[platform], "fault" if is_faulty else _state(life), key=_WORST_FIRST.index)
    return {observations.redact(row): cells for row, cells in grid.items()}


def lives_of_listed_versions(observations: Observations) -> Iterator[Life]:
    """One for each host and cell, the newest version first. A real life stands for the made-up one."""
    for record in observations.records:
        lives = (life for life in record.lives if life.trial.stage in ("install", "real") and life.trial.version)
        usual = [life for life in lives if not life.trial.label and not life.package_problem]
        real = [life for life in usual if life.trial.is_real]
        yield from {_cell(life.trial): life for life in (*usual, *real)}.values()


def _cell(trial: Trial) -> tuple[str, str]:
    return f"{trial.tool}@{trial.version}" if trial.tool else trial.version, str(trial.platform)


def _runs_any(observations: Observations, life: Life, places: set[Place]) -> bool:
    files = observations.coverage(life).files if places else ()
    return any(file.path == place.file and file.lines.get(place.line) for file in files for place in places)


def _state(life: Life) -> str:
    if life.stopped:
        return "unknown"
    return "ok" if life.calls[0].installs and all(call.verdict == "finished" for call in life.calls) else "refused"
