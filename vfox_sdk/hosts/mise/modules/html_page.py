"""A page as mise's `html` module reads it: by patterns, with none of a browser's rules.

Comments go, entities stay, and no tag is implied. An end tag closes the latest open element that is spelled the same,
and what follows goes into that element's parent. One that has no such element closes the latest tag, perhaps again.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from ....system.deadline import Deadline

# mise reads no further than this, and says so only on stderr.
MOST_ELEMENTS = 100_000
_VOID_NAMES = frozenset(b"area base br col command embed hr img input keygen link meta param source track wbr".split())

_TAG = re.compile(rb"<(?:/(?P<end>[A-Za-z0-9-]+)|(?P<start>[A-Za-z0-9-]+)[^>]*+(?P<bracket>>)?)")
_ATTRIBUTE = re.compile(
    rb"""\s (?P<name> [^\s=/>]+ )
    (?: = (?: "(?P<double>[^"]*)" | '(?P<single>[^']*)' | (?P<unclosed>["']) | (?P<bare>[^\s>]*) ) )?""",
    re.VERBOSE,
)

# An angle bracket that makes no tag is hidden behind a control character, so every offset stays as it is.
_HIDE_BRACKETS = bytes.maketrans(b"<>", b"\x01\x02")
# mise hides the brackets in the group `hidden` of each of these in turn, in scripts and plain text too.
_QUOTED_VALUES = (re.compile(rb"=\s*+(?P<hidden>'[^']*+')"), re.compile(rb'=\s*+(?P<hidden>"[^"]*+")'))
_TAG_WITH_INNER_BRACKET = re.compile(rb"<[^!](?P<hidden>[^<>]*+<[^>]*+)>")
_EMPTY_TEMPLATE_IN_TAG = re.compile(rb"\x01(?P<mark>[^A-Za-z0-9\s])[g\s]*+(?P=mark)(?P<hidden>>)[^>]*+>")


@dataclass(slots=True)
class Element:
    """An element, with offsets into its page's text."""

    name: bytes
    parent: int
    tag_start: int
    content_start: int
    # None until it is closed. Only a wildcard after `>` finds an element that never is.
    content_end: int | None = None


class Page:
    """The elements of a text, in the order of their start tags, after the root at index 0."""

    def __init__(self, source: bytes, deadline: Deadline) -> None:
        self._text = _without_comments(source)
        self._markup = _hide_stray_brackets(self._text)
        self.elements = _read_elements(self._markup, deadline)
        self._attributes: dict[int, list[tuple[bytes, bytes]]] = {}

    def content(self, index: int) -> bytes:
        """The markup between an element's tags. The root has none."""
        element = self.elements[index]
        return self._text[element.content_start : element.content_end or 0]

    def attributes(self, index: int) -> list[tuple[bytes, bytes]]:
        """The name and value of each attribute of an element, repeated ones too."""
        if index not in self._attributes:
            self._attributes[index] = self._read_attributes(self.elements[index])
        return self._attributes[index]

    def _read_attributes(self, element: Element) -> list[tuple[bytes, bytes]]:
        attributes = []
        for found in _ATTRIBUTE.finditer(self._markup, element.tag_start, element.content_start):
            if found.lastgroup in ("double", "single", "bare"):
                value_start, value_end = found.span(found.lastgroup)
                attributes.append((found["name"], self._text[value_start:value_end]))
            else:
                attributes.append((found["name"], b""))
            if found.lastgroup == "unclosed":
                break
        return attributes

    @cached_property
    def tree(self) -> "Tree":
        """The index that selectors search."""
        return Tree(self.elements)


class Tree:
    """A depth-first order, in which the descendants of an element follow it without a gap.

    The order of start tags is not one: an end tag that comes too late leads back into an element that was left.
    """

    def __init__(self, elements: list[Element]) -> None:
        self.children: list[list[int]] = [[] for _ in elements]
        # The number of elements in each subtree, its top included.
        self.sizes = [1] * len(elements)
        for index in range(len(elements) - 1, 0, -1):
            self.children[elements[index].parent].append(index)
            self.sizes[elements[index].parent] += self.sizes[index]

        # The place of each element in the order, and the element in each place.
        self.places = [0] * len(elements)
        self.order: list[int] = []
        # The ascending places of the closed elements, by their tag in lower case.
        self.places_by_tag: dict[bytes, list[int]] = defaultdict(list)
        pending = [0]
        while pending:
            index = pending.pop()
            self.places[index] = len(self.order)
            if elements[index].content_end is not None:
                self.places_by_tag[elements[index].name.lower()].append(len(self.order))
            self.order.append(index)
            pending += self.children[index]


def _without_comments(source: bytes) -> bytes:
    kept = []
    position = 0
    while (start := source.find(b"<!--", position)) >= 0 and (end := source.find(b"-->", start + len(b"<!--"))) >= 0:
        kept.append(source[position:start])
        position = end + len(b"-->")
    return b"".join([*kept, source[position:]])


def _hide_stray_brackets(text: bytes) -> bytes:
    markup = bytearray(text)
    for pattern in _QUOTED_VALUES:
        _hide(markup, pattern, len(markup))
    for pattern in (_TAG_WITH_INNER_BRACKET, _EMPTY_TEMPLATE_IN_TAG):
        # These end with `>`. Past the last one, each try would scan to the end in vain.
        _hide(markup, pattern, markup.rfind(b">") + 1)
    return bytes(markup)


def _hide(markup: bytearray, pattern: re.Pattern[bytes], end: int) -> None:
    for found in pattern.finditer(bytes(markup), 0, end):
        hidden = found["hidden"].translate(_HIDE_BRACKETS)
        if hidden != found["hidden"]:
            markup[found.start("hidden") : found.end("hidden")] = hidden


def _read_elements(markup: bytes, deadline: Deadline) -> list[Element]:
    elements = [Element(b"root", parent=0, tag_start=0, content_start=0)]
    open_by_name: dict[bytes, list[Element]] = defaultdict(list)
    parent = 0
    latest: Element | None = None
    for tag in _TAG.finditer(markup):
        deadline.check()
        end_name, name, bracket = tag.groups()
        if end_name:
            if still_open := open_by_name.get(end_name):
                latest = still_open.pop()
            if latest:
                latest.content_end = tag.start()
                parent = latest.parent
            continue
        if not bracket or len(elements) > MOST_ELEMENTS:
            break
        latest = Element(name, parent, tag.start(), tag.end())
        if name.lower() in _VOID_NAMES:
            latest.content_end = latest.content_start
        else:
            open_by_name[name].append(latest)
            parent = len(elements)
        elements.append(latest)
    return elements
