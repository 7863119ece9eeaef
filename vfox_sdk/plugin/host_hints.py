"""Tell an author when what fails on one host is something that only another host has."""

from collections.abc import Iterator

from ..hosts import HOST_NAMES, Host, find_host, find_kind
from ..model.errors import InputError
from ..model.hooks import Hook
from .settings import SETTINGS_FILE, read_settings


def _other_hosts(host: Host) -> Iterator[Host]:
    return (find_host(name) for name in HOST_NAMES if name != host.name)


def _how_to_choose(host: Host) -> str:
    return f'pass --host {host.name}, or write hosts = ["{host.name}"] in {SETTINGS_FILE}'


def _advice(host: Host, other: Host, directory: str) -> str:
    kind = find_kind(directory)
    if not any(hook.kind == kind for hook in other.hooks.values()):
        return f"Use what {host.name} has, since {other.name} runs no {kind} plugin"
    if len(read_settings(directory).hosts) > 1:
        return f"Use what both hosts have, or else {_how_to_choose(other)}"
    return f"If the plugin is meant for {other.name}, {_how_to_choose(other)}"


def with_host_hint(message: str, host: Host, directory: str) -> str:
    """The message of a failure on `host`, with a line of advice if it failed for want of another host's feature."""
    for other in _other_hosts(host):
        feature = other.missed_feature(message, directory)
        if feature and f"only {other.name} has" not in message:
            words, heading, frames = message.partition("\nstack traceback:")
            advice = _advice(host, other, directory)
            hint = f"only {other.name} has {feature}; {host.name} {host.version} does not"
            return f"{words}\n  hint: {hint}.\n  {advice}.{heading}{frames}"
    return message


def find_hook(host: Host, name: str) -> Hook:
    """One of the host's hooks, by its name."""
    if name in host.hooks:
        return host.hooks[name]
    for other in _other_hosts(host):
        if name in other.hooks:
            problem = f"{host.name} never calls {name} (as of {host.version})"
            raise InputError(f"{problem}; only {other.name} does, so {_how_to_choose(other)}")
    for hook in host.hooks.values():
        if name.lower() in (hook.name.lower(), hook.file):
            raise InputError(f'unknown hook "{name}"; did you mean {hook.name}?')
    raise InputError(f'unknown hook "{name}"; the hooks are {", ".join(host.hooks)}')
