"""The Python side of the `vfox.archiver` module."""

from ...host.archives import unpack
from ...model.errors import ArchiveError, os_cause
from ..vm import PartServices


class Services(PartServices):
    def decompress(self, archive: str, folder: str) -> str | None:
        files = self.host.files
        try:
            unpack(files.for_reading(archive), files.for_writing(folder or "."), self.host.deadline)
        except ArchiveError as error:
            return str(error)
        except (OSError, ValueError) as error:
            return f"open {folder}: {os_cause(error)}"
        return None
