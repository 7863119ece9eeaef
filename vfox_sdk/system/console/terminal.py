"""Wrap text to the width of a terminal. A file or a pipe gets it as it is."""

import os
import re
from collections.abc import Iterator
from typing import TextIO

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# What is indented this far is a request, a command, a frame or a path, which people read and copy whole.
_VERBATIM = "    "
_HANGING_INDENT = "  "


def fit_to_terminal(text: str, stream: TextIO) -> str:
    """The text with each long line broken between words, if `stream` is a terminal that tells its width."""
    try:
        width = os.get_terminal_size(stream.fileno()).columns
    except (OSError, ValueError):
        return text
    return "\n".join(part for line in text.split("\n") for part in _wrapped(line, width)) if width else text


def _wrapped(line: str, width: int) -> Iterator[str]:
    """Unlike `textwrap`, it gives colour codes no width."""
    if line.startswith(_VERBATIM) or _shown_length(line) <= width:
        yield line
        return
    indent = " " * (len(line) - len(line.lstrip(" "))) + _HANGING_INDENT
    current, *words = re.findall(" *[^ ]+", line) or [""]
    for word in words:
        if _shown_length(current + word) > width:
            yield current
            current = indent + word.lstrip(" ")
        else:
            current += word
    yield current


def _shown_length(text: str) -> int:
    return len(_COLOUR_CODE.sub("", text))
