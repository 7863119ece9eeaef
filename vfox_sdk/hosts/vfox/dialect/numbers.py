"""Numbers to and from text, as gopher-lua does it through Go's `strconv`."""

import math
import re

_INT64 = 1 << 63


def number_text(number: float) -> str:
    """What `tostring` gives."""
    if math.isfinite(number) and number == int(number) and -_INT64 <= number < _INT64:
        return str(int(number))
    return shortest_text(number)


def shortest_text(number: float, exponents: range = range(-4, 6)) -> str:
    """The fewest digits that give the number back, in plain notation when its exponent is one of `exponents`."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "+Inf" if number > 0 else "-Inf"
    digits = len(repr(abs(float(number))).partition("e")[0].replace(".", "").strip("0")) or 1
    scientific = f"{number:.{digits - 1}e}"
    mantissa, _, power = scientific.partition("e")
    exponent = int(power)
    if exponent not in exponents:
        return scientific
    if exponent >= digits - 1:
        return mantissa.replace(".", "") + "0" * (exponent - digits + 1)
    return f"{number:.{digits - 1 - exponent}f}"


def _is_digit_or_sign(char: str, base: int) -> bool:
    return char in "+-" or (char.isascii() and char.isalnum() and int(char, 36) < base)


def _parse_int(text: str, base: int) -> float | None:
    """`strconv.ParseInt`. With base 0, a prefix gives the base, and underscores may part the digits."""
    if base == 0:
        # Go takes a bare 0 for the prefix of octal.
        text = re.sub(r"^([+-]?)0(?=[0-9_])", r"\g<1>0o", text)
    elif not 2 <= base <= 36 or not all(_is_digit_or_sign(char, base) for char in text):
        return None
    if not re.fullmatch(r"[+-]?\w+", text, re.ASCII):
        return None
    try:
        value = int(text, base)
    except ValueError:
        return None
    return float(value) if -_INT64 <= value < _INT64 else None


def _parse_float(text: str) -> float | None:
    """`strconv.ParseFloat`, for which a number that is too large is an error."""
    if not re.fullmatch(r"[\w.+-]+", text, re.ASCII):
        return None
    is_hexadecimal = re.fullmatch(r"[+-]?0[xX][0-9a-fA-F.]+[pP][+-]?[0-9]+", text)
    try:
        value = float.fromhex(text) if is_hexadecimal else float(text)
    except (ValueError, OverflowError):
        return None
    return None if math.isinf(value) and "inf" not in text.lower() else value


def parse_number(text: str) -> float | None:
    """How the compiler, arithmetic and `string.format` read a number."""
    text = text.strip(" \t\n")
    whole = _parse_int(text, 0)
    return _parse_float(text) if whole is None else whole


def to_number(text: str, base: int | None = None) -> float | None:
    """`tonumber`, which takes an exponent only after a decimal point."""
    text = text.strip(" \t\n")
    if "." in text:
        return _parse_float(text)
    if base is None and text[:2].lower() == "0x":
        return _parse_int(text[2:], 16)
    return _parse_int(text, 10 if base is None else base)
