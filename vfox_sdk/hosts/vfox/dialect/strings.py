"""Read a pattern as gopher-lua does, and write one that C Lua reads the same way in every locale."""

import string
from functools import lru_cache
from itertools import groupby

from ....lua.vm import PartServices, Raise
from ....model.text import to_bytes

_EVERYTHING = frozenset(range(256))
_CLASSES = {
    ord(letter): frozenset(members.encode())
    for letter, members in {
        "a": string.ascii_letters,
        "c": "".join(map(chr, [*range(32), 127])),
        "d": string.digits,
        "l": string.ascii_lowercase,
        "p": string.punctuation,
        "s": string.whitespace,
        "u": string.ascii_uppercase,
        "w": string.ascii_letters + string.digits,
        "x": string.hexdigits,
        "z": "\0",
    }.items()
}
_CLASSES |= {letter - 32: _EVERYTHING - members for letter, members in _CLASSES.items()}
_SPECIAL = b"^$*+?.()[]%-"
_PERCENT, _DASH, _CLOSE_SET = b"%-]"


def _literal(byte: int) -> bytes:
    return b"%" * (byte in _SPECIAL) + bytes([byte])


def _set_body(members: frozenset[int]) -> bytes:
    """Ranges where it can. These four can't be the end of one."""
    awkward = members & frozenset(b"%]^-")
    pieces = []
    for _, run in groupby(enumerate(sorted(members - awkward)), lambda pair: pair[1] - pair[0]):
        values = [value for _, value in run]
        pieces.append(bytes(values if len(values) < 3 else [values[0], _DASH, values[-1]]))
    return b"".join([*sorted(pieces, key=len, reverse=True), *map(_literal, sorted(awkward))])


@lru_cache(maxsize=1024)
def _one_of(members: frozenset[int]) -> bytes:
    if len(members) == 1:
        return _literal(min(members))
    if members == _EVERYTHING:
        return b"."
    if not members:
        return b"[^\0-\xff]"
    return b"[^%s]" % _set_body(_EVERYTHING - members) if len(members) > 128 else b"[%s]" % _set_body(members)


def _escaped(pattern: bytes, at: int) -> frozenset[int]:
    """What `%` stands for when the byte at `at` follows it."""
    return _CLASSES.get(pattern[at]) or frozenset([pattern[at]]) if at < len(pattern) else frozenset()


def _read_set(pattern: bytes, at: int) -> tuple[frozenset[int], int]:
    is_negated = pattern[at : at + 1] == b"^"
    at += is_negated
    # A plain byte stays an int, since only those can be the ends of a range.
    items: list[int | frozenset[int]] = []
    in_range = False
    while at < len(pattern):
        byte, at = pattern[at], at + 1
        if items and byte == _CLOSE_SET:
            items += [_DASH] * in_range
            members = frozenset[int]().union(*([item] if isinstance(item, int) else item for item in items))
            return _EVERYTHING - members if is_negated else members, at
        if items and byte == _DASH:
            in_range = True
            continue
        items.append(_escaped(pattern, at) if byte == _PERCENT else byte)
        at += byte == _PERCENT
        if in_range:
            high, low = items.pop(), items.pop()
            items.append(frozenset(range(low, high + 1) if isinstance(low, int) and isinstance(high, int) else ()))
            in_range = False
    raise Raise("malformed pattern (missing ']')")


@lru_cache(maxsize=4096)
def compile_pattern(text: str) -> tuple[bytes, int, bytes | bool, bool]:
    pattern = to_bytes(text)
    is_anchored = pattern.startswith(b"^")
    at, pieces = int(is_anchored), [b"^" * is_anchored]
    captures = depth = 0
    can_repeat = False
    prefix, is_literal = bytearray(), not is_anchored
    while at < len(pattern):
        byte, following, at = pattern[at : at + 1], pattern[at + 1 : at + 2], at + 1
        members = None
        if byte == b"%" and following == b"0":
            raise Raise("invalid capture index %0 in pattern")
        if byte == b"%" and following and following in b"123456789b":
            width = 3 if following == b"b" else 1
            pieces.append(pattern[at - 1 : at + width] if at + width <= len(pattern) else _one_of(frozenset()))
            at += width
        elif byte == b"%":
            members, at = _escaped(pattern, at), at + 1
        elif byte == b"[":
            members, at = _read_set(pattern, at)
        elif byte in b"()":
            captures += byte == b"("
            depth += 1 if byte == b"(" else -1
            if depth < 0:
                raise Raise("malformed pattern (invalid ')')")
            pieces.append(byte)
        elif (can_repeat and byte in b"*+-?") or (byte == b"$" and not following):
            pieces.append(byte)
            if is_literal and byte != b"$":
                del prefix[-1:]
        else:
            members = _EVERYTHING if byte == b"." else frozenset(byte)
        can_repeat = members is not None
        if members is not None:
            pieces.append(_one_of(members))
        is_literal = is_literal and members is not None and len(members) == 1
        prefix.extend(members if is_literal and members else ())
    if depth:
        raise Raise("malformed pattern (unfinished capture)")
    return b"".join(pieces), captures, len(prefix) > 1 and bytes(prefix), is_anchored


class Services(PartServices):
    def compile_pattern(self, text: str, place: str) -> tuple[bytes, int, bytes | bool, bool]:
        self.vm.pattern_place = place
        return compile_pattern(text)
