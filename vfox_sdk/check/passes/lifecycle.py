"""Run the hooks that come after the download, under a folder with a space in its name."""

import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from ...hosts.vfox.install_folders import place_package
from ...model.errors import PluginError
from ...model.platform import COMMON_PLATFORMS
from ...model.results import Package, Sdk
from ...model.text import lua_string
from ...plugin.plugin import Plugin
from ...system.files import is_inside
from ..lab import SPACED_FOLDER, Action, Trial
from ..report import Finding
from ..subject import Subject

_ANY_PACKAGE = Package(version="1.0.0")


def _legacy_file(plugin: Plugin, main: Sdk, _: list[Sdk]) -> str | None:
    path = os.path.join(
        os.path.dirname(main.path), os.path.basename(next(iter(plugin.metadata.legacy_filenames), "")) or ".version"
    )
    with open(path, "wb") as file:
        file.write(main.version.encode(errors="replace") + b"\n")
    return plugin.parse_legacy_file(path, installed_versions=[main.version])


_CALLS: dict[str, Callable[[Plugin, Sdk, list[Sdk]], Any]] = {
    "PostInstall": lambda plugin, main, additions: plugin.post_install(main, additions=additions),
    "EnvKeys": lambda plugin, main, additions: plugin.env_keys(main, additions=additions),
    "PreUse": lambda plugin, main, _: plugin.pre_use(main.version, installed=[main], cwd=os.path.dirname(main.path)),
    "ParseLegacyFile": _legacy_file,
    "PreUninstall": lambda plugin, main, additions: plugin.pre_uninstall(main, additions=additions),
    "Fingerprint": lambda plugin, main, additions: plugin.fingerprint(main, additions=additions),
    "Detect": lambda plugin, *_: plugin.detect(),
}


def _make_folders(sdks: str, plugin: Plugin, package: Package) -> tuple[Sdk, ...]:
    placed = place_package(sdks, plugin.metadata.name, package)
    for sdk in placed:
        os.makedirs(sdk.path, exist_ok=True)
    return placed


def _action(hook: str, package: Package) -> Action:
    def call(plugin: Plugin, sdks: str) -> Any:
        try:
            main, *additions = _make_folders(sdks, plugin, package)
        except (PluginError, OSError):
            main, *additions = _make_folders(sdks, plugin, _ANY_PACKAGE)
        return _CALLS[hook](plugin, main, additions)

    return call


def _context(hook: str, name: str, version: str) -> dict[str, Any]:
    """A context that shows the same to someone who runs the hook by hand."""
    sdk = {"name": name, "version": version, "path": f"{SPACED_FOLDER}/{name}"}
    if hook in ("PostInstall", "EnvKeys", "PreUninstall", "Fingerprint"):
        return {"rootPath": SPACED_FOLDER, "path": sdk["path"], "main": sdk, "sdkInfo": {name: sdk}}
    return {"version": version} if hook == "PreUse" else {}


def find(subject: Subject) -> Iterator[Finding]:
    assert subject.loading.metadata
    name, lacking = subject.loading.metadata.name, set[str]()
    installs = [] if subject.offline else subject.installs
    for platform in (each for each in COMMON_PLATFORMS if each.arch == "amd64"):
        packages = [trial.result for trial in installs if trial.platform == platform]
        if installs and not packages:
            continue
        package = packages[0] if packages else _ANY_PACKAGE
        for hook in (hook for hook in _CALLS if hook not in lacking):
            for hopeful in (False, True):
                trial = subject.lab.run(
                    hook, platform, _action(hook, package), _context(hook, name, package.version), hopeful=hopeful
                )
                if not trial.definition:
                    lacking.add(hook)
                    break
                yield from _judge(subject, trial)
    for trial in subject.lab.trials:
        if trial.hook in ("Available", "PreInstall"):
            yield from _unquoted_paths(subject, trial)


def _judge(subject: Subject, trial: Trial) -> Iterator[Finding]:
    yield from _unquoted_paths(subject, trial)
    if trial.hook != "EnvKeys" or not trial.definition:
        return
    for asked in [asked for asked in trial.requests if not asked.while_loading][:1]:
        yield subject.lab.finding("request-in-env-keys", trial, f"it requests `{asked.request.url}`", asked.place)
    # An entry may come from the output of a command, which was not run.
    for variable in () if trial.commands else trial.result or ():
        if variable.key == "PATH" and _is_astray(variable.value, (trial.root, subject.directory)):
            yield subject.lab.finding(
                "path-outside-sdk", trial, f"it puts `{_shown(variable.value, trial)}` on the PATH"
            )


def _is_astray(entry: str, homes: tuple[str, ...]) -> bool:
    """A tool may keep programs in the user's home, beside its versions, or in the plugin."""
    entry = entry.replace("\\", "/")
    lacks_separator = re.search(r"/v-([^/]+)/[^/]+-\1[^/.:;]", entry)
    return bool(lacks_separator) or not any(is_inside(os.path.normpath(entry), home) for home in homes)


def _shown(text: str, trial: Trial) -> str:
    folder = os.path.dirname(trial.root)
    return text.replace(folder, "").replace(folder.replace("/", "\\"), "")


def _unquoted_paths(subject: Subject, trial: Trial) -> Iterator[Finding]:
    for command, stack in trial.commands:
        uses_single_quotes = trial.platform.os != "windows" or re.search("(?i)powershell|pwsh", command.line)
        quoted = r'"[^"]*"|\^.' if trial.platform.os == "windows" else r'"(?:[^"\\]|\\.)*"|\\.'
        bare = re.sub(quoted + (r"|'[^']*'" if uses_single_quotes else ""), "_", command.line, flags=re.DOTALL)
        # `echo` prints the same words either way, and cmd's `cd` and `set` take the rest of the line.
        harmless = r"\s*echo\b[^<>]*" + (r"|(?i:\s*(cd|set)\b.*)" if trial.platform.os == "windows" else "")
        if any(SPACED_FOLDER in part and not re.fullmatch(harmless, part) for part in re.split(r"[;&|\n]", bare)):
            message = f"a command has an unquoted path ({_shown(command.line, trial)[:200]})"
            yield subject.lab.finding(
                "unquoted-path", trial, message, next(iter(stack), None), reproduction=_lua_test(trial)
            )


def _lua_test(trial: Trial) -> str:
    """A test and no `plugin run`, which would really run the command."""

    def literal(value: Any) -> str:
        if isinstance(value, str):
            return lua_string(value)
        return "{ " + ", ".join(f"[{lua_string(key)}] = {literal(item)}" for key, item in value.items()) + " }"

    return "\n".join(
        [
            "-- vfox-sdk plugin test . --file repro.lua",
            "os.execute = function(line) print(line) return 0 end",
            "io.popen = function(line) print(line) return io.tmpfile() end",
            f'local env = {{ HOME = "/{SPACED_FOLDER}" }}',
            f'local plugin = require("vfox.test").load({{ os = "{trial.platform.os}", env = env }})',
            f"plugin:{trial.hook}({literal(trial.context)})",
        ]
    )
