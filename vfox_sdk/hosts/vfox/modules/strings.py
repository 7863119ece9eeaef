"""The part of `vfox.strings` that knows Unicode."""

import re

from ....lua.vm import PartServices
from ...strings import WHITE_SPACE


class Services(PartServices):
    """For strings that are not all ASCII."""

    def trim(self, text: str, cutset: str) -> str:
        """The text without any of these characters at its ends."""
        return text.strip(cutset)

    def fields(self, text: str) -> list[str]:
        """The words between white space."""
        return re.findall(f"[^{WHITE_SPACE}]+", text)
