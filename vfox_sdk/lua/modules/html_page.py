"""A parsed page, searched as goquery searches."""

import re
from collections.abc import Sequence
from itertools import groupby

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from ...model import limits
from ...model.errors import LimitError
from .html_render import VOID_TAGS
from .selectors import SelectorCompiler

Nodes = Sequence[LexborNode]

_SELF_CLOSING = VOID_TAGS | set(
    "body colgroup dd dt head html li optgroup option p rp rt tbody td tfoot th thead tr a".split()
)
# Searching below one node costs about as much as this many bytes of searching the whole page.
_BYTES_PER_SEARCH = 1000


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

    def find_in(self, selections: Sequence[Nodes], selector: str) -> Sequence[Nodes]:
        """For each selection, the matches below its nodes, without repeats."""
        query = self._selectors.compile(selector)
        scopes = [node for nodes in selections for node in nodes] if query else []
        below = self._cut_from_page(scopes, selector) if len(scopes) * _BYTES_PER_SEARCH > self._size else None
        if below is None:
            below = {node.mem_id: _without(node, node.css(query)) for node in scopes}
        return [
            below.get(nodes[0].mem_id, ())
            if len(nodes) == 1
            else list({match.mem_id: match for node in nodes for match in below.get(node.mem_id, ())}.values())
            for nodes in selections
        ]

    def _cut_from_page(self, scopes: Nodes, selector: str) -> dict[int, Nodes] | None:
        """Search the page once, and give each scope its share. That works unless one scope lies in another."""
        owners: dict[int, int | None] = {(key := node.mem_id): key for node in scopes}

        def owner_of(node: LexborNode | None) -> int | None:
            path = []
            while node is not None and node.mem_id not in owners:
                path.append(node.mem_id)
                node = node.parent
            owner = None if node is None else owners[node.mem_id]
            owners.update(dict.fromkeys(path, owner))
            return owner

        if any(map(owner_of, {parent.mem_id: parent for node in scopes if (parent := node.parent)}.values())):
            return None
        matches = self.find_all(selector)
        parents = [match.parent.mem_id for match in matches]  # type: ignore[union-attr]
        if not owners.keys() >= set(parents):
            for match in dict(zip(parents, matches, strict=True)).values():
                owner_of(match.parent)
        below: dict[int, Nodes] = {}
        start = 0
        for owner, run in groupby(map(owners.__getitem__, parents)):
            end = start + len(list(run))
            if owner:
                below[owner] = matches[start:end]
            start = end
        return below


def _without(scope: LexborNode, matches: list[LexborNode]) -> Nodes:
    return matches[1:] if matches and matches[0].mem_id == scope.mem_id else matches
