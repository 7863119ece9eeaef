"""The Python side of `test_code.lua`."""

import os

from ...lua.vm import PartServices
from ...model.source_folders import TEST_FOLDERS
from ...system.files import is_inside


class Services(PartServices):
    def is_test_code(self, path: str, directory: str) -> bool:
        """Whether a file is anything but the plugin's own source."""
        path = os.path.abspath(path)
        if path.endswith("_test.lua") or not is_inside(path, directory):
            return True
        return any(is_inside(path, os.path.join(directory, folder)) for folder in TEST_FOLDERS)
