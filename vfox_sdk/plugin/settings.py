"""What a plugin says that it supports, in `vfox-sdk.toml`, and the hosts that follow from that."""

import os
import posixpath
import re
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..hosts import HOST_NAMES, Host, find_host
from ..model.errors import InputError
from ..model.platform import ARCHITECTURES, SYSTEMS, Platform, native_platform, parse_platform
from .meant_host import find_meant_host
from .notes import say_once
from .settings_file import SETTINGS_FILE as SETTINGS_FILE, find_settings_file, read_table

_DEEPEST_OPTION = 32
_EXAMPLES = {
    "hosts": '["mise"]',
    "platforms": '["linux/amd64"]',
    "ignore": '["publishing"]',
    "tools": '["prettier"]',
    "command": '["gum", "--version"]',
    "project": '"tests/project"',
    "exclude": '["lib/json.lua"]',
    "options": '{ profile = "dev" }',
}


class Settings(NamedTuple):
    """Each is empty if the file does not give it."""

    hosts: tuple[str, ...] = ()
    # These must work, and no other is judged.
    platforms: tuple[Platform, ...] = ()
    # Rule ids. `check` names any that it does not know.
    ignore: tuple[str, ...] = ()
    # What to ask a backend plugin for.
    tools: tuple[str, ...] = ()
    # The program that `smoke` runs, and its arguments.
    command: tuple[str, ...] = ()
    # The absolute path of a folder that exists. Hooks get a copy of it, and never the folder itself.
    project: str | None = None
    # Files, folders and patterns that are not the author's own source: from the plugin's folder, with forward slashes.
    exclude: tuple[str, ...] = ()
    # As a user sets them in mise.toml.
    options: Mapping[str, Any] = {}

    def options_with(self, given: Mapping[str, Any] | None) -> dict[str, Any]:
        """The file's options, with those that were given in their place, key by key."""
        return {**self.options, **(given or {})}


def read_settings(directory: str) -> Settings:
    """The settings of the plugin in this folder. An unknown key or value is an `InputError` that names it."""
    path = find_settings_file(directory)
    if path is None:
        return Settings()
    try:
        table = read_table(path)
        if unknown := [key for key in table if key not in Settings._fields]:
            raise InputError(f"unknown key {unknown[0]!r}; the keys are {', '.join(Settings._fields)}")
        return Settings(
            hosts=tuple(dict.fromkeys(map(_host_name, _names(table, "hosts")))),
            platforms=tuple(dict.fromkeys(known_platform(parse_platform(text)) for text in _names(table, "platforms"))),
            ignore=_names(table, "ignore"),
            tools=_names(table, "tools"),
            command=_command(table.get("command", [])),
            project=_project(table["project"], directory) if "project" in table else None,
            exclude=tuple(map(_excluded_path, _names(table, "exclude"))),
            options=_options(table.get("options", {})),
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def choose_hosts(directory: str, names: Iterable[str] | str | None = None) -> tuple[Host, ...]:
    """The hosts that were asked for, else those of the settings, else the one that the author means."""
    declared = read_settings(directory).hosts
    asked = [names] if isinstance(names, str) else list(names or ())
    hosts = map(find_host, asked or declared or [_default_host(directory)])
    return tuple({host.name: host for host in hosts}.values())


def _default_host(directory: str) -> str:
    meant = find_meant_host(directory)
    if meant.basis != "forced":
        advice = f"Set `hosts` in {SETTINGS_FILE} to choose."
        say_once(directory, f"running on {meant.name}, since {meant.reason}. {advice}")
    return meant.name


def known_platform(platform: Platform) -> Platform:
    """The platform, unless it has a name that no host gives a plugin, such as `macos` or `x64`."""
    for part, known, what in ((platform.os, SYSTEMS, "system"), (platform.arch, ARCHITECTURES, "architecture")):
        if part not in known and part not in native_platform():
            raise InputError(
                f"the platform '{platform}' has the unknown {what} {part!r}; Go's names are {', '.join(known)}"
            )
    return platform


def _wrong_type(key: str, expected: str, value: Any) -> InputError:
    return InputError(f"{key} must be {expected}, such as {key} = {_EXAMPLES[key]}, and is {reprlib.repr(value)}")


def _is_list_of_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and "\0" not in item for item in value)


def _names(table: Mapping[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key, [])
    if not _is_list_of_texts(value) or not all(item.strip() for item in value):
        raise _wrong_type(key, "a list of names", value)
    if key in table and not value and key in ("hosts", "platforms"):
        raise InputError(f"{key} is empty, so nothing would be tried; name one, or remove the line")
    return tuple(item.strip() for item in value)


def _host_name(name: str) -> str:
    if name.lower() not in HOST_NAMES:
        raise InputError(f"unknown host {name!r}; the hosts are {', '.join(HOST_NAMES)}")
    return name.lower()


def _command(value: Any) -> tuple[str, ...]:
    if not _is_list_of_texts(value) or (value and not value[0].strip()):
        raise _wrong_type("command", "a list of a program and its arguments", value)
    return tuple(value)


def _project(value: Any, directory: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _wrong_type("project", "the path of a folder", value)
    folder = os.path.abspath(os.path.join(directory, value.replace("\\", "/")))
    if not os.path.isdir(folder):
        raise InputError(f"project is {value!r}, but there is no folder {folder}")
    return folder


def _excluded_path(text: str) -> str:
    path = posixpath.normpath(text.replace("\\", "/"))
    if re.match(r"/|[A-Za-z]:|\.\.?(/|$)", path):
        raise InputError(f"exclude has {text!r}, which is no path from the plugin's folder to something inside it")
    return path


def _options(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _wrong_type("options", "a table", value)
    for key, option in value.items():
        _check_option(key, option)
        if _is_misplaced_setting(key, option):
            raise InputError(f"{key} stands below [options], which makes it an option; move it above that line")
    return value


def _check_option(key: str, value: Any, depth: int = 0) -> None:
    if depth > _DEEPEST_OPTION:
        raise InputError(f"the option {key!r} is nested deeper than the limit of {_DEEPEST_OPTION}")
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_option(key, item, depth + 1)
    elif isinstance(value, int) and value.bit_length() > 63:
        raise InputError(
            f"the option {key!r} holds a number of more than 64 bits, which TOML forbids; put it in quotes"
        )
    elif not isinstance(value, str | int | float):
        raise InputError(f"the option {key!r} holds a date or a time, which Lua has no value for; put it in quotes")


def _is_misplaced_setting(key: str, value: Any) -> bool:
    """A line that is added at the end of the file lands in its last table. These two are no plugin's own options."""
    known = {"hosts": HOST_NAMES, "platforms": SYSTEMS}.get(key, ())
    return _is_list_of_texts(value) and any(item.lower().partition("/")[0] in known for item in value)
