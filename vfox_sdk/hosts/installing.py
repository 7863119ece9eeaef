"""What the install steps of all hosts share. A workspace is the site where they run."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from ..model.errors import InputError, PluginError, TransportError
from ..model.platform import Platform
from ..model.results import EnvVar, Metadata, Sdk
from ..system.deadline import Deadline
from ..system.system import System
from ..system.web.client import save
from ..system.web.urls import Url
from .description import Host


class Hooks(Protocol):
    """What an install needs of a loaded plugin."""

    path: str
    metadata: Metadata

    def has_hook(self, name: str) -> bool:
        """Whether the plugin defines the hook."""

    def call(self, hook: str, context: Mapping[str, Any] | None = None) -> Any:
        """Call a hook, with plain data both ways."""

    def unload(self) -> None:
        """Free the VM, and the files that hooks have left open. The next call loads the plugin anew."""


class Site(NamedTuple):
    """Where a host installs."""

    host: Host
    platform: Platform
    root: str
    system: System
    plugin: Hooks
    # Takes a hook's name and, as keywords, the fields of its context. Gives its typed result.
    call_with: Callable[..., Any]
    # Takes a step's name and its subject. It announces the step, gives it its time, and names it in a failure.
    step: Callable[[str, str], AbstractContextManager[None]]


class Wanted(NamedTuple):
    """What a user asked for: a version as typed, a backend's tool, the options, and the project that holds them."""

    version: str
    tool: str | None
    options: Mapping[str, Any]
    project: str


class InUse(NamedTuple):
    """What using a version sets. `sdk` is None for an env plugin, which installs nothing."""

    sdk: Sdk | None
    variables: tuple[EnvVar, ...]
    # The entry of `PATH` that the host added by itself, since the plugin gave none.
    default_path: str | None = None


class HostCommands(ABC):
    """What a user can have a host do, whether we stand in for it or run its real program."""

    @abstractmethod
    def lists_versions_for(self, version: str) -> bool:
        """Whether an install of what a user typed asks the plugin for its versions."""

    @abstractmethod
    def list_versions(self, wanted: Wanted) -> list[str]:
        """The versions that the plugin lists, newest first."""

    @abstractmethod
    def install(self, wanted: Wanted) -> Sdk:
        """Install a version. If a step up to the plugin's last install hook fails, nothing of the version stays."""

    @abstractmethod
    def use(self, wanted: Wanted) -> InUse:
        """Select an installed version. No key but `PATH` is repeated in its variables."""

    @abstractmethod
    def uninstall(self, wanted: Wanted) -> None:
        """Remove an installed version."""


class Installer(HostCommands):
    """The steps of one host, and the versions that they have installed at one site.

    A user lists, installs, uses and uninstalls with a command each, so these share no Lua state and no variable.
    """

    def __init__(self, site: Site) -> None:
        self.site = site
        self.plugin, self.call_with, self.system, self.step = site.plugin, site.call_with, site.system, site.step

    @contextmanager
    def own_process(self) -> Iterator[None]:
        """One run of the host's program: it loads the plugin anew, and the variables that hooks set end with it."""
        self.plugin.unload()
        variables = dict(self.system.env)
        try:
            yield
        finally:
            self.plugin.unload()
            self.system.env.clear()
            self.system.env.update(variables)

    def download(
        self,
        url: str,
        headers: Mapping[str, str],
        checksums: Sequence[tuple[str, str]],
        folder: str,
        *,
        is_success: Callable[[int], bool],
        name_file: Callable[[Url], str],
    ) -> str:
        """Download into `folder`, verify each algorithm's digest, and give the file. `name_file` gets the final URL."""
        with self.step("download", url):
            final_url, response = self.site.host.fetch(self.system, "GET", url, headers, download=True)
            with closing(response):
                if not is_success(response.status_code):
                    raise TransportError(f"the server answered HTTP {response.status_code}")
                name = name_file(final_url)
                os.makedirs(folder, exist_ok=True)
                save(self.system, response, file := os.path.join(folder, name))
        for algorithm, expected in checksums:
            with self.step("verify", f"the {algorithm} of {name}"):
                if (actual := self.system.digest(file, algorithm)) != expected:
                    raise PluginError(f"checksum error: the plugin gave {expected!r}, and the file has {actual!r}")
        if not checksums:
            self.warn("the plugin gave no checksum, so the download is not verified")
        return file

    def unpack(self, file: str, folder: str, unpack_if_archive: Callable[[str, str, Deadline], bool]) -> bool:
        """Unpack a download by a host's function, and say whether that takes it for an archive."""
        return self.system.unpack(file, folder, f"an install on {self.site.host.name}", unpack_if_archive)

    def warn(self, message: str) -> None:
        """Show what the host would let pass."""
        self.system.output(f"warning: {message}\n".encode(errors="replace"))


def start_installer(site: Site) -> Installer:
    """The installer of the site's host. Its module is imported only now, since most runs install nothing."""
    installer: Installer = import_module(f".{site.host.name}.installer", __package__).INSTALLER(site)
    return installer


def not_installed(version: str, installed: Iterable[str]) -> InputError:
    """The error for a version that can't be used or removed."""
    return InputError(f"version {version} is not installed (installed: {', '.join(installed) or 'none'})")
