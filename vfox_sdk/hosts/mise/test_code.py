"""The Python side of `test_code.lua`."""

import os
from functools import lru_cache

from ...lua.vm import PartServices
from ...model.source_folders import TEST_FILE_ENDINGS, TEST_FOLDERS
from ...system.disk.files import is_inside


@lru_cache(maxsize=1024)
def _is_test_code(absolute_path: str, directory: str) -> bool:
    path = os.path.normpath(absolute_path)
    if path.endswith(TEST_FILE_ENDINGS) or not is_inside(path, directory):
        return True
    return any(is_inside(path, os.path.join(directory, folder)) for folder in TEST_FOLDERS)


class Services(PartServices):
    """What `test_code.lua` asks of Python."""

    def is_test_code(self, path: str, directory: str) -> bool:
        """Whether a file is anything but the plugin's own source."""
        return _is_test_code(path if os.path.isabs(path) else os.path.abspath(path), directory)
