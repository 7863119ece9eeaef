"""Values that a plugin parses as it does the real ones. Each comes from its place alone, and never from the secret."""

import re
from hashlib import shake_128
from string import ascii_lowercase, digits

from ..credentials import MADE_UP_HEX, MADE_UP_WORD
from ..text import to_bytes

# A date, a time of day, or both, as programs print them.
TIME = r"""
    (?: (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) ,? [ ] )?
    (?: \d{4} [-/] \d\d [-/] \d\d | \d\d [-/] \d\d [-/] \d{4} | \d\d? [ ] MONTH [ ] \d{4} )
    (?: [T ] CLOCK )?
    | (?: (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) [ ] )? MONTH [ ]+ \d\d? [ ] CLOCK (?: [ ] \d{4} )?
    | CLOCK
"""
TIME = TIME.replace("MONTH", "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)").replace(
    "CLOCK", r"\d\d:\d\d:\d\d (?: \.\d+ )? (?: Z | [+-]\d\d:?\d\d | [ ] (?:GMT|UTC) )?"
)
_HEX_DIGITS = "0123456789abcdef"


def made_up_time(time: str) -> str:
    """The start of 2099 in the same format: a lease has not run out, and a second run changes nothing."""
    time = re.sub(r"(?<!\d)\d\d?(?=[-/ ])|(?<=\d\d[-/])\d\d(?![\d:])", "01", time)
    time = re.sub(r"(?<![.+\d])\d{4}(?!\d)", "2099", time)
    time = re.sub(r"\d\d:\d\d:\d\d", "00:00:00", re.sub(r"\.\d+", ".000", time))
    time = re.sub(r"(:00(?:\.000)?)[+-]\d\d(:?)\d\d", r"\1+00\g<2>00", time)
    return re.sub(r"[A-Z][a-z]{2} +(?=\d{4}|\d\d \d\d:)", "Jan ", re.sub(r"^(Mon|Tue|Wed|Fri|Sat|Sun)", "Thu", time))


def made_up_word(word: str, place: str, attempt: int, least_length: int) -> str:
    """A word of the same kind as `word`. Each further attempt gives another."""

    def draw(alphabet: str, length: int) -> str:
        noise = shake_128(to_bytes(f"{place} {attempt}")).digest(length)
        return "".join(alphabet[byte % len(alphabet)] for byte in noise)

    if number := re.fullmatch(r"(\d+)(\.\d+)?([eE][+-]?\d+)?", word):
        # With 4 first, five digits are a port, and ten are a time in the future. Short numbers soon run out.
        length = max(len(number[1]), 3) + attempt // 10
        return "4" + draw(digits, length - 1) + (".5" if number[2] or number[3] else "")
    if re.fullmatch(r"\d{1,3}(\.\d{1,3}){3}", word):
        return "10." + ".".join(draw(digits[1:], 6)[at : at + 2] for at in (0, 2, 4))
    if re.fullmatch(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", word):
        return f"{MADE_UP_HEX}00-0000-4000-8000-" + draw(_HEX_DIGITS, 12)
    if re.fullmatch(r"(?i)[0-9a-f]{16,128}", word):
        return MADE_UP_HEX + draw(_HEX_DIGITS, len(word) - len(MADE_UP_HEX))
    # Sixteen letters are a name, a word of any pattern, and base64.
    return MADE_UP_WORD + draw(ascii_lowercase, max(least_length, 16) - len(MADE_UP_WORD))
