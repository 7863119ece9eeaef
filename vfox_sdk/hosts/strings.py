"""The part of `strings.lua` that knows Unicode."""

from ..lua.vm import PartServices

# Unicode's white space, which Go and Rust follow. Python's has four control characters more.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


class Services(PartServices):
    """What `strings.lua` asks of Python."""

    def trim_space(self, text: str) -> str:
        """The text without white space at its ends."""
        return text.strip(WHITE_SPACE)

    def characters(self, text: str) -> list[str]:
        """Each character, and each byte that is not UTF-8."""
        return list(text)
