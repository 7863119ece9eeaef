"""The Python side of `base.lua`."""

from ....lua.vm import PartServices
from ....model.text import to_bytes
from .numbers import to_number


class Services(PartServices):
    """Reads the rarer forms of numbers, and prints."""

    to_number = staticmethod(to_number)

    def print(self, text: str) -> None:
        """Write to the plugin's output."""
        self.system.output(to_bytes(text))
