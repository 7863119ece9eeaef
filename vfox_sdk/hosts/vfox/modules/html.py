"""The Python side of the `html` module: it numbers the nodes of each page, and answers for many of them at once."""

from bisect import bisect_right
from itertools import count

from selectolax.lexbor import LexborNode

from ....lua.vm import Latin1Data, PartServices, Raise, Vm
from ....model.text import to_bytes, valid_utf8
from .html_page import Nodes, Page
from .html_render import render_children

# lexbor works on Unicode, so a stray byte travels through it as a private-use character.
_HIDE_STRAY_BYTES = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_SHOW_STRAY_BYTES = {hidden: stray for stray, hidden in _HIDE_STRAY_BYTES.items()}
_DAMAGED = "the private fields of this HTML selection were changed"


class _NumberedPage:
    """Nodes that were found together form a run of numbers, and a batch stays within its run."""

    def __init__(self, source: str) -> None:
        self._has_stray_bytes = not source.isascii() and valid_utf8(source) != source
        self.page = Page(source.translate(_HIDE_STRAY_BYTES) if self._has_stray_bytes else source)
        self._nodes: list[LexborNode] = []
        self._run_ends: list[int] = []
        # The first number and the count of the matches, by the selector and the range that was searched, if any.
        self.searches: dict[tuple[str, tuple[int, int] | None], tuple[int, int]] = {}

    def add(self, run: Nodes) -> int:
        """Number the nodes, and give the first number."""
        self._nodes += run
        self._run_ends.append(len(self._nodes))
        return len(self._nodes) - len(run)

    def batch(self, first: int, most: int, stride: int = 1) -> Nodes:
        """Up to `most` nodes of one run. The numbers come from a table that Lua can get at."""
        are_whole = type(first) is int and type(most) is int and type(stride) is int
        if are_whole and most == 0:
            return []
        if not (are_whole and 0 <= first < len(self._nodes) and most > 0 and stride > 0):
            raise Raise(_DAMAGED)
        run_end = self._run_ends[bisect_right(self._run_ends, first)]
        return self._nodes[first : min(first + most * stride, run_end) : stride]

    def raw(self, text: str) -> str:
        """Text with one character for each byte that the page had."""
        if text.isascii():
            return text
        return to_bytes(text.translate(_SHOW_STRAY_BYTES) if self._has_stray_bytes else text).decode("latin-1")

    def attribute(self, node: LexborNode, name: str) -> str | bool:
        """The value of an attribute, or false if the node lacks it."""
        attributes = node.attributes
        return name in attributes and self.raw(attributes[name] or "")


class Services(PartServices):
    """The pages of one VM, each of which Lua knows by a handle."""

    def __init__(self, vm: Vm) -> None:
        super().__init__(vm)
        self._pages: dict[int, _NumberedPage] = {}
        self._handles = count(1)

    def close(self) -> None:
        """Free all pages."""
        self._pages.clear()

    def _page(self, handle: int) -> _NumberedPage:
        if type(handle) is not int or handle not in self._pages:
            raise Raise(_DAMAGED)
        return self._pages[handle]

    def parse(self, source: str) -> int:
        """The handle of a new page."""
        handle = next(self._handles)
        self._pages[handle] = _NumberedPage(source)
        return handle

    def forget(self, handle: int) -> None:
        """Free a page that Lua no longer has."""
        self._page(handle)
        del self._pages[handle]

    def find_in_page(self, handle: int, selector: str) -> tuple[int, int]:
        """The first number and the count of the matches in the whole page."""
        numbered = self._page(handle)
        if (selector, None) not in numbered.searches:
            matches = numbered.page.find_all(selector)
            numbered.searches[selector, None] = numbered.add(matches), len(matches)
        return numbered.searches[selector, None]

    def find_in_all(self, handle: int, selector: str, first: int, size: int) -> tuple[int, int]:
        """The first number and the count of the matches below any of a range of nodes."""
        numbered = self._page(handle)
        scopes = numbered.batch(first, size)
        if not scopes:
            return 0, 0
        search = selector, (first, size)
        if search not in numbered.searches:
            with_repeats, _ = numbered.page.find_below(scopes, selector)
            matches = list({match.mem_id: match for match in with_repeats}.values())
            numbered.searches[search] = numbered.add(matches), len(matches)
        return numbered.searches[search]

    def find_in_each(self, handle: int, selector: str, first: int, most: int) -> tuple[int, Latin1Data]:
        """The number of the first match, and how many of the matches lie below each node of a batch."""
        numbered = self._page(handle)
        matches, counts = numbered.page.find_below(numbered.batch(first, most), selector)
        return numbered.add(matches), Latin1Data(counts)

    def values(self, handle: int, attribute: str | bool, first: int, stride: int, most: int) -> Latin1Data:
        """The text of each node of a batch, or the value of an attribute, which is false if a node lacks it."""
        numbered = self._page(handle)
        nodes = numbered.batch(first, most, stride)
        if isinstance(attribute, str):
            return Latin1Data([numbered.attribute(node, attribute) for node in nodes])
        texts = list(map(LexborNode.text_lexbor, nodes))
        return Latin1Data(texts if all(map(str.isascii, texts)) else list(map(numbered.raw, texts)))

    def joined_text(self, handle: int, first: int, size: int) -> Latin1Data:
        """The texts of a range of nodes, as one."""
        numbered = self._page(handle)
        return Latin1Data(numbered.raw("".join(map(LexborNode.text_lexbor, numbered.batch(first, size)))))

    def html(self, handle: int, number: int) -> Latin1Data:
        """The markup inside a node."""
        numbered = self._page(handle)
        [node] = numbered.batch(number, 1)
        return Latin1Data(numbered.raw(render_children(node)))
