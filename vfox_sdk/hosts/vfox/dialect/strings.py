"""Read a pattern as gopher-lua does, and write one that C Lua reads the same way in every locale.

Each class and set is worked out as its bytes, and written as a plain set: `%d+` becomes `[0-9]+`.
"""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from ....lua.vm import PartServices, Raise
from ....model.text import to_bytes

ByteSet = frozenset[int]


def _span(first: str, last: str) -> ByteSet:
    return frozenset(range(ord(first), ord(last) + 1))


_EVERYTHING, _NOTHING = _span("\0", "\xff"), ByteSet()
_DIGITS, _LOWER, _UPPER = _span("0", "9"), _span("a", "z"), _span("A", "Z")
_CLASSES = {
    b"a": _LOWER | _UPPER,
    b"c": _span("\0", "\x1f") | {0x7F},
    b"d": _DIGITS,
    b"l": _LOWER,
    b"p": _span("!", "~") - _DIGITS - _LOWER - _UPPER,
    b"s": ByteSet(b" \t\n\v\f\r"),
    b"u": _UPPER,
    b"w": _DIGITS | _LOWER | _UPPER,
    b"x": _DIGITS | _span("a", "f") | _span("A", "F"),
    b"z": ByteSet(b"\0"),
}
_CLASSES |= {letter.upper(): _EVERYTHING - members for letter, members in _CLASSES.items()}
_SPECIAL = b"^$*+?.()[]%-"
_DASH = ord("-")


class CompiledPattern(NamedTuple):
    """What `strings.lua` keeps of a pattern."""

    code: bytes
    captures: int
    # The literal text that any match starts with, if that is long enough to search for.
    prefix: bytes | None
    is_anchored: bool


def _literal(byte: int) -> bytes:
    return b"%%%c" % byte if byte in _SPECIAL else b"%c" % byte


def _set_body(members: ByteSet) -> bytes:
    """What stands between the brackets of a set, with ranges where it can."""
    # These four can't be the end of a range.
    awkward = members & ByteSet(b"%]^-")
    pieces = []
    # Within a run of consecutive bytes, a byte minus its place is constant.
    for _, run in groupby(enumerate(sorted(members - awkward)), lambda pair: pair[1] - pair[0]):
        values = [value for _, value in run]
        pieces.append(bytes(values if len(values) < 3 else [values[0], _DASH, values[-1]]))
    return b"".join([*sorted(pieces, key=len, reverse=True), *map(_literal, sorted(awkward))])


@lru_cache(maxsize=1024)
def _one_of(members: ByteSet) -> bytes:
    """C Lua's pattern for any one of these bytes."""
    if len(members) == 1:
        return _literal(min(members))
    if members == _EVERYTHING:
        return b"."
    if not members:
        return b"[^\0-\xff]"
    return b"[^%s]" % _set_body(_EVERYTHING - members) if len(members) > 128 else b"[%s]" % _set_body(members)


class _PatternReader:
    """Reads a pattern item by item. An item is a set of bytes that may be repeated, or text for C Lua as it is."""

    def __init__(self, pattern: bytes) -> None:
        self._pattern = pattern
        self._at = 0

    def _take(self, count: int = 1) -> bytes:
        """The next bytes, or fewer at the end."""
        self._at += count
        return self._pattern[self._at - count : self._at]

    def _peek(self) -> bytes:
        return self._pattern[self._at : self._at + 1]

    def items(self) -> list[ByteSet | bytes]:
        items: list[ByteSet | bytes] = []
        while char := self._take():
            is_repetition = char in b"*+-?" and bool(items) and isinstance(items[-1], frozenset)
            is_anchor = (char == b"^" and not items) or (char == b"$" and not self._peek())
            if is_repetition or is_anchor or char in b"()":
                items.append(char)
            elif char == b"%":
                items.append(self._escape())
            elif char == b"[":
                items.append(self._set())
            else:
                items.append(_EVERYTHING if char == b"." else ByteSet(char))
        return items

    def _escape(self) -> ByteSet | bytes:
        char = self._take()
        if char == b"0":
            raise Raise("invalid capture index %0 in pattern")
        if char.isdigit():
            return b"%" + char
        if char == b"b":
            brackets = self._take(2)
            return b"%b" + brackets if len(brackets) == 2 else _one_of(_NOTHING)
        return _CLASSES.get(char) or ByteSet(char)

    def _set(self) -> ByteSet:
        is_negated = self._peek() == b"^"
        if is_negated:
            self._take()
        # A plain byte stays an int, since only those can be the ends of a range.
        parts: list[int | ByteSet] = []
        is_in_range = False
        while char := self._take():
            if parts and char == b"]":
                if is_in_range:
                    parts.append(_DASH)
                members = _NOTHING.union(*([part] if isinstance(part, int) else part for part in parts))
                return _EVERYTHING - members if is_negated else members
            if parts and char == b"-":
                is_in_range = True
                continue
            if char == b"%":
                escaped = self._take()
                parts.append(_CLASSES.get(escaped) or ByteSet(escaped))
            else:
                parts.append(ord(char))
            if is_in_range:
                high, low = parts.pop(), parts.pop()
                parts.append(
                    ByteSet(range(low, high + 1)) if isinstance(low, int) and isinstance(high, int) else _NOTHING
                )
                is_in_range = False
        raise Raise("malformed pattern (missing ']')")


def _check_captures(items: list[ByteSet | bytes]) -> None:
    depth = 0
    for item in items:
        if item in (b"(", b")"):
            depth += 1 if item == b"(" else -1
            if depth < 0:
                raise Raise("malformed pattern (invalid ')')")
    if depth:
        raise Raise("malformed pattern (unfinished capture)")


def _literal_prefix(items: list[ByteSet | bytes]) -> bytes:
    prefix = bytearray()
    for item in items:
        if isinstance(item, bytes) or len(item) != 1:
            # A repetition makes the byte before it optional.
            return bytes(prefix[:-1] if item in (b"*", b"+", b"-", b"?") else prefix)
        prefix.extend(item)
    return bytes(prefix)


@lru_cache(maxsize=4096)
def compile_pattern(text: str) -> CompiledPattern:
    """An author's pattern for C Lua. One that gopher-lua refuses raises a Lua error."""
    items = _PatternReader(to_bytes(text)).items()
    _check_captures(items)
    code = b"".join(item if isinstance(item, bytes) else _one_of(item) for item in items)
    prefix = _literal_prefix(items)
    return CompiledPattern(code, items.count(b"("), prefix if len(prefix) > 1 else None, text.startswith("^"))


class Services(PartServices):
    """The Python side of `strings.lua`."""

    def compile_pattern(self, text: str, place: str) -> tuple[object, ...]:
        """The fields of a `CompiledPattern`. `place` is where it is used, in case the match never returns."""
        self.vm.pattern_place = place
        return tuple(compile_pattern(text))
