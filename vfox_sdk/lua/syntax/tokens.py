"""Split source into tokens. Source is read as Latin-1, so one character is one byte."""

import re
from bisect import bisect_left, bisect_right
from functools import cache, cached_property

# One match is the space and comments before a token, and then the token, or all the rest if no token fits.
# Groups 2 and 4 hold the `=` signs of a long bracket.
_TOKEN = r"""
    ( (?: [ \t\n SPACE]++ | --\[(=*+)\[.*?\]\2\] | --(?!LONG_COMMENT)[^\n]*+ )*+ )
    (?: ( [A-Za-z_]\w*+
        | [(){}\],;+*/%^\#] | [=<>]=? | ~= | ::? | -(?!-) | \[(?![=\[])
        | "(?:[^"\\\n]++|\\.)*+" | '(?:[^'\\\n]++|\\.)*+'
        | NUMBER
        | \.{1,3}
        | \[(=*+)\[.*?\]\4\]
        )
      | (.+) | \Z )
    """
_GOPHER_LUA_PARTS = {
    "SPACE": "",
    "LONG_COMMENT": r"\[[=\[]",
    "NUMBER": r"0[xX][0-9a-fA-F]++ | (?!0[xX])(?:\d++\.?+\d*+|\.\d++)(?:[eE][+-]?+[^\n]?\d*+)?",
}
_LUA_51_PARTS = {
    "SPACE": r"\f\v",
    "LONG_COMMENT": r"\[=*+\[",
    "NUMBER": r"\.?\d[\d.]*+(?:[eE][+-]?+)?\w*+",
}

_FIXED = """and break do else elseif end false for function if in local nil not or repeat return then true until
    while + - * / % ^ # == ~= <= >= < > = ( ) { } [ ] :: : ; , . .. ..."""
_LUA_51_KINDS = {text: text for text in _FIXED.split()} | {"": "<eof>"}
_GOPHER_LUA_KINDS = _LUA_51_KINDS | {"goto": "goto"}
_LETTERS, _DIGITS = "abcdefghijklmnopqrstuvwxyz", "0123456789"
_KIND_BY_START = (
    dict.fromkeys(_LETTERS + _LETTERS.upper() + "_", "<name>")
    | dict.fromkeys(_DIGITS + ".", "<number>")
    | dict.fromkeys("\"'[", "<string>")
)
_ESCAPE = re.compile(r"\\([0-9]{1,3}|.)", re.DOTALL)
_ESCAPED_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


@cache
def _token_pattern(has_goto: bool) -> re.Pattern[str]:
    pattern = _TOKEN
    for placeholder, part in (_GOPHER_LUA_PARTS if has_goto else _LUA_51_PARTS).items():
        pattern = pattern.replace(placeholder, part)
    return re.compile(pattern, re.VERBOSE | re.DOTALL | re.ASCII)


class Tokens:
    """Parallel lists. `gaps[i]` is the space and comments before token `i`; the last token is the end.

    A kind is a keyword or an operator as it is written, or `<name>`, `<number>`, `<string>`, `<eof>` or `<unreadable>`.
    With `has_goto` the rules are gopher-lua's, and without it those of C Lua 5.1.
    """

    def __init__(self, source: str, *, has_goto: bool = True) -> None:
        if "\r" in source:
            source = re.sub(r"\r\n?|\n\r", "\n", source)
        gaps, _, texts, _, unreadable = zip(*_token_pattern(has_goto).findall(source), strict=True)
        # The first empty text is the end, or what no token fits.
        count = texts.index("") + 1
        self.gaps: tuple[str, ...] = gaps[:count]
        self.texts: tuple[str, ...] = texts[:count]
        fixed_kinds = _GOPHER_LUA_KINDS if has_goto else _LUA_51_KINDS
        self.kinds = [fixed_kinds.get(text) or _KIND_BY_START[text[0]] for text in self.texts]
        # The rest of the source, from where no token fits.
        self.unreadable: str = unreadable[count - 1]
        if self.unreadable:
            self.kinds[-1] = "<unreadable>"

    @cached_property
    def lines(self) -> list[int]:
        """The line on which each token starts."""
        lines, line = [], 1
        for gap, text in zip(self.gaps, self.texts, strict=True):
            line += gap.count("\n")
            lines.append(line)
            line += text.count("\n")
        return lines

    def on_line_of(self, index: int) -> range:
        """The tokens that start on the same line as this one."""
        return range(bisect_left(self.lines, self.lines[index]), bisect_right(self.lines, self.lines[index]))

    def render(self, texts: list[str]) -> str:
        """The source with other text for its tokens."""
        pieces = [""] * (2 * len(texts))
        pieces[::2], pieces[1::2] = self.gaps, texts
        return "".join(pieces)


def _unescape(escape: str) -> str:
    return chr(int(escape) % 256) if escape[0] in _DIGITS else _ESCAPED_LETTERS.get(escape, escape)


def string_value(literal: str) -> str:
    """The bytes that a string literal stands for. An unknown escape is its own letter."""
    if literal[0] == "[":
        bracket = literal.index("[", 1) + 1
        return literal[bracket:-bracket].removeprefix("\n")
    return _ESCAPE.sub(lambda found: _unescape(found[1]), literal[1:-1])


def with_standard_escapes(literal: str) -> str:
    """The same short string literal, on the same lines, for C Lua."""
    return _ESCAPE.sub(lambda found: found[0] if found[1] == "\n" else f"\\{ord(_unescape(found[1])):03d}", literal)
