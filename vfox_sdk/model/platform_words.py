"""The words that people use for systems and architectures, by Go's name for each. The commonest come first."""

import re
from collections.abc import Iterable

SYSTEM_WORDS = {
    "linux": ("linux",),
    "darwin": ("darwin", "macos", "osx", "mac", "macosx", "apple"),
    "windows": ("windows", "win", "win32", "win64", "mingw", "msvc"),
    "freebsd": ("freebsd",),
}
ARCHITECTURE_WORDS = {
    "amd64": ("amd64", "x86_64", "x64", "x86-64", "intel"),
    "arm64": ("arm64", "aarch64", "aarch_64", "aarch-64", "armv8"),
    "386": ("386", "i386", "i686", "x86", "ia32"),
    "arm": ("armv6", "armv6l", "armv7", "armv7l", "armhf"),
}


def any_of(words: Iterable[str]) -> str:
    """A regular expression for one of these words. It tries the longest first, so x86_64 is not taken for x86."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
