"""The rarer strings and numbers of `json.encode`."""

from ....lua.vm import PartServices
from ....model import limits
from ....model.text import json_string
from ..dialect.numbers import shortest_text


class Services(PartServices):
    """The Python side of `json_encoder.lua`."""

    quote = staticmethod(json_string)

    def most_depth(self) -> int:
        """How deep tables may be nested."""
        return limits.DATA_NESTING

    def number(self, number: float) -> str:
        """A finite number, as Go's encoder writes it."""
        return shortest_text(number, range(-6, 21)).replace("e-0", "e-")
