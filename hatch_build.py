"""Notes in the wheel which commit it was built from, so that the plugins it generates can be updated."""

import json
import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class OriginHook(BuildHookInterface):
    """Puts the record of the checkout's origin into what is built."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        origin = runpy.run_path(str(Path(self.root, "vfox_sdk", "scaffold", "origin.py")))
        place = f"vfox_sdk/scaffold/{origin['BUILD_RECORD']}"
        # A source distribution already holds the record, and an editable install asks git.
        if version != "editable" and not Path(self.root, place).exists():
            record = Path(self._scratch.name, "record")
            record.write_text(json.dumps(origin["checkout_origin"](Path(self.root))))
            build_data["force_include"][str(record)] = place

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
