"""Write for the log of GitHub Actions, which takes some lines for commands."""

import os
import re
from contextlib import suppress

from ...model.text import for_system, printable


def is_in_actions() -> bool:
    """Whether this process is a step of a workflow."""
    return os.environ.get("GITHUB_ACTIONS") == "true"


def without_commands(text: str) -> str:
    """The text with a space inside each `::` that starts a line, and each `##[`, so that it stays text."""
    return re.sub(r"(?m)(^|\r)(\s*:)(?=:)|(#)(?=#\[)", r"\1\2\3 ", text)


def annotation(level: str, title: str, message: str, *, directory: str, file: str, line: int | None) -> str:
    """The command that shows an `error` or a `warning` at a line. `file` is relative to `directory`, or empty."""
    # GitHub wants the path from the top of the repository.
    with suppress(ValueError):
        inside = os.path.relpath(os.path.join(directory, for_system(file)), os.environ.get("GITHUB_WORKSPACE") or None)
        if file and not inside.startswith(".."):
            file = os.fsencode(inside).decode(errors="replace").replace(os.sep, "/")
    fields = {"file": file, "line": line, "title": title}
    properties = [name + "=" + _escaped(str(value), "[%\r\n:,]") for name, value in fields.items() if value]
    return f"::{level} {','.join(properties)}::" + _escaped(message, "[%\r\n]")


def _escaped(text: str, special: str) -> str:
    return re.sub(special, lambda found: f"%{ord(found[0]):02X}", printable(text))
