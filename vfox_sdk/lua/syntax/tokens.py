"""Split source into tokens by gopher-lua's rules. Source is read as Latin-1, so one character is one byte."""

import re
import string
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate

_TOKEN = re.compile(
    r"""
    ( (?: [ \t\n]++ | --\[(=*+)\[.*?\]\2\] | --(?!\[[=\[])[^\n]*+ )*+ )
    (?: ( [A-Za-z_]\w*+
        | [(){}\],;+*/%^\#] | [=<>]=? | ~= | ::? | -(?!-) | \[(?![=\[])
        | "(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+'
        | 0[xX][0-9a-fA-F]++ | (?!0[xX])(?:\d++\.?+\d*+|\.\d++)(?:[eE][+-]?+[^\n]?\d*+)?
        | \.{1,3}
        | \[(=*+)\[.*?\]\4\]
        )
      | (.+) | \Z )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_FIXED = """and break do else elseif end false for function goto if in local nil not or repeat return then true until
    while + - * / % ^ # == ~= <= >= < > = ( ) { } [ ] :: : ; , . .. ..."""
_KIND = {text: text for text in _FIXED.split()} | {"": "<eof>"}
_KIND_BY_START = (
    dict.fromkeys(string.ascii_letters + "_", "<name>")
    | dict.fromkeys(string.digits + ".", "<number>")
    | dict.fromkeys("\"'[", "<string>")
)
_ESCAPE = re.compile(r"\\([0-9]{1,3}|.)", re.DOTALL)
_ESCAPED_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


class Tokens:
    """Parallel lists. `gaps[i]` is the space and comments before token `i`; the last token is the end."""

    def __init__(self, source: str) -> None:
        if "\r" in source:
            source = re.sub(r"\r\n?|\n\r", "\n", source)
        gaps, _, texts, _, unreadable = zip(*_TOKEN.findall(source), strict=True)
        count = texts.index("") + 1
        self.gaps: tuple[str, ...] = gaps[:count]
        self.texts: tuple[str, ...] = texts[:count]
        self.kinds = [_KIND.get(text) or _KIND_BY_START[text[0]] for text in self.texts]
        # The rest of the source, from where no token fits.
        self.unreadable: str = unreadable[count - 1]
        if self.unreadable:
            self.kinds[-1] = "<unreadable>"

    @cached_property
    def lines(self) -> list[int]:
        """The line on which each token starts."""
        breaks = (text.count("\n") + gap.count("\n") for text, gap in zip(("", *self.texts), self.gaps, strict=False))
        return list(accumulate(breaks, initial=1))[1:]

    def on_line_of(self, index: int) -> range:
        """The tokens that start on the same line as this one."""
        return range(bisect_left(self.lines, self.lines[index]), bisect_right(self.lines, self.lines[index]))

    def render(self, texts: list[str]) -> str:
        """The source with other text for its tokens."""
        pieces = [""] * (2 * len(texts))
        pieces[::2], pieces[1::2] = self.gaps, texts
        return "".join(pieces)


def _unescape(escape: str) -> str:
    return chr(int(escape) % 256) if escape[0] in string.digits else _ESCAPED_LETTERS.get(escape, escape)


def string_value(literal: str) -> str:
    """The bytes that a string literal stands for. An unknown escape is its own letter."""
    if literal[0] == "[":
        bracket = literal.index("[", 1) + 1
        return literal[bracket:-bracket].removeprefix("\n")
    return _ESCAPE.sub(lambda found: _unescape(found[1]), literal[1:-1])


def with_standard_escapes(literal: str) -> str:
    """The same short string literal, on the same lines, for C Lua."""
    return _ESCAPE.sub(lambda found: found[0] if found[1] == "\n" else f"\\{ord(_unescape(found[1])):03d}", literal)
