"""The Python side of the `archiver` module."""

import os

from ....lua.vm import PartServices, Raise
from ....model.errors import ArchiveError
from ..archives import decompress
from ..release import RELEASE
from .file import failing_as_mise, link_status_or_none


class Services(PartServices):
    """What `archiver.lua` asks of Python."""

    def decompress(self, archive: str, folder: str, strip: bool) -> None:
        """Unpack an archive into a folder, with or without its top folders."""
        files = self.system.files

        def is_taken(name: str) -> bool:
            return link_status_or_none(files, os.path.join(folder, name)) is not None

        with failing_as_mise(folder):
            source, destination = files.for_reading(archive), files.for_writing(folder or ".")
            try:
                is_known = decompress(source, destination, self.system.deadline, strip=strip, is_taken=is_taken)
            except ArchiveError as error:
                raise Raise(str(error), "module") from None
        if not is_known:
            raise Raise(f"unsupported archive format: {archive} is none that {RELEASE} unpacks", "module")
