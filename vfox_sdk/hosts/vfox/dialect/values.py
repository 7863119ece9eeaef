"""The Python side of `values.lua`."""

from ....lua.vm import PartServices
from .numbers import number_text


class Services(PartServices):
    """Writes the numbers that C's `printf` can't write as Go does."""

    number_text = staticmethod(number_text)
