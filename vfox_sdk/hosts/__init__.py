"""The programs that run plugins. Each is one frozen description, which its own package fills in."""

from importlib import import_module

from ..model.errors import InputError
from .description import Host as Host
from .mise.layout import find_kind as find_kind

HOST_NAMES = ("vfox", "mise")


def find_host(name: str) -> Host:
    """The host with this name, in any letter case. Its package is imported only now."""
    if not isinstance(name, str) or name.lower() not in HOST_NAMES:
        raise InputError(f"unknown host {name!r}; the hosts are {', '.join(HOST_NAMES)}")
    host: Host = import_module(f".{name.lower()}.description", __name__).HOST
    return host


def hook_names(host: str | None = None) -> list[str]:
    """The hooks that this host calls, or that any does."""
    return list(dict.fromkeys(name for each in ([host] if host else HOST_NAMES) for name in find_host(each).hooks))


def first_files(directory: str) -> list[str]:
    """The file that each host would run first. A folder with none is no plugin."""
    return [file for name in HOST_NAMES for file in find_host(name).layout(directory).entry_files[:1]]
