"""The part of `vfox.strings` that knows Unicode."""

import re

from ....lua.vm import PartServices

# Go's white space. Python's has four control characters more.
_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


class Services(PartServices):
    def trim(self, text: str, cutset: str = _SPACE) -> str:
        return text.strip(cutset)

    def fields(self, text: str) -> list[str]:
        return re.findall(f"[^{_SPACE}]+", text)

    def characters(self, text: str) -> list[str]:
        return list(text)
