"""The Python side of the `html` module. An element is its page's handle and its index, where 0 is the root."""

import itertools

from ....lua.vm import PartServices, Vm
from ....model.text import to_bytes
from .html_page import Page
from .html_selectors import SelectorError, select


class Services(PartServices):
    """What `html.lua` asks of Python."""

    def __init__(self, vm: Vm) -> None:
        super().__init__(vm)
        self._pages: dict[int, Page] = {}
        self._handles = itertools.count(1)

    def parse(self, source: str, released: list[int]) -> int:
        """Parse a page and give its handle. Lua no longer needs the `released` ones."""
        for handle in released:
            del self._pages[handle]
        handle = next(self._handles)
        self._pages[handle] = Page(to_bytes(source), self.system.deadline)
        return handle

    def select(self, handle: int, index: int, selector: str) -> list[int] | tuple[None, str]:
        """The indexes of the elements below this one that match, or what is wrong with the selector."""
        try:
            return select(self._pages[handle], index, to_bytes(selector), self.system.deadline)
        except SelectorError as error:
            return None, f"bad selector {selector!r}: {error}"

    def content(self, handle: int, index: int) -> bytes:
        """The markup between an element's tags."""
        return self._pages[handle].content(index)

    def name(self, handle: int, index: int) -> bytes:
        """An element's tag, as it is written."""
        return self._pages[handle].elements[index].name

    def attributes(self, handle: int, index: int) -> dict[bytes, bytes]:
        """An element's attributes."""
        return dict(self._pages[handle].attributes(index))
