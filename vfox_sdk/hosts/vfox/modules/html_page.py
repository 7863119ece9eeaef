"""A parsed page, searched as goquery searches."""

import re
from collections.abc import Sequence
from itertools import chain, groupby
from operator import attrgetter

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
_id = attrgetter("mem_id")
_parent_id = attrgetter("parent.mem_id")
_NO_SCOPE = -1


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
    """A document, and the matches of each selector that was looked for in all of it."""

    def __init__(self, source: str) -> None:
        data = source.encode()
        _check_nesting(data)
        self._size = len(data)
        self._document = LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS, scripting=True)
        self._selectors = SelectorCompiler(self._document)
        self._matches: dict[str, Nodes] = {}

    def find_all(self, selector: str) -> Nodes:
        """The matches in the whole page, in its order."""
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
    # For each node met so far, the place among `scopes` of the one that is or holds it.
    places = {scope_id: place for place, scope_id in enumerate(map(_id, scopes))}

    def place_of(node: LexborNode | None) -> int:
        path = []
        while node is not None and node.mem_id not in places:
            path.append(node.mem_id)
            node = node.parent
        place = _NO_SCOPE if node is None else places[node.mem_id]
        places.update(dict.fromkeys(path, place))
        return place

    if len(places) < len(scopes):
        return None
    if any(place_of(next(siblings).parent) != _NO_SCOPE for _, siblings in groupby(scopes, _parent_id)):
        return None
    shared: list[LexborNode] = []
    counts = [0] * len(scopes)
    latest_place = 0
    for parent_id, group in groupby(matches, _parent_id):
        siblings = list(group)
        place = places[parent_id] if parent_id in places else place_of(siblings[0].parent)
        if place >= latest_place:
            shared += siblings
            counts[place] += len(siblings)
            latest_place = place
        elif place != _NO_SCOPE:
            return None
    return shared, counts


def _without(scope: LexborNode, matches: list[LexborNode]) -> Nodes:
    """lexbor counts a node among its own matches, and goquery does not."""
    return matches[1:] if matches and matches[0].mem_id == scope.mem_id else matches
