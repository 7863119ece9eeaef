"""The Python side of the basic functions."""

from ....lua.vm import PartServices
from ....model.text import to_bytes
from .numbers import number_text, to_number


class Services(PartServices):
    number_text = staticmethod(number_text)
    to_number = staticmethod(to_number)

    def print(self, text: str) -> None:
        self.system.output(to_bytes(text))
