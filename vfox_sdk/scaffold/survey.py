"""Tell from a plugin's source, without running it, which hosts it is for."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..hosts import HOST_NAMES, Host, default_host_name, find_host, find_kind
from ..lua.syntax.tokens import Tokens
from ..model.errors import VfoxSdkError
from ..model.hooks import PluginKind
from ..plugin.folders import relative_name, source_files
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
    """The hosts that can load the plugin. If several can, those among them that its README shows how to use."""
    kind, default = find_kind(directory), default_host_name(directory)
    if declared := read_settings(directory).hosts:
        return Survey(kind, declared, "")
    if kind != "tool":
        return Survey(kind, (default,), f"only {default} has {kind} plugins")

    sources = {}
    for file in source_files(directory):
        with suppress(OSError):
            sources[relative_name(file, directory)] = Path(file).read_bytes()
    obstacles = {name: next(_obstacles(find_host(name), directory, sources), "") for name in HOST_NAMES}
    able = tuple(name for name, obstacle in obstacles.items() if not obstacle)
    if len(able) == 1:
        return Survey(kind, able, next(filter(None, obstacles.values())))
    if documented := _documented_hosts(directory):
        return Survey(kind, documented, f"the README shows how to use the plugin with {' and '.join(documented)}")
    return Survey(kind, (default,), "nothing in the source or the README points to another host")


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


def _documented_hosts(directory: str) -> tuple[str, ...]:
    text = b""
    for file in Path(directory).glob("[Rr][Ee][Aa][Dd][Mm][Ee]*"):
        with suppress(OSError):
            text += file.read_bytes().replace(b"\0", b"")
    return tuple(name for name in HOST_NAMES if re.search(rb"\b%s (add|install|use|plugins?) " % name.encode(), text))
