"""The Python side of the `archiver` module."""

import os
from functools import partial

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

        way = "mise's archiver, with strip_components" if strip else "mise's archiver"
        with failing_as_mise(folder):
            try:
                is_known = self.system.unpack(
                    archive, folder or ".", way, partial(decompress, strip=strip, is_taken=is_taken)
                )
            except ArchiveError as error:
                raise Raise(str(error), "module") from None
        if not is_known:
            raise Raise(f"unsupported archive format: {archive} is none that {RELEASE} unpacks", "module")
