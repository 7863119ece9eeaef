"""The Python side of `values.lua`."""

import math
from decimal import Decimal
from typing import Any

from ...lua.vm import PartServices


def number_text(number: float) -> str:
    """A number as Rust displays it: the shortest digits that read back the same, and no exponent."""
    if math.isnan(number):
        return "NaN"
    if math.isinf(number):
        return str(number)
    return format(Decimal(repr(number)), "f").removesuffix(".0")


class Services(PartServices):
    """What `values.lua` asks of Python."""

    number_text = staticmethod(number_text)

    def is_utf8(self, text: str) -> bool:
        """Whether a Lua string is text to Rust."""
        try:
            text.encode()
        except UnicodeEncodeError:
            return False
        return True

    def stop(self, failure: dict[str, Any]) -> None:
        """Unwind Lua, through every `pcall`."""
        raise self.vm.lua_error(failure)
