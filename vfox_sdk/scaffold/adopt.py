"""`init`: add tests, CI and editor types to a plugin that exists."""

import json
import re
from codecs import BOM_UTF8
from pathlib import Path

from attrs import evolve

from ..hosts import first_files
from ..model.errors import InputError, os_cause
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from ..plugin.settings import SETTINGS_FILE, read_settings
from ..system.disk.outputs import replacing
from .rendering import Scaffold, hand_over, rendered
from .survey import has_own_types, survey_plugin, workflow_name


def init_plugin(path: StrPath, *, sdk_source: str | None = None) -> Scaffold:
    """Add the test helper, a first test, CI, editor types and `vfox-sdk.toml` to a plugin.

    No file is overwritten. A `vfox-sdk.toml` that names no host gains that line.
    """
    directory = Path(plugin_directory(path))
    # It is not loaded: a plugin that has faults needs these files the most.
    if not first_files(str(directory)):
        raise InputError(f"{directory} is no plugin: it has no metadata.lua and no main.lua")
    name = re.search("[a-zA-Z][a-zA-Z0-9_-]{0,63}", re.sub("^(vfox|mise)-", "", directory.name))
    survey = survey_plugin(str(directory))
    data = {
        "template": "existing",
        "name": name[0] if name else "plugin",
        "platforms": [str(platform) for platform in read_settings(str(directory)).platforms],
        "has_own_types": has_own_types(directory),
        "workflow": workflow_name(directory),
        **survey.answers,
    }
    note = f"{SETTINGS_FILE} declares {' and '.join(survey.hosts)}, since {survey.reason}. Edit it if that is wrong."
    with rendered(directory.name, data, defaults=True, sdk_source=sdk_source) as staging:
        scaffold = hand_over(staging, directory, [note] if survey.reason else [])
    if not read_settings(str(directory)).hosts:
        _declare_hosts(directory / SETTINGS_FILE, survey.hosts)
        return evolve(scaffold, skipped=tuple(name for name in scaffold.skipped if name != SETTINGS_FILE))
    return scaffold


def _declare_hosts(file: Path, hosts: tuple[str, ...]) -> None:
    """Add the line to the author's own file: at its top, since a table would take in a line at its end."""
    rest = file.read_bytes().removeprefix(BOM_UTF8)
    line_break = b"\r\n" if b"\r\n" in rest else b"\n"
    try:
        with replacing(file) as new:
            new.write(f"hosts = {json.dumps(hosts)}".encode() + line_break + rest)
    except OSError as error:
        raise InputError(f"cannot write {file}: {os_cause(error)}") from None
