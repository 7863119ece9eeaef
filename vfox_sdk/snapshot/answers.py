"""The recording of a snapshot, which holds only what stays the same between runs."""

import re
from collections.abc import Iterable
from pathlib import Path

from attrs import evolve

from ..observe import Observations
from ..system.disk.folders import temporary_folder
from ..system.recording.steps import Exchange
from ..system.recording.storage import Recording
from .cases import MARK
from .folder import ATTRIBUTES, FOLDER, RECORDING, SIDE_FILES, Contents

# A host or a check acts on these. Any other header is kept only if the plugin names it: most change with each request.
_HOSTS_HEADERS = ("location", "content-type", "content-encoding", "link", "x-next-page")


def steady(recording: Recording, observations: Observations) -> Recording:
    """The recording without the attempts that were made again, and the headers that nobody reads."""
    names = {*_HOSTS_HEADERS, *_words(observations)}
    last_attempts = {(each.method, each.url, *each.traits): each for each in recording.exchanges}
    exchanges = (
        each
        for each in recording.exchanges
        if each.status == 200 or each is last_attempts[each.method, each.url, *each.traits]
    )
    return recording.with_only(tuple(_with_headers(each, names) for each in exchanges), recording.runs)


def _words(observations: Observations) -> Iterable[str]:
    """Each name and string in the plugin's source that could be that of a header, in lower case."""
    for file in observations.sources.in_folder():
        members = (file.tree.member_name(node) for node in file.nodes("field"))
        # A pattern may stand for a name, as "^content%-length$" does.
        yield from (re.sub(r"[%^$]", "", word).lower() for word in (*file.words, *members))


def _with_headers(exchange: Exchange, names: set[str]) -> Exchange:
    return evolve(exchange, headers={name: value for name, value in exchange.headers.items() if name.lower() in names})


def recording_files(recording: Recording) -> Contents:
    """The recording's file, and its side files if it has any."""
    with temporary_folder() as scratch:
        Path(scratch, FOLDER).mkdir(parents=True)
        recording.write(Path(scratch, RECORDING))
        names = [RECORDING, *(f"{SIDE_FILES}/{name}" for name in sorted(recording.bodies))]
        files = {name: Path(scratch, name).read_bytes() for name in names}
    if recording.bodies:
        files[ATTRIBUTES] = f"# {MARK}.\n{Path(SIDE_FILES).name}/* -text\n".encode()
    return files


def answer_alike(one: Recording, other: Recording) -> bool:
    """Whether two recordings answer the same requests and commands alike. A signed URL's query does not count."""

    def summary(recording: Recording) -> list[tuple[str, str, int]]:
        requests = [(each.method, each.url.partition("?")[0], each.status) for each in recording.exchanges]
        commands = [(str(run.platform), step.line, step.status) for run in recording.runs for step in run.steps]
        return sorted([*requests, *commands])

    return summary(one) == summary(other) and (one.platforms, one.variables) == (other.platforms, other.variables)
