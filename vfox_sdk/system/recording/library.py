"""A recording that is ready for look-up, which all the replays of it share."""

from functools import cached_property

from .catalog import Catalog
from .command_catalog import CommandCatalog
from .storage import Recording


class Library:
    """Also keeps what has been given out, in this process."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.name = recording, recording.name
        self.requests = Catalog(recording.exchanges)
        # The ids of exchanges, and the numbers of runs.
        self.used_exchanges: set[int] = set()
        self.used_runs: set[int] = set()

    @cached_property
    def commands(self) -> CommandCatalog:
        """The recording's commands."""
        return CommandCatalog(self.recording.runs)

    def used(self) -> Recording:
        """The recording, less the exchanges and runs that nothing has asked for."""
        exchanges = tuple(each for each in self.recording.exchanges if id(each) in self.used_exchanges)
        # A run with no command says that the plugin needs none.
        runs = tuple(run for number, run in enumerate(self.recording.runs) if number in self.used_runs or not run.steps)
        return self.recording.with_only(exchanges, runs)
