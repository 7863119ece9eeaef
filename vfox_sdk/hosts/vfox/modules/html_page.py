"""A parsed page, searched as goquery searches."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress, count, groupby, repeat
from operator import attrgetter, not_

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from ....model import limits
from ....model.errors import LimitError
from .html_render import VOID_TAGS
from .selectors import SelectorCompiler

Nodes = Sequence[LexborNode]

_SELF_CLOSING = VOID_TAGS | set(
    "body colgroup dd dt head html li optgroup option p rp rt tbody td tfoot th thead tr a".split()
)
# Searching below one node costs about as much as this many bytes of searching the whole page.
_BYTES_PER_SEARCH = 1000
_id, _parent_id = attrgetter("mem_id"), attrgetter("parent.mem_id")


def _check_nesting(source: bytes) -> None:
    """The parser's time grows with the square of the depth, so this has to be estimated beforehand."""
    if source.count(b"<") - 2 * source.count(b"</") <= limits.HTML_NESTING:
        return
    depth = 0
    for closing, name, ending in re.findall(rb"<(/?)([A-Za-z][\w:-]*+)[^<>]*?(/?)>", source):
        if not ending and name.decode().lower() not in _SELF_CLOSING:
            depth = max(depth - 1, 0) if closing else depth + 1
            if depth > limits.HTML_NESTING:
                raise LimitError(f"the HTML is nested deeper than the limit of {limits.HTML_NESTING} levels")


class Page:
    def __init__(self, source: str) -> None:
        data = source.encode()
        _check_nesting(data)
        self._size = len(data)
        self._document = LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS, scripting=True)
        self._selectors = SelectorCompiler(self._document)
        self._matches: dict[str, Nodes] = {}

    def find_all(self, selector: str) -> Nodes:
        if selector not in self._matches:
            query = self._selectors.compile(selector)
            self._matches[selector] = self._document.css(query) if query else []
        return self._matches[selector]

    def find_below(self, scopes: Nodes, selector: str) -> tuple[Nodes, list[int]]:
        """The matches below each scope in turn, and how many each scope has."""
        query = self._selectors.compile(selector)
        if not query:
            return [], [0] * len(scopes)
        if len(scopes) * _BYTES_PER_SEARCH > self._size and (shares := _share_out(self.find_all(selector), scopes)):
            return shares
        found = [_without(scope, scope.css(query)) for scope in scopes]
        return list(chain.from_iterable(found)), list(map(len, found))


def _share_out(matches: Nodes, scopes: Nodes) -> tuple[Nodes, list[int]] | None:
    """Give each scope its share of the whole page's matches. That works for scopes that lie apart and in order."""
    scope_ids = list(map(_id, scopes))
    # For each node met so far, the place of the scope that holds it, from 1, or 0 for none.
    holders = dict(zip(scope_ids, count(1)))

    def holder_of(node: LexborNode | None) -> int:
        path = []
        while node is not None and node.mem_id not in holders:
            path.append(node.mem_id)
            node = node.parent
        holder = 0 if node is None else holders[node.mem_id]
        holders.update(dict.fromkeys(path, holder))
        return holder

    if len(holders) < len(scopes) or any(holder_of(next(run).parent) for _, run in groupby(scopes, _parent_id)):
        return None
    parent_ids = list(map(_parent_id, matches))
    places = list(map(holders.get, parent_ids))
    for i in compress(count(), map(not_, places)):
        places[i] = holders.get(parent_ids[i]) or holder_of(matches[i].parent)
    kept = list(filter(None, places))
    if kept != sorted(kept):
        return None
    counts = Counter(kept)
    return list(compress(matches, places)), list(map(counts.get, range(1, len(scopes) + 1), repeat(0)))


def _without(scope: LexborNode, matches: list[LexborNode]) -> Nodes:
    return matches[1:] if matches and matches[0].mem_id == scope.mem_id else matches
