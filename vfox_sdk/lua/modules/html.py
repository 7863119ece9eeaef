"""The Python side of the `html` module: pages, and operations on many of their selections at once."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, count
from typing import Any

from ...model.text import valid_utf8
from ..vm import PartServices, Vm
from .html_page import Nodes, Page
from .html_render import render_children

# lexbor works on Unicode, so a stray byte travels through it as a private-use character.
_HIDE_STRAY_BYTES = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_SHOW_STRAY_BYTES = {hidden: stray for stray, hidden in _HIDE_STRAY_BYTES.items()}


class _Selections:
    """The selections of one page, by number. Those made together form a run, and a batch stays within one."""

    def __init__(self, source: str) -> None:
        self._has_stray_bytes = valid_utf8(source) != source
        self._page = Page(source.translate(_HIDE_STRAY_BYTES) if self._has_stray_bytes else source)
        self._all: list[Nodes] = [[]]
        self._run_ends = [1]

    def _add(self, run: Sequence[Nodes]) -> tuple[int, int]:
        self._all += run
        self._run_ends.append(len(self._all))
        return len(self._all) - len(run), len(run)

    def answer(self, operation: str, argument: Any, number: int, most: int) -> tuple[int, int] | list[Any]:
        """The numbers of new selections, as a first and a count, or else a list of values."""
        batch = self._all[number : min(number + most, self._run_ends[bisect_right(self._run_ends, number)])]
        if operation == "find":
            return self._add([self._page.find_all(argument)] if number == 0 else self._page.find_in(batch, argument))
        if operation == "eq":
            return self._add([nodes[argument : argument + 1 or None] for nodes in batch])
        if operation == "each":
            first, _ = self._add([(node,) for nodes in batch for node in nodes])
            sizes = list(map(len, batch))
            return list(zip(accumulate(sizes, initial=first), sizes, strict=False))
        values: list[Any]
        if operation == "text":
            values = [
                nodes[0].text() if len(nodes) == 1 else "".join([node.text() for node in nodes]) for nodes in batch
            ]
        elif operation == "html":
            values = [render_children(nodes[0]) if nodes else "" for nodes in batch]
        else:
            found = [nodes[0].attributes.get(argument, False) if nodes else False for nodes in batch]
            values = ["" if value is None else value for value in found]
        return [value and value.translate(_SHOW_STRAY_BYTES) for value in values] if self._has_stray_bytes else values


class Services(PartServices):
    def __init__(self, vm: Vm) -> None:
        super().__init__(vm)
        self._pages: dict[int, _Selections] = {}
        self._handles = count(1)

    def close(self) -> None:
        self._pages.clear()

    def parse(self, source: str) -> int:
        handle = next(self._handles)
        self._pages[handle] = _Selections(source)
        return handle

    def forget(self, handle: int) -> None:
        del self._pages[handle]

    def answer(self, handle: int, operation: str, argument: Any, number: int, most: int) -> tuple[int, int] | list[Any]:
        return self._pages[handle].answer(operation, argument, number, most)
