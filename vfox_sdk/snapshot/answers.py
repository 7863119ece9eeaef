"""The upstream's answers, as the fixtures of the test."""

import re
from collections.abc import Iterable
from pathlib import Path

from attrs import evolve

from ..system.recording.storage import Exchange, Storage
from .folder import ATTRIBUTES, BODIES, MARK, RECORDING, SIDE_FILES, Contents
from .masking import Masks
from .observe import Observations
from .rendering import data_file

# A host acts on these. Any other header is kept only if the plugin names it, since most change with each request.
_HOSTS_HEADERS = ("location", "content-type", "content-encoding")


def fixture_files(staging: Path, observations: Observations, masks: Masks) -> Contents:
    """Cut the recording in `staging` down to what stays the same between runs, and give it with its side files."""
    storage = Storage(staging / RECORDING)
    named_headers = {*_HOSTS_HEADERS, *_words(observations)}
    # An attempt that was made again is of no interest.
    recording = storage.read()
    timeless = (evolve(each, url=masks.without_time(each.url)) for each in recording.exchanges)
    last_attempts = {(each.method, each.url, *each.traits): each for each in timeless}
    exchanges = [_with_headers(each, named_headers) for each in last_attempts.values()]
    storage.write(recording.with_only(tuple(exchanges), ()))

    files = {RECORDING: storage.path.read_bytes()}
    side_files = sorted({each.body_file for each in exchanges if each.body_file})
    if bodies := {name: (staging / SIDE_FILES / name).read_bytes() for name in side_files}:
        files |= {f"{SIDE_FILES}/{name}": body for name, body in bodies.items()}
        files[BODIES] = data_file(bodies)
        files[ATTRIBUTES] = f"# {MARK}.\n{Path(SIDE_FILES).name}/* -text\n".encode()
    return files


def answer_alike(one: Path, other: Path) -> bool:
    """Whether two recordings answer the same requests with the same statuses. A signed URL's query does not count."""

    def summary(path: Path) -> list[tuple[str, str, int]]:
        exchanges = Storage(path).read().exchanges
        return sorted((each.method, each.url.partition("?")[0], each.status) for each in exchanges)

    return summary(one) == summary(other)


def _words(observations: Observations) -> Iterable[str]:
    """Each name and string in the plugin's source that could be that of a header, in lower case."""
    for file in observations.sources.in_folder():
        members = (file.tree.member_name(node) for node in file.nodes("field"))
        # A pattern may stand for a name, as "^content%-length$" does.
        yield from (re.sub(r"[%^$]", "", word).lower() for word in (*file.words, *members))


def _with_headers(exchange: Exchange, names: set[str]) -> Exchange:
    return evolve(exchange, headers={name: value for name, value in exchange.headers.items() if name.lower() in names})
