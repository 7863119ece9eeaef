"""The Python side of `stream_methods.lua`."""

import sys

from ...lua.vm import PartServices
from ...model.text import to_bytes


class Services(PartServices):
    """What `stream_methods.lua` asks of Python."""

    def write(self, text: str) -> None:
        """Show what the plugin writes to stdout or stderr."""
        self.system.output(to_bytes(text))

    def stand_in_input(self) -> bytes | None:
        """All of the plugin's input, or None if that is this process's own, which C Lua reads as it comes."""
        stream = self.system.files.stdin()
        return None if stream is getattr(sys.__stdin__, "buffer", None) else stream.read()
