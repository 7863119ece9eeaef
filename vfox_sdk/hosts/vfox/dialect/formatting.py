"""`string.format`, which in gopher-lua is Go's `fmt.Sprintf`, and Unicode letter case."""

import math
import re
from typing import Any

from ....lua.vm import PartServices
from ....model.text import to_bytes, valid_utf8
from .numbers import number_text, parse_number, shortest_text

_VERB = re.compile(r"%([-+# 0]*)(?:\[([0-9]{1,6})\])?([0-9]{0,6})(?:\.([0-9]{0,6}))?(.?)", re.DOTALL)
_QUOTED = {char: "\\" + letter for char, letter in zip('\a\b\f\n\r\t\v"\\', 'abfnrtv"\\', strict=True)}
_GO_TYPES = {str: "lua.LString", bool: "lua.LBool", int: "lua.LNumber", float: "lua.LNumber", list: "*lua.LTable"}


def _quote_char(char: str) -> str:
    code = ord(char)
    if char in _QUOTED or char.isprintable():
        return _QUOTED.get(char, char)
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def _plain(value: Any) -> str:
    """A value as `tostring` writes it. A table or a function arrives as a list that holds its text."""
    if value is None:
        return "nil"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        [value] = value
    return value if isinstance(value, str) else number_text(value)


class _Spec:
    """What stands between a `%` and its verb, and how that shapes each type of value."""

    def __init__(self, flags: str, width: str, precision: str | None) -> None:
        self.flags, self.width = flags, int(width or 0)
        self.precision = None if precision is None else int(precision or 0)

    def pad(self, text: str, sign: str = "", *, zeros: bool = True) -> str:
        if "-" in self.flags:
            return (sign + text).ljust(self.width)
        if zeros and "0" in self.flags:
            return sign + text.rjust(self.width - len(sign), "0")
        return (sign + text).rjust(self.width)

    def sign(self, is_negative: bool) -> str:
        if is_negative:
            return "-"
        return next((flag for flag in "+ " if flag in self.flags), "")

    def text(self, verb: str, text: str) -> str:
        if verb in "xX":
            digits = to_bytes(text)[: self.precision].hex()
            return self.pad(digits.upper() if verb == "X" else digits)
        text = text[: self.precision]
        if verb == "q":
            text = f'"{"".join(map(_quote_char, text))}"'
        return self.pad(text) if verb in "qsv" else f"%!{verb}(string={self.pad(text)})"

    def integer(self, verb: str, number: float) -> str:
        whole = int(number) if math.isfinite(number) and abs(number) < 1 << 63 else -(1 << 63)
        if verb == "c":
            return self.pad(chr(whole) if 0 <= whole < 0xD800 or 0xE000 <= whole < 0x110000 else "\ufffd")
        if verb == "U":
            return self.pad(f"U+{whole:04X}", zeros=False)
        if verb not in "bdoxXv":
            return f"%!{verb}(int64={self.integer('d', whole)})"
        digits = "" if whole == 0 and self.precision == 0 else format(abs(whole), verb.replace("v", "d"))
        sign = self.sign(whole < 0) if digits else ""
        if self.precision is None and "0" in self.flags and "-" not in self.flags:
            digits = digits.zfill(self.width - len(sign))
        marker = {"o": "0", "x": "0x", "X": "0X", "b": "0b"}.get(verb, "") if "#" in self.flags else ""
        return self.pad(marker + digits.zfill(self.precision or 0), sign, zeros=False)

    def real(self, verb: str, number: float) -> str:
        if not math.isfinite(number):
            return self.pad(shortest_text(number), zeros=False)
        if verb in "gGv" and self.precision is None:
            digits = shortest_text(abs(number))
        else:
            digits = format(abs(number), f".{6 if self.precision is None else self.precision}{verb.replace('v', 'g')}")
        return self.pad(digits.upper() if verb == "G" else digits, self.sign(math.copysign(1, number) < 0))

    def value(self, verb: str, value: Any) -> str:
        if isinstance(value, str):
            if verb in "di":
                # gopher-lua has this test the wrong way round.
                return self.integer("d", 0) if parse_number(value) is None else self.text("s", value)
            return self.text(verb, value)
        if isinstance(value, int | float) and not isinstance(value, bool):
            if verb in "qs":
                return self.text(verb, number_text(value))
            if verb in "eEfFgG" or (verb == "v" and not number_text(value).lstrip("-").isdigit()):
                return self.real(verb, float(value))
            return self.integer(verb.replace("i", "d"), value)
        if verb in "qsvxX" or (verb == "t" and isinstance(value, bool)):
            return self.text(verb.replace("t", "s"), _plain(value))
        return "&{}" if value is None else f"%!{verb}({_GO_TYPES[type(value)]}={_plain(value)})"


def sprintf(template: str, *given: Any) -> str:
    """Go's `fmt.Sprintf`, as gopher-lua calls it: with no more values than the template seems to have verbs."""
    values = given[: template.count("%") - template.count("%%")]
    used, is_reordered = 0, False

    def expand(found: re.Match[str]) -> str:
        nonlocal used, is_reordered
        flags, index, width, precision, verb = found.groups()
        if verb in ("%", ""):
            return verb or "%!(NOVERB)"
        if index:
            is_reordered = True
            if not 0 < int(index) <= len(values):
                return f"%!{verb}(BADINDEX)"
            used = int(index) - 1
        if used >= len(values):
            return f"%!{verb}(MISSING)"
        used += 1
        return _Spec(flags, width, precision).value(verb, values[used - 1])

    text = _VERB.sub(expand, template)
    extra = ", ".join(f"{_GO_TYPES.get(type(value), '*lua.LNilType')}={_plain(value)}" for value in values[used:])
    return f"{text}%!(EXTRA {extra})" if extra and not is_reordered else text


def _change_letter(char: str, method: str) -> str:
    changed = char.lower() if method == "lower" else char.upper()
    if len(changed) == 1:
        return changed
    return "i" if char == "İ" else char


class Services(PartServices):
    """The Python side of `formatting.lua`."""

    format = staticmethod(sprintf)

    def change_case(self, text: str, method: str) -> str:
        """`lower` or `upper`. Go maps one letter to one letter, so `ß` stays."""
        return "".join(_change_letter(char, method) for char in valid_utf8(text))
