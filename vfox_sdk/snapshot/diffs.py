"""Show how the file of cases changed."""

import re
from difflib import unified_diff as diff_lines
from itertools import islice

_CONTEXT_LINES = 2
# difflib's time can grow with the square of the lines, so it gets no more than this at once.
_MOST_LINES = 2000
_CASE_START = re.compile(r'(?m)^(?=    \{\n      "name": )')


def unified_diff(name: str, old: str, new: str) -> str:
    """A diff in which each hunk is headed by its case."""
    old_parts, new_parts = _parts(old), _parts(new)
    lines = [f"--- a/{name}", f"+++ b/{name}"]
    for heading in {**new_parts, **old_parts}:
        before, after = old_parts.get(heading, []), new_parts.get(heading, [])
        if before != after:
            lines += [f"@@ {heading}".rstrip() if line.startswith("@@") else line for line in _compare(before, after)]
    return "\n".join(lines) + "\n"


def _parts(text: str) -> dict[str, list[str]]:
    """The lines of each case by its name, so that a case is only compared with itself."""
    parts: dict[str, list[str]] = {}
    for part in _CASE_START.split(text):
        named = re.match(r'\s*\{\s*"name": "(.*)",', part)
        parts.setdefault(named[1] if named else "", []).extend(part.rstrip("\n").split("\n"))
    return parts


def _compare(before: list[str], after: list[str]) -> list[str]:
    if max(len(before), len(after)) <= _MOST_LINES:
        return list(islice(diff_lines(before, after, n=_CONTEXT_LINES, lineterm=""), 2, None))
    in_before, in_after = set(before), set(after)
    removed = [f"-{line}" for line in before if line not in in_after]
    added = [f"+{line}" for line in after if line not in in_before]
    return ["@@", *removed, *added] if removed or added else ["@@", " (the same lines, in another order or number)"]
