"""Options that several commands share."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypeVar

import click

import vfox_sdk

if TYPE_CHECKING:
    from vfox_sdk import Transport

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
    """`--timeout`, passed on in seconds."""
    return click.option(
        "--timeout",
        default=default,
        show_default=True,
        callback=_seconds,
        metavar="DURATION",
        help=f"Time for {subject}.",
    )


def versions_option(command: F) -> F:
    """`--versions`, the size of the sample that is installed."""
    text = "Try N of the listed versions."
    option = click.option("--versions", type=click.IntRange(1), default=6, show_default=True, metavar="N", help=text)
    return option(command)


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


def path_option(name: str, text: str, metavar: str = "FILE") -> Callable[[F], F]:
    """An option whose value the shell completes as a path. What is wrong with a path is the library's to say."""
    return click.option(name, type=click.Path(readable=False), metavar=metavar, help=text)


def directory_argument(command: F) -> F:
    """The plugin's folder, which defaults to the current one."""
    return click.argument("directory", default=".", type=click.Path())(command)


def _pose_option(name: str, subject: str, common: list[str]) -> Callable[[F], F]:
    """Any of Go's names is taken, and the common ones are offered."""
    return click.option(
        f"--{name}",
        metavar=name.upper(),
        shell_complete=lambda _, __, typed: [each for each in common if each.startswith(typed)],
        help=f"The {subject} to pose as: {', '.join(common[:-1])} or {common[-1]}.",
    )


def platform_options(command: F) -> F:
    """`--os` and `--arch`."""
    command = _pose_option("arch", "architecture", ["amd64", "arm64", "386", "arm"])(command)
    return _pose_option("os", "system", ["linux", "darwin", "windows"])(command)


def _toml_options(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    """The callback of `--option`."""
    options = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not (key and equals):
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE")
        options[key] = _toml_value(text)
    return options


def _toml_value(text: str) -> Any:
    """What mise.toml would make of it, if it is a boolean, a whole number, a list, a table or quoted. Else the text."""
    import tomllib

    try:
        # Inside a table, nothing after the value passes for a comment or for a line of its own.
        (value,) = tomllib.loads(f"table = {{ value = {text} }}")["table"].values()
    except (ValueError, RecursionError):
        return text
    # `1.20` is a version far more often than a number, and Lua would round a long run of digits.
    is_exact_number = isinstance(value, int) and abs(value) <= 2**53
    return value if is_exact_number or isinstance(value, str | list | dict) else text


def mise_options(command: F) -> F:
    """`--option`, passed on as `options`."""
    return click.option(
        "--option",
        "options",
        multiple=True,
        callback=_toml_options,
        metavar="KEY=VALUE",
        help="An option, as a user sets it in mise.toml.",
    )(command)


def _real_shell(_: click.Context, __: click.Parameter, is_given: bool) -> object:
    return vfox_sdk.shell if is_given else None


def run_commands_option(command: F) -> F:
    """`--run-commands`, passed on as `commands`."""
    text = "Take the newest version through its life for real, with the plugin's commands. This is no sandbox."
    return click.option("--run-commands", "commands", is_flag=True, callback=_real_shell, help=text)(command)


def tool_options(command: F) -> F:
    """`--tool` and `--option`."""
    text = "The tool to ask a backend plugin for.  [default: as vfox-sdk.toml says]"
    return click.option("--tool", metavar="NAME", help=text)(mise_options(command))


def _print_trace(line: str) -> None:
    print(f"trace: {line}", file=sys.stderr, flush=True)


def trace_option(command: F) -> F:
    """`--trace`, passed on as the function that prints a line, or None."""
    return click.option(
        "--trace",
        is_flag=True,
        callback=lambda _, __, is_given: _print_trace if is_given else None,
        help="Print each request and command as it happens, to stderr.",
    )(command)


def recording_options(command: F) -> F:
    """`--record` and `--replay`."""
    replay = path_option("--replay", "Answer requests and commands from a recording.")
    return path_option("--record", "Record the answers to requests and commands.")(replay(command))


def check_recording_options(record: str | None, replay: str | None, offline: bool) -> None:
    """Refuse to record what does not come from the upstream."""
    if record is not None and (replay is not None or offline):
        raise click.UsageError(f"--record can't be used with {'--offline' if replay is None else '--replay'}")


def transport(
    record: str | None, replay: str | None, offline: bool = False
) -> AbstractContextManager["Transport | None"]:
    """The transport that the options ask for, or None for the command's own default."""
    check_recording_options(record, replay, offline)
    return vfox_sdk.choose_transport(record=record, replay=replay, offline=offline)
