"""The Python side of the `vfox.archiver` module."""

import os

from ....lua.vm import PartServices
from ....model.errors import ArchiveError, os_cause
from ..archives import unpack_if_archive


class Services(PartServices):
    """What `archiver.lua` asks of Python."""

    def decompress(self, archive: str, folder: str) -> str | None:
        """Unpack an archive, and give the reason if that fails."""
        files = self.system.files
        try:
            if unpack_if_archive(files.for_reading(archive), files.for_writing(folder or "."), self.system.deadline):
                return None
        except ArchiveError as error:
            return str(error)
        except (OSError, ValueError) as error:
            return f"open {folder}: {os_cause(error)}"
        return f"unsupported archive type: {os.path.splitext(archive)[1]}"
