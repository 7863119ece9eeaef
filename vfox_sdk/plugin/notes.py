"""Tell the author of a choice that was made for them, or of a setting that has no effect."""

import sys

from ..system.console.terminal import fit_to_terminal

_said: set[tuple[str, str]] = set()


def say_once(directory: str, note: str) -> None:
    """Print a note about the plugin in this folder to stderr, unless this process has printed it before."""
    if (directory, note) not in _said:
        _said.add((directory, note))
        print(fit_to_terminal(f"note: {note}", sys.stderr), file=sys.stderr, flush=True)
