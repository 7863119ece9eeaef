"""What taking a snapshot gives."""

from typing import Literal, NamedTuple

from attrs import frozen


class Change(NamedTuple):
    """A file that differs from the last snapshot. `path` is relative to the plugin."""

    path: str
    kind: Literal["created", "changed", "removed"]
    # A unified diff, if it is a changed file of expectations.
    diff: str = ""


@frozen(kw_only=True)
class Snapshot:
    """A test that was written, and has passed on each of `hosts`. All of its text is masked."""

    directory: str
    hosts: tuple[str, ...]
    # Every file of the snapshot, relative to the plugin.
    files: tuple[str, ...]
    changes: tuple[Change, ...]
    # The number of cases, and of the calls that they make on all hosts and platforms.
    cases: int
    calls: int
    # One line for each place at which the plugin crashed. No case expects a crash.
    crashes: tuple[str, ...]
    # What else was left out, and why.
    notes: tuple[str, ...]
