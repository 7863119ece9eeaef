"""Lua strings are bytes. In Python they are text, and bytes that are not UTF-8 survive the round trip."""

import os
import re

StrPath = str | os.PathLike[str]

_ESCAPED_BYTE = "[\ud800-\udfff]"
_HALF_PAIR = "[\ud800-\udc7f\udd00-\udfff]"
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
_JSON_ESCAPES = {
    **{code: f"\\u{code:04x}" for code in (*range(0x20), *b"<>&", 0x2028, 0x2029)},
    **{ord(char): "\\" + letter for char, letter in zip('"\\\b\f\n\r\t', '"\\bfnrt', strict=True)},
    **dict.fromkeys(range(0xDC80, 0xDD00), "\\ufffd"),
}


def to_text(data: bytes) -> str:
    """Bytes as text, in which each byte that is not UTF-8 is a surrogate escape."""
    return data.decode("utf-8", "surrogateescape")


def to_bytes(value: str | bytes) -> bytes:
    """The bytes that `to_text` made this text from."""
    try:
        return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value
    except UnicodeEncodeError as error:
        # Half of a surrogate pair, which JSON can spell, stands for no byte. Go reads it as U+FFFD.
        return to_bytes(re.sub(_HALF_PAIR, "\ufffd", error.object))


def for_system(text: str) -> str:
    """Text that reaches the system as the same bytes, whatever the locale."""
    return text if text.isascii() else os.fsdecode(to_bytes(text))


def valid_utf8(text: str) -> str:
    """Put U+FFFD for each stray byte, as Go does."""
    return text if text.isascii() else re.sub(_ESCAPED_BYTE, "\ufffd", text)


def printable(text: str) -> str:
    """Spell out control characters and stray bytes, which reports and terminals can't carry."""
    return re.sub(_UNPRINTABLE, lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)


def json_string(text: str) -> str:
    """Quote text as Go's JSON encoder does."""
    return f'"{text.translate(_JSON_ESCAPES)}"'


def lua_string(value: str | bytes) -> str:
    """Quote text as a Lua literal that vfox and mise read alike."""
    escaped = re.sub(rb'[^ -~]|["\\]', lambda found: b"\\%03d" % found[0][0], to_bytes(value))
    return f'"{escaped.decode()}"'
