"""The rarer strings and numbers of `json.encode`."""

import math

import orjson

from ....lua.vm import PartServices
from ....model import limits
from ....model.text import to_bytes
from ..values import number_text


class Services(PartServices):
    """What `json_encoder.lua` asks of Python."""

    def deepest(self) -> int:
        """How deep tables may nest."""
        return limits.DATA_NESTING

    def string_text(self, text: str) -> bytes:
        """The JSON of a string. One that is not UTF-8 becomes the array of its bytes."""
        try:
            return orjson.dumps(text)
        except orjson.JSONEncodeError:
            return orjson.dumps(list(to_bytes(text)))

    def float_text(self, number: float) -> str:
        """The JSON of a number that is no integer of 64 bits."""
        if not math.isfinite(number):
            return "null"
        if 1e-5 <= abs(number) < 1e16:
            return number_text(number)
        return repr(float(number)).replace("e-0", "e-")
