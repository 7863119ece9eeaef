"""Options that several commands share."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from vfox_sdk.system.http import Transport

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


def host_option(*, multiple: bool = False) -> Callable[[F], F]:
    """`--host`, passed on as `host`, or with `multiple` as `hosts`."""
    text = "Run on this host; give it twice for both." if multiple else "Run on this host."
    return click.option(
        "--host",
        "hosts" if multiple else "host",
        multiple=multiple,
        # Spelt out, so that `--help` need not import the library.
        type=click.Choice(["vfox", "mise"], case_sensitive=False),
        help=f"{text}  [default: as vfox-sdk.toml says]",
    )


def recording_options(command: F) -> F:
    command = click.option(
        "--replay", metavar="FILE", help="Answer requests from a recording, never from the network."
    )(command)
    return click.option("--record", metavar="FILE", help="Use the network, and record its answers.")(command)


def transport(
    record: str | None, replay: str | None, offline: bool = False
) -> AbstractContextManager["Transport | None"]:
    """The transport that the options ask for, or None for the command's own default."""
    import vfox_sdk
    from vfox_sdk.system import http

    if record is not None and (replay is not None or offline):
        raise click.UsageError(f"--record can't be used with {'--offline' if replay is None else '--replay'}")
    if record is not None:
        return vfox_sdk.record(record)
    return nullcontext(vfox_sdk.replay(replay) if replay is not None else http.offline if offline else None)
