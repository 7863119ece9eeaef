"""The Python side of `arithmetic.lua`."""

from ....lua.vm import PartServices
from .numbers import parse_number


class Services(PartServices):
    """Reads the strings that are more than plain digits."""

    parse_number = staticmethod(parse_number)
