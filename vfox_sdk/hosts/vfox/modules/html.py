"""The Python side of the `html` module: it numbers the nodes of each page, and answers for many of them at once."""

from bisect import bisect_right
from itertools import count

from selectolax.lexbor import LexborNode

from ....lua.vm import Latin1Data, PartServices, Vm
from ....model.text import to_bytes, valid_utf8
from .html_page import Nodes, Page
from .html_render import render_children

# lexbor works on Unicode, so a stray byte travels through it as a private-use character.
_HIDE_STRAY_BYTES = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_SHOW_STRAY_BYTES = {hidden: stray for stray, hidden in _HIDE_STRAY_BYTES.items()}


class _NumberedPage:
    """Nodes that were found together form a run of numbers, and a batch stays within its run."""

    def __init__(self, source: str) -> None:
        self._has_stray_bytes = valid_utf8(source) != source
        self.page = Page(source.translate(_HIDE_STRAY_BYTES) if self._has_stray_bytes else source)
        self.nodes: list[LexborNode] = []
        self.searches: dict[tuple[str, int | None, int], tuple[int, int]] = {}
        self._run_ends: list[int] = []

    def add(self, run: Nodes) -> int:
        self.nodes += run
        self._run_ends.append(len(self.nodes))
        return len(self.nodes) - len(run)

    def batch(self, first: int, most: int, stride: int = 1) -> Nodes:
        run_end = self._run_ends[bisect_right(self._run_ends, first)]
        return self.nodes[first : min(first + most * stride, run_end) : stride]

    def raw(self, text: str) -> str:
        """Text with one character for each byte that the page had."""
        if text.isascii():
            return text
        return to_bytes(text.translate(_SHOW_STRAY_BYTES) if self._has_stray_bytes else text).decode("latin-1")


class Services(PartServices):
    def __init__(self, vm: Vm) -> None:
        super().__init__(vm)
        self._pages: dict[int, _NumberedPage] = {}
        self._handles = count(1)

    def close(self) -> None:
        self._pages.clear()

    def parse(self, source: str) -> int:
        handle = next(self._handles)
        self._pages[handle] = _NumberedPage(source)
        return handle

    def forget(self, handle: int) -> None:
        del self._pages[handle]

    def find_in_all(self, handle: int, selector: str, first: int | None = None, size: int = 0) -> tuple[int, int]:
        """The first number and the count of the matches below a range of nodes, or in the whole page."""
        numbered = self._pages[handle]
        if (selector, first, size) not in numbered.searches:
            if first is None:
                matches = numbered.page.find_all(selector)
            else:
                with_repeats, _ = numbered.page.find_below(numbered.nodes[first : first + size], selector)
                matches = list({match.mem_id: match for match in with_repeats}.values())
            numbered.searches[selector, first, size] = numbered.add(matches), len(matches)
        return numbered.searches[selector, first, size]

    def find_in_each(self, handle: int, selector: str, first: int, most: int) -> tuple[int, Latin1Data]:
        """The number of the first match, and how many of the matches lie below each node of a batch."""
        numbered = self._pages[handle]
        matches, counts = numbered.page.find_below(numbered.batch(first, most), selector)
        return numbered.add(matches), Latin1Data(counts)

    def values(self, handle: int, attribute: str | bool, first: int, stride: int, most: int) -> Latin1Data:
        """The text of each node of a batch, or the value of an attribute, which is false if a node lacks it."""
        numbered = self._pages[handle]
        nodes = numbered.batch(first, most, stride)
        if isinstance(attribute, str):
            found = [node.attributes.get(attribute, False) for node in nodes]
            return Latin1Data([numbered.raw(value) if value else value is not False and "" for value in found])  # type: ignore[arg-type]
        texts = list(map(LexborNode.text_lexbor, nodes))
        return Latin1Data(texts if all(map(str.isascii, texts)) else list(map(numbered.raw, texts)))

    def joined_text(self, handle: int, first: int, size: int) -> Latin1Data:
        numbered = self._pages[handle]
        return Latin1Data(numbered.raw("".join(map(LexborNode.text_lexbor, numbered.nodes[first : first + size]))))

    def html(self, handle: int, node: int) -> Latin1Data:
        numbered = self._pages[handle]
        return Latin1Data(numbered.raw(render_children(numbered.nodes[node])))
