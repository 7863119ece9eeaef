"""The selectors of mise's `html` module, which look like CSS and are read far more loosely.

White space divides a selector into steps. A step is any text: each word in it is a test, chosen by the sign before the
word, and all other characters are passed over. So `div>a` asks for an element that is both a `div` and an `a`.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ....system.deadline import Deadline
from .html_page import Page

_WORD = re.compile(
    rb"""(?P<brackets> \(?\)? ) (?P<sign> [:\[#.]? ) (?P<word> [\w\\-]+ )
    (?P<operator> [|*~$!^]?=? ) (?P<quote> ['"]? )""",
    re.VERBOSE,
)
_PATTERN_SIGN = re.compile(rb"[\^$()%.\[\]*+?-]")


class SelectorError(Exception):
    """mise fails on this selector."""


class _Test(NamedTuple):
    # b"" for a tag, b"#" for an id, b"." for a class, or b"[" for an attribute.
    sign: bytes
    name: bytes
    # How an attribute is compared with `value`, or b"" if it only has to be there.
    operator: bytes = b""
    value: bytes = b""


class _Step(NamedTuple):
    children_only: bool
    required: tuple[_Test, ...]
    excluded: tuple[_Test, ...]
    # `*` gives elements, but the next step starts where this one did.
    is_wildcard: bool


def select(page: Page, scope: int, selector: bytes, deadline: Deadline) -> list[int]:
    """The indexes of the elements below `scope` that match, in the order of the page."""
    starts = [scope]
    found: list[int] = []
    for step in _parse(selector):
        found = list(_candidates(page, starts, step))
        for test in step.required:
            deadline.check()
            found = [index for index in found if _passes(page, index, test)]
        for test in step.excluded:
            deadline.check()
            found = [index for index in found if not _passes(page, index, test)]
        if not step.is_wildcard:
            starts = found
        deadline.check()
    return sorted(found)


@lru_cache(maxsize=256)
def _parse(selector: bytes) -> tuple[_Step, ...]:
    steps = []
    children_only = False
    for text in selector.split():
        if text != b">":
            steps.append(_parse_step(text, children_only))
        children_only = text == b">"
    if not steps:
        raise SelectorError("it has no step")
    return tuple(steps)


def _parse_step(text: bytes, children_only: bool) -> _Step:
    required: list[_Test] = []
    excluded: list[_Test] = []
    is_negated = False
    position = 0
    while found := _WORD.search(text, position):
        position = found.end()
        if found["sign"] == b":":
            # Every other pseudo-class is ignored, though the words in its brackets are not.
            is_negated = found["word"] == b"not"
            continue
        if found["brackets"] == b")":
            is_negated = False
        test = _Test(found["sign"], found["word"])
        if found["sign"] == b"[" and found["quote"]:
            test, position = _read_comparison(text, found)
        (excluded if is_negated else required).append(test)
    return _Step(children_only, tuple(required), tuple(excluded), is_wildcard=text == b"*")


def _read_comparison(text: bytes, word: re.Match[bytes]) -> tuple[_Test, int]:
    """The test for `[name="value"]` and its like, and the position after it."""
    quote, operator = word["quote"], word["operator"]
    quoted = re.compile(b"%s([^%s]*)%s]" % (quote, quote, quote)).search(text, word.start("quote"))
    if not quoted:
        raise SelectorError("an attribute's value must be in quotes, have no white space, and end with `]`")
    if operator.endswith(b"="):
        return _Test(b"[", word["word"], operator, quoted[1]), quoted.end()
    # With no `=`, the quoted text counts as part of the name, unless the sign of an operator ends that.
    name = word["word"] if operator else word["word"] + quote + quoted[1] + quote
    return _Test(b"[", name), quoted.end()


def _candidates(page: Page, starts: list[int], step: _Step) -> Iterator[int]:
    """The children of `starts`, or those of their descendants that are closed and may match."""
    tree = page.tree
    if step.children_only:
        for start in starts:
            yield from tree.children[start]
        return
    tag = next((test.name for test in step.required if not test.sign), None)
    searched_up_to = 0
    for start in sorted(starts, key=tree.places.__getitem__):
        first = tree.places[start] + 1
        if first <= searched_up_to:
            # It lies inside an element that was just searched.
            continue
        searched_up_to = tree.places[start] + tree.sizes[start]
        places: Iterable[int] = range(first, searched_up_to)
        if tag:
            with_tag = tree.places_by_tag.get(tag, [])
            places = with_tag[bisect_left(with_tag, first) : bisect_left(with_tag, searched_up_to)]
        for place in places:
            if page.elements[tree.order[place]].content_end is not None:
                yield tree.order[place]


def _passes(page: Page, index: int, test: _Test) -> bool:
    element = page.elements[index]
    if element.content_end is None:
        return False
    if not test.sign:
        return element.name.lower() == test.name
    attributes = page.attributes(index)
    if test.sign == b"#":
        return [value for name, value in attributes if name.lower() == b"id"][-1:] == [test.name]
    if test.sign == b".":
        return any(name.lower() == b"class" and test.name in value.split() for name, value in attributes)
    actual = dict(attributes).get(test.name)
    if actual is None:
        return test.operator == b"!="
    return _COMPARISONS[test.operator](actual, test.value)


def _contains(actual: bytes, wanted: bytes) -> bool:
    """mise starts this search at the nth byte, where n is the number of Lua's pattern signs in `wanted`."""
    signs = len(_PATTERN_SIGN.findall(wanted))
    return wanted in actual[max(signs - 1, 0) :]


_COMPARISONS: dict[bytes, Callable[[bytes, bytes], bool]] = {
    b"": lambda actual, wanted: True,
    b"=": lambda actual, wanted: actual == wanted,
    b"!=": lambda actual, wanted: actual != wanted,
    b"^=": bytes.startswith,
    b"$=": bytes.endswith,
    b"*=": _contains,
    b"~=": lambda actual, wanted: wanted in actual.split(),
    b"|=": lambda actual, wanted: actual.partition(b"-")[0] == wanted,
}
