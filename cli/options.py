"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def _seconds(_: click.Context, __: click.Parameter, text: str) -> float:
    import durationpy

    try:
        seconds: float = durationpy.from_str(text).total_seconds()
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text!r} is not a duration such as 500ms, 30s or 1m30s") from None
    if seconds <= 0:
        raise click.BadParameter("the timeout must be positive")
    return seconds


def timeout_option(default: str, subject: str) -> Callable[[F], F]:
    return click.option(
        "--timeout",
        default=default,
        show_default=True,
        callback=_seconds,
        metavar="DURATION",
        help=f"Time for {subject}.",
    )
