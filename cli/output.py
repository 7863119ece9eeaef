"""Print prose, which a terminal gets wrapped to its width."""

import sys


def say(text: str) -> None:
    """Print to stdout."""
    from vfox_sdk.system.console.terminal import fit_to_terminal

    print(fit_to_terminal(text, sys.stdout), flush=True)


def say_error(message: str) -> None:
    """Print the reason for a failure to stderr."""
    from vfox_sdk.system.console.terminal import fit_to_terminal

    print(fit_to_terminal(f"error: {message}", sys.stderr), file=sys.stderr, flush=True)
