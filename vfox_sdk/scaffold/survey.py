"""Tell from a plugin's source, without running it, which hosts it is for and what it has already."""

import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..hosts import HOST_NAMES, Host, find_host, find_kind
from ..lua.syntax.tokens import Tokens
from ..model.errors import VfoxSdkError
from ..model.hooks import PluginKind
from ..model.source_folders import EDITOR_HINTS_FILE, TYPES_FOLDER
from ..plugin.folders import relative_name, source_files
from ..plugin.meant_host import documented_hosts, find_meant_host
from ..plugin.settings import read_settings


class Survey(NamedTuple):
    """What `init` declares for a plugin."""

    kind: PluginKind
    hosts: tuple[str, ...]
    # Why those hosts, in words that follow "since". It is empty if the plugin has declared them itself.
    reason: str

    @property
    def answers(self) -> dict[str, object]:
        """The same, as answers for the templates."""
        return {"kind": self.kind, "hosts": list(self.hosts)}


def survey_plugin(directory: str) -> Survey:
    """The host that every command would take, and any other that the README shows and that can load the plugin.

    Only where the plugin shows no host at all does what it requires decide.
    """
    kind, meant = find_kind(directory), find_meant_host(directory)
    if declared := read_settings(directory).hosts:
        return Survey(kind, declared, "")
    if meant.basis == "forced":
        return Survey(kind, (meant.name,), meant.reason)

    sources = {}
    for file in source_files(directory):
        with suppress(OSError):
            sources[relative_name(file, directory)] = Path(file).read_bytes()
    obstacles = {name: next(_obstacles(find_host(name), directory, sources), "") for name in HOST_NAMES}
    able = tuple(name for name, obstacle in obstacles.items() if not obstacle)
    if meant.basis == "default" and able and meant.name not in able:
        return Survey(kind, able, obstacles[meant.name])
    others = {name: where for name, where in documented_hosts(directory).items() if name in able and name != meant.name}
    return Survey(kind, (meant.name, *others), " and ".join([meant.reason, *others.values()]))


def has_own_types(directory: Path, apart_from: Container[str] = ()) -> bool:
    """Whether the repository describes the hosts to an editor, in a file other than those named."""
    for file in [*(directory / TYPES_FOLDER).rglob("*.lua"), *map(Path, source_files(str(directory)))]:
        name = file.relative_to(directory).as_posix()
        is_for_editors = name == EDITOR_HINTS_FILE or name.startswith(f"{TYPES_FOLDER}/")
        with suppress(OSError):
            if name not in apart_from and (is_for_editors or re.search(rb"--- ?@meta\b", file.read_bytes())):
                return True
    return False


def workflow_name(directory: Path) -> str:
    """The name of the workflow's file, without its ending: "test", unless a workflow of the owner's has that."""
    folder = directory / ".github" / "workflows"
    with suppress(OSError):
        # Each workflow that the templates have written names this variable.
        if (folder / "vfox-sdk.yml").exists() or b"VFOX_SDK_SOURCE" not in (folder / "test.yml").read_bytes():
            return "vfox-sdk"
    return "test"


def _obstacles(host: Host, directory: str, sources: dict[str, bytes]) -> Iterator[str]:
    """What the plugin needs that this host lacks and another has."""
    layout = host.layout(directory)
    if layout.problem:
        yield f"{host.name} does not load a plugin with these files"
    others = [find_host(name) for name in HOST_NAMES if name != host.name]
    for file, source in sources.items():
        if not _compiles(host, file, source) and any(_compiles(other, file, source) for other in others):
            yield f"{host.name} can't compile {file}"
        for module in _required_modules(source):
            if not _finds(host, directory, module) and any(_finds(other, directory, module) for other in others):
                yield f"{file} requires `{module}`, which {host.name} does not find"


def _compiles(host: Host, file: str, source: bytes) -> bool:
    try:
        host.translate(file, source)
    except VfoxSdkError:
        return False
    return True


def _required_modules(source: bytes) -> list[str]:
    """The names that the code gives to `require` itself, and so not those in `pcall(require, ...)` or in comments."""
    code = " ".join(Tokens(source.decode("latin-1")).texts)
    return re.findall(r"""(?<![.:] )\brequire (?:\( )?["']([\w./-]+)["']""", code)


def _finds(host: Host, directory: str, module: str) -> bool:
    files = (pattern.replace("?", module.replace(".", "/")) for pattern in host.layout(directory).module_patterns)
    return module in host.modules or any(os.path.isfile(os.path.join(directory, file)) for file in files)
