"""Run the snapshot's Lua before it is in the plugin: once to learn the outcomes, and once more as the finished test."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..hosts import Host
from ..model.errors import PluginError
from ..system.confinement import ConfinedFiles
from ..system.http import offline
from ..system.system import System, discard
from ..testing.execution import FileRun
from .choosing import Chosen
from .folder import RECORDING, TEST_FILE, Contents, write_files
from .lua_text import expression, quote
from .outcomes import Outcome
from .rendering import IMPORT_RUNNER

_CAPTURE = Path(__file__).with_name("capture.lua")
# The default of `plugin test`, within which the test must pass.
_TEST_SECONDS = 30.0


class Staging:
    """A temporary folder that holds the snapshot's files as the plugin in `directory` will."""

    def __init__(self, directory: str, folder: Path, timeout: float) -> None:
        self._directory, self._timeout = directory, timeout
        self.folder = folder
        self.recording = folder / RECORDING
        self.files: dict[str, bytes] = {}

    def add(self, files: Contents) -> None:
        """Write these files into the folder."""
        write_files(self.folder, files)
        self.files |= files

    def outcomes(
        self, host: Host, settings: dict[str, Any], calls: Sequence[Chosen], *, reversed_order: bool = False
    ) -> list[Outcome]:
        """What the test will see of each call. `reversed_order` turns round what the host leaves to chance."""
        lines = [
            IMPORT_RUNNER,
            f"local capture = assert(loadfile({quote(bytes(_CAPTURE))}))(snapshot)",
            f"snapshot.load({expression(settings)})",
        ]
        for each in calls:
            arguments = (each.call.hook, each.given, str(each.call.platform), each.replies)
            lines.append(f"capture({', '.join(map(expression, arguments))})")
        path = self.folder / "tests" / "capture_test.lua"
        path.write_text("\n".join(lines), encoding="ascii")
        outcomes: list[Outcome] = []
        for text in self._run(host, path, self._timeout, reversed_order):
            # A table with nothing in it comes as a list.
            outcomes.append((json.loads(text) or {}) if text else outcomes[-1])
        return outcomes

    def verify(self, hosts: Sequence[Host]) -> None:
        """Run the finished test, and raise unless it passes on each host."""
        for host in hosts:
            self._run(host, self.folder / TEST_FILE, _TEST_SECONDS)

    def _run(self, host: Host, path: Path, timeout: float, reversed_order: bool = False) -> list[str]:
        """The names of the cases that a test file reported."""
        files = ConfinedFiles(str(self.folder / "confined"))
        with FileRun(host, System(http=offline, env={}, files=files, output=discard), self._directory) as run:
            if reversed_order:
                run.vm.call(host.reverse_order, "reverse_order")
            if not run.execute(str(path), timeout):
                raise PluginError(f"the test fails on {host.name}: {run.result().error}\nNo snapshot was written.")
            return [case.name for case in run.cases.reported]
