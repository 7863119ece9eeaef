"""The Python side of the `vfox.archiver` module."""

import os

from ....lua.vm import PartServices
from ....model.errors import ArchiveError, os_cause
from ..archives import unpack_if_archive


class Services(PartServices):
    """What `archiver.lua` asks of Python."""

    def decompress(self, archive: str, folder: str) -> str | None:
        """Unpack an archive, and give the reason if that fails."""
        try:
            if self.system.unpack(archive, folder or ".", "vfox.archiver", unpack_if_archive):
                return None
        except ArchiveError as error:
            return str(error)
        except (OSError, ValueError) as error:
            return f"open {folder}: {os_cause(error)}"
        return f"unsupported archive type: {os.path.splitext(archive)[1]}"
