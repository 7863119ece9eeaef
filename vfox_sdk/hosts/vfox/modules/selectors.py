"""Read a CSS selector by the grammar of cascadia, which vfox uses, and write one that lexbor matches the same.

What lexbor has no selector for, such as `:contains`, is worked out here and left on the nodes as a marker attribute.
"""

import re
from collections.abc import Callable, Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ....model.text import valid_utf8

# How the names of our marker attributes start.
MARK = "vfox-sdk-mark-"

_ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}(?:\r\n|[ \t\r\n\f])?|[^\r\n\f])"
_NAME = rf"(?:[\w-]|[^\0-\x7f]|{_ESCAPE})+"
_IDENTIFIER = rf"-*+(?![0-9]){_NAME}"
_VALUE = rf"""{_IDENTIFIER}|"(?:[^"\\\r\n\f]|\\.)*"|'(?:[^'\\\r\n\f]|\\.)*'"""
_SPACE = r"(?:[ \t\r\n\f]|/\*.*?\*/)*+"
_NTH = rf"(?i:odd|even|[+-]?\d*n(?:{_SPACE}[+-]{_SPACE}\d+)?|[+-]?\d+)"
_MOST_NESTING = 50
_NOTHING = ":not(*)"
_CONTROL = ":is(optgroup,menuitem,fieldset,button,input,select,textarea,option)"
_PLAIN_PSEUDO_CLASSES = {
    **{name: ":" + name for name in ("first-child", "last-child", "first-of-type", "last-of-type", "only-child")},
    **{name: ":" + name for name in ("only-of-type", "root")},
    **dict.fromkeys(("visited", "hover", "active", "focus", "target"), _NOTHING),
    "input": ":is(input,select,textarea,button)",
    "link": ":is(a,area,link)[href]",
    "checked": ":is(:is(input,menuitem):is([type=checkbox i],[type=radio i])[checked],option[selected])",
    "disabled": f"{_CONTROL}[disabled]",
    "enabled": f":is(:is(a,area,link)[href],{_CONTROL}:not([disabled]))",
}


class _Invalid(Exception):
    """cascadia would refuse the selector."""


def _unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        digits = re.match("[0-9a-fA-F]+", found[0][1:])
        return chr(min(int(digits[0], 16), 0x10FFFF)) if digits else found[0][1:].strip("\r\n\f")

    return re.sub(rf"{_ESCAPE}|\\.", character, text[1:-1] if text[0] in "\"'" else text, flags=re.DOTALL)


def _escape(text: str) -> str:
    return re.sub(r"[^A-Za-z]", lambda found: f"\\{ord(found[0]):x} ", text)


def _text(node: LexborNode, own: bool) -> str:
    return node.text(deep=not own)


class SelectorCompiler:
    """Compiles selectors for one document, by recursive descent. Each rule gives its piece of lexbor's query."""

    def __init__(self, document: LexborHTMLParser) -> None:
        self._document = document
        self._compiled: dict[str, str] = {}
        self._marks = 0
        self._source = ""
        self._at = 0

    def compile(self, selector: str) -> str:
        """The query for lexbor. It is empty for an invalid selector, which matches nothing."""
        if selector not in self._compiled:
            self._source, self._at = valid_utf8(selector), 0
            try:
                query = self._group(0)
                self._expect(r"\Z")
            except _Invalid:
                query = ""
            self._compiled[selector] = query
        return self._compiled[selector]

    def _take(self, pattern: str) -> str | None:
        found = re.compile(pattern, re.ASCII | re.DOTALL).match(self._source, self._at)
        if found is None:
            return None
        self._at = found.end()
        return found[0]

    def _expect(self, pattern: str) -> str:
        if (text := self._take(pattern)) is None:
            raise _Invalid
        return text

    def _group(self, depth: int) -> str:
        if depth > _MOST_NESTING:
            raise _Invalid
        choices = [self._chain(depth)]
        while self._take(","):
            choices.append(self._chain(depth))
        # lexbor reports a node once for each choice that it matches, unless they are in `:is`.
        return choices[0] if len(choices) == 1 else f":is({','.join(choices)})"

    def _chain(self, depth: int) -> str:
        self._take(_SPACE)
        query = self._compound(depth)
        while True:
            space = self._take(_SPACE)
            combinator = self._take("[>+~]")
            if not combinator and (not space or self._take(r"(?=[,)]|\Z)") is not None):
                return query
            self._take(_SPACE)
            query += (combinator or " ") + self._compound(depth)

    def _compound(self, depth: int) -> str:
        if self._take(r"\*(?:\|\*)?") or self._take(r"(?=[#.\[:])") is not None:
            query = "*"
        else:
            query = _escape(_unescape(self._expect(_IDENTIFIER)).lower())
        while opener := self._take(r"[#.\[:]"):
            # Attribute selectors, since lexbor ignores the case of a class or an id in a page with no doctype.
            if opener == "#":
                query += f'[id="{_escape(_unescape(self._expect(_NAME)))}" s]'
            elif opener == ".":
                query += f'[class~="{_escape(_unescape(self._expect(_IDENTIFIER)))}" s]'
            else:
                query += self._attribute(query) if opener == "[" else self._pseudo_class(query, depth)
        return query

    def _attribute(self, subject: str) -> str:
        self._take(_SPACE)
        name = _unescape(self._expect(_IDENTIFIER)).lower()
        self._take(_SPACE)
        if self._take(r"\]"):
            return f"[{_escape(name)}]"
        operator = self._expect(r"[!~|^$*#]?=")
        self._take(_SPACE)
        if operator == "#=":
            pattern = self._regex()
            self._expect(rf"{_SPACE}\]")
            return self._mark_if(
                f"{subject}[{_escape(name)}]", lambda node: pattern.search(node.attributes[name] or "")
            )
        value = _unescape(self._expect(_VALUE))
        self._take(_SPACE)
        flag = "i" if self._take("[iI]") else "s"
        self._expect(rf"{_SPACE}\]")
        if not value and operator in ("^=", "$=", "*="):
            return self._mark_if(subject, lambda node: (node.attributes.get(name) or "").strip())
        query = f'[{_escape(name)}{operator.lstrip("!")}"{_escape(value)}" {flag}]'
        return f":not({query})" if operator == "!=" else query

    def _regex(self) -> re.Pattern[str]:
        """A regular expression ends at the first bracket that it did not open."""
        start, depth = self._at, 0
        while (char := self._expect(".")) not in ")]" or depth:
            if char in "([":
                depth += 1
            elif char in ")]":
                depth -= 1
        self._at -= 1
        try:
            return re.compile(re.sub(r"(?<!\\)\$", r"\\Z", self._source[start : self._at]), re.ASCII)
        except (re.error, RecursionError, OverflowError):
            raise _Invalid from None

    def _pseudo_class(self, subject: str, depth: int) -> str:
        name = _unescape(self._expect(_IDENTIFIER)).lower()
        if name in _PLAIN_PSEUDO_CLASSES:
            return _PLAIN_PSEUDO_CLASSES[name]
        if name == "empty":
            return self._mark_if(
                subject,
                lambda node: not any(child.is_element_node for child in node.iter()) and not node.text().strip(),
            )
        self._expect(rf"\({_SPACE}")
        own = name.endswith("own")
        if name == "not":
            query = f":not({self._group(depth + 1)})"
        elif name in ("has", "haschild"):
            query = self._mark(_ancestors(self._document.css(self._group(depth + 1)), only_parents=name == "haschild"))
        elif name in ("contains", "containsown"):
            wanted = _unescape(self._expect(_VALUE)).lower()
            query = self._mark_if(subject, lambda node: wanted in _text(node, own).lower())
        elif name in ("matches", "matchesown"):
            pattern = self._regex()
            query = self._mark_if(subject, lambda node: pattern.search(_text(node, own)))
        elif name in ("nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type"):
            query = f":{name}({re.sub(_SPACE, '', self._expect(_NTH)).lower()})"
        elif name == "lang":
            language = f'[lang|="{_escape(_unescape(self._expect(_IDENTIFIER)).lower())}" s]'
            query = f":is({language},{language} *)"
        else:
            raise _Invalid
        self._expect(rf"{_SPACE}\)")
        return query

    def _mark_if(self, subject: str, passes: Callable[[LexborNode], object]) -> str:
        return self._mark(filter(passes, self._document.css(subject)))

    def _mark(self, nodes: Iterable[LexborNode]) -> str:
        """Put a new marker on the nodes, and give the query for it."""
        self._marks += 1
        for node in nodes:
            node.attrs[f"{MARK}{self._marks}"] = ""
        return f"[{MARK}{self._marks}]"


def _ancestors(nodes: list[LexborNode], *, only_parents: bool) -> Iterable[LexborNode]:
    found: dict[int, LexborNode] = {}
    for node in nodes:
        parent = node.parent
        while parent is not None and parent.is_element_node and parent.mem_id not in found:
            found[parent.mem_id] = parent
            parent = None if only_parents else parent.parent
    return found.values()
