"""What a plugin says that it supports, in `vfox-sdk.toml`, and the hosts that follow from that."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..hosts import HOST_NAMES, Host, default_host_name, find_host
from ..model.errors import InputError, os_cause
from ..model.platform import ARCHITECTURES, SYSTEMS, Platform, native_platform, parse_platform

SETTINGS_FILE = "vfox-sdk.toml"
_LARGEST_FILE = 1 << 20


class Settings(NamedTuple):
    """Each is empty if the file does not give it."""

    hosts: tuple[str, ...] = ()
    # These must work, and no other is judged.
    platforms: tuple[Platform, ...] = ()
    # Rule ids. `check` names any that it does not know.
    ignore: tuple[str, ...] = ()
    # What to ask a backend plugin for.
    tools: tuple[str, ...] = ()


def read_settings(directory: str) -> Settings:
    """The settings of the plugin in this folder. An unknown key or value is an `InputError` that names it."""
    path = os.path.join(directory, SETTINGS_FILE)
    if not os.path.lexists(path):
        return Settings()
    try:
        lists = {key: _texts(key, value) for key, value in _read_table(path).items()}
        return Settings(
            hosts=tuple(dict.fromkeys(map(_host_name, lists.get("hosts", ())))),
            platforms=tuple(dict.fromkeys(known_platform(parse_platform(text)) for text in lists.get("platforms", ()))),
            ignore=lists.get("ignore", ()),
            tools=lists.get("tools", ()),
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def choose_hosts(directory: str, names: Iterable[str] | str | None = None) -> tuple[Host, ...]:
    """The hosts that were asked for, else those of the settings, else the one for this kind of plugin."""
    declared = read_settings(directory).hosts
    asked = [names] if isinstance(names, str) else list(names or ())
    hosts = map(find_host, asked or declared or [default_host_name(directory)])
    return tuple({host.name: host for host in hosts}.values())


def known_platform(platform: Platform) -> Platform:
    """The platform, unless it has a name that no host gives a plugin, such as `macos` or `x64`."""
    for part, known, what in ((platform.os, SYSTEMS, "system"), (platform.arch, ARCHITECTURES, "architecture")):
        if part not in known and part not in native_platform():
            raise InputError(
                f"the platform '{platform}' has the unknown {what} {part!r}; Go's names are {', '.join(known)}"
            )
    return platform


def _read_table(path: str) -> dict[str, Any]:
    import tomllib

    try:
        if os.path.getsize(path) > _LARGEST_FILE:
            raise InputError("it is larger than the limit of 1 MiB")
        with open(path, encoding="utf-8-sig") as file:
            return tomllib.loads(file.read())
    except OSError as error:
        raise InputError(f"cannot read it: {os_cause(error)}") from None
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8, which TOML must be; PowerShell's `>` writes UTF-16") from None
    except ValueError as error:
        # A number of thousands of digits is no TOMLDecodeError.
        raise InputError(f"it is not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("it is nested too deeply") from None


def _texts(key: str, value: Any) -> tuple[str, ...]:
    if key not in Settings._fields:
        raise InputError(f"unknown key {key!r}; the keys are {', '.join(Settings._fields)}")
    if not isinstance(value, list) or not all(isinstance(item, str) and item.strip() for item in value):
        raise InputError(f'{key} must be a list of names, such as {key} = ["{_EXAMPLES[key]}"], and is {value!r}')
    if not value and key in ("hosts", "platforms"):
        raise InputError(f"{key} is empty, so nothing would be tried; name one, or remove the line")
    return tuple(item.strip() for item in value)


_EXAMPLES = {"hosts": "mise", "platforms": "linux/amd64", "ignore": "publishing", "tools": "prettier"}


def _host_name(name: str) -> str:
    if name.lower() not in HOST_NAMES:
        raise InputError(f"unknown host {name!r}; the hosts are {', '.join(HOST_NAMES)}")
    return name.lower()
