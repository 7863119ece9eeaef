"""Questions for the person at the terminal."""

import os
import sys
from collections.abc import Sequence

import click

from ..model.text import printable


def has_terminal() -> bool:
    """Whether a person can be asked."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    if os.name == "nt":
        # There NUL passes for a terminal, and copier's prompts need a console to draw on.
        try:
            os.get_terminal_size(sys.stdout.fileno())
        except (AttributeError, OSError, ValueError):
            return False
    return True


def ask_text(question: str) -> str:
    """An answer that may be empty."""
    answer: str = click.prompt(question, default="", show_default=False)
    return answer.strip()


def choose(question: str, options: Sequence[str], *, default: int = 0) -> str | None:
    """One of the options, which are numbered from 1. If the default is 0, that stands for none of them."""
    click.echo(question)
    for number, option in enumerate(options, 1):
        click.echo(f"  {number}  {printable(option)}")
    if default == 0:
        click.echo("  0  none")
    number = click.prompt("Number", type=click.IntRange(min(default, 1), len(options)), default=default)
    return options[number - 1] if number else None


def ask_nobody(question: str, options: Sequence[str]) -> None:
    """Stands in for `choose` where there is no terminal."""
