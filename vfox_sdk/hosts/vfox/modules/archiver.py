"""The Python side of the `vfox.archiver` module."""

from ....lua.vm import PartServices
from ....model.errors import ArchiveError, os_cause
from ....system.archives import unpack


class Services(PartServices):
    def decompress(self, archive: str, folder: str) -> str | None:
        files = self.system.files
        try:
            unpack(files.for_reading(archive), files.for_writing(folder or "."), self.system.deadline)
        except ArchiveError as error:
            return str(error)
        except (OSError, ValueError) as error:
            return f"open {folder}: {os_cause(error)}"
        return None
