"""The Python side of `instruments.lua`."""

import re

from ..lua.vm import PartServices

PART = "check/instruments"
_NULL = "vfox-sdk stands in for null here"


class Services(PartServices):
    def null_marker(self) -> str:
        return _NULL

    def mark_nulls(self, text: str) -> str:
        return re.sub(r'("(?:[^"\\]++|\\.)*+")|null', lambda found: found[1] or f'"{_NULL}"', text)

    def as_mise_writes(self, markup: str) -> str:
        return markup.replace("&#34;", '"').replace("&#39;", "'")
