"""What the source expects a command to print, so that the code behind its test of the output can be reached."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .sources import SourceFile, Sources
from .trial import Place

_LINES_AHEAD = 6
_PATTERN_PART = re.compile(r"(%.|\[(?:%.|[^\]])+\]|[^()])([-+*?]?)", re.DOTALL)
# Any line passes a pattern such as `[^\n]+` or `%S+`.
_SAYS_SOMETHING = re.compile(r"%d|(?<!%)[A-Za-z]{2}|^\^/")
_IS_NO_OUTPUT = re.compile(r"(?i)\bos|arch|type|ctx")
_CLASS_MEMBERS = {"d": "1", "w": "1", "x": "1", "a": "a", "l": "a", "u": "A", "s": " ", "S": "a", "p": "-"}


def expected_output(sources: Sources, stack: Sequence[Place]) -> str | None:
    """A text that passes the first search or comparison after a command, in its own function or in the caller."""
    files = ((sources.read(place.file), place.line) for place in stack[:2])
    return next(filter(None, (_expected_at(file, line) for file, line in files if isinstance(file, SourceFile))), None)


@lru_cache(maxsize=256)
def _expected_at(file: SourceFile, line: int) -> str | None:
    tree = file.tree
    for string in file.nodes("string"):
        if not line <= tree.line(string) <= line + _LINES_AHEAD:
            continue
        holder, text = file.parents[string], tree.string(string) or ""
        is_pattern = holder.kind == "method" and tree.member_name(holder) in ("find", "match", "gmatch")
        is_compared = holder.kind == "binary" and tree.operator(holder) in ("==", "~=")
        if is_pattern and _SAYS_SOMETHING.search(text):
            return _example_of(text)
        if is_compared and text and not _IS_NO_OUTPUT.search(tree.text(holder)):
            return text
    return None


def _example_of(pattern: str) -> str:
    """A text that a plain Lua pattern matches."""
    parts = _PATTERN_PART.findall(pattern.removeprefix("^").removesuffix("$"))
    return "".join(_example_of_class(item) for item, repeat in parts if repeat in ("", "+"))


def _example_of_class(item: str) -> str:
    if item.startswith("[^"):
        return "a"
    item = item.removeprefix("[") or item
    return _CLASS_MEMBERS.get(item[1:2], item[1:2]) if item.startswith("%") else item[0]
