"""How `plugin run` and `plugin smoke` show a failure of the plugin."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from .output import say_error


@contextmanager
def explaining_failures(directory: str) -> Iterator[None]:
    """Show an error with the last requests and commands of the call, and the line that failed."""
    from vfox_sdk import VfoxSdkError

    try:
        yield
    except VfoxSdkError as error:
        from vfox_sdk import explain_error

        say_error(explain_error(error, directory))
        raise click.exceptions.Exit(1) from None
