"""How mise installs, uses and uninstalls a version, and what an env plugin sets."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from attrs import define

from ...model.errors import InputError, PluginError, StepError
from ...model.hooks import PluginKind
from ...model.results import EnvVar, Sdk, sdk_fields
from ...system.disk.files import link_folder
from ...system.disk.folders import remove_tree
from ..installing import Installer, InUse, Site, Wanted, not_installed
from . import tool_variables
from .archives import unpack_if_archive
from .commands import forget_own_variables
from .install_folders import checksums, link_names, place_version, version_folder_name
from .layout import find_kind
from .release import RELEASE
from .results import InstallStatus
from .urls import tidy_url
from .versions import by_number, check_typed, find_version, git_ref, is_prerelease, resolve_version


@define
class _Install:
    sdk: Sdk
    # The version here is the one that was installed, and not the one that was typed.
    wanted: Wanted
    # mise keeps what the hook for variables gave, or how it failed, for as long as the options stay.
    variables: dict[str, str] | StepError | None = None


class MiseInstaller(Installer):
    """Versions go under `installs/`, with links such as `1.2` and `latest` beside them."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._name, self._kind = self.plugin.metadata.name, find_kind(self.plugin.path)
        self._path_separator = ";" if site.platform.os == "windows" else os.pathsep
        # By tool, which is None for a tool plugin, and then by version.
        self._installs: dict[str | None, dict[str, _Install]] = {}

    @contextmanager
    def own_process(self) -> Iterator[None]:
        try:
            with super().own_process():
                yield
        finally:
            forget_own_variables(self.system)

    def _installed(self, wanted: Wanted) -> dict[str, _Install]:
        check_fits_kind(wanted, self._kind)
        return self._installs.setdefault(wanted.tool, {})

    def _install_folder(self, wanted: Wanted) -> str:
        return place_version(self.site.root, self._name, wanted.tool, wanted.version)[0].path

    def _download_folder(self, wanted: Wanted) -> str:
        return place_version(self.site.root, self._name, wanted.tool, wanted.version)[1]

    def _call(self, hook: str, install: _Install) -> Any:
        with self.step(hook, install.sdk.version):
            return self.call_with(hook, **self._context(install))

    def _context(self, install: _Install) -> dict[str, Any]:
        """Every field that the context of a hook about one version may have."""
        sdk, wanted = install.sdk, install.wanted
        return {
            **sdk_fields(sdk),
            "root_path": sdk.path,
            "runtime_version": sdk.version,
            "tool": wanted.tool,
            "install_path": sdk.path,
            "download_path": self._download_folder(wanted),
            "options": wanted.options,
        }

    def _wants_prereleases(self, wanted: Wanted) -> bool:
        is_set = self.system.env.get("MISE_PRERELEASES") in ("1", "true")
        return is_set or wanted.options.get("prerelease") in (True, "true")

    # Installing

    def lists_versions_for(self, version: str) -> bool:
        return git_ref(version) is None

    def list_versions(self, wanted: Wanted) -> list[str]:
        self._installed(wanted)
        with self.own_process(), self._listing_step(wanted):
            return self._newest_first(wanted)

    def _listing_step(self, wanted: Wanted) -> AbstractContextManager[None]:
        return self.step("BackendListVersions" if self._kind == "backend" else "Available", wanted.tool or self._name)

    def _newest_first(self, wanted: Wanted) -> list[str]:
        if self._kind == "backend":
            listed = self.call_with("BackendListVersions", tool=wanted.tool, options=wanted.options)
            return list(reversed(listed.versions))
        return [release.version for release in self.call_with("Available")]

    def install(self, wanted: Wanted) -> Sdk:
        with self.own_process():
            return self._install(wanted)

    def _install(self, wanted: Wanted) -> Sdk:
        installed = self._installed(wanted)
        wanted = self._resolve(wanted)
        if install := installed.get(wanted.version):
            install.wanted = wanted
            self._repair(install)
            return install.sdk
        install = _Install(Sdk(self._name, wanted.version, self._install_folder(wanted)), wanted)
        downloads = self._download_folder(wanted)
        try:
            # A link such as `1.2` may be in the way of a version of that name.
            remove_tree(install.sdk.path)
            os.makedirs(install.sdk.path)
            os.makedirs(downloads, exist_ok=True)
            if self._kind == "backend":
                self._call("BackendInstall", install)
            else:
                self._install_tool(install, downloads)
            installed[wanted.version] = install
        finally:
            # Windows would not let us remove a file that a hook has left open.
            self.plugin.unload()
            if wanted.version not in installed:
                remove_tree(install.sdk.path)
            remove_tree(downloads)
            self._link_prefixes(wanted)
        if isinstance(failure := self._variables(install), StepError):
            self.warn(str(failure))
        return install.sdk

    def _resolve(self, wanted: Wanted) -> Wanted:
        check_typed(wanted.version)
        if ref := git_ref(wanted.version):
            return wanted._replace(version=ref)
        with self._listing_step(wanted):
            version = resolve_version(
                wanted.version or "latest", self._newest_first(wanted), prereleases=self._wants_prereleases(wanted)
            )
            version_folder_name(version)
        return wanted._replace(version=version)

    def _install_tool(self, install: _Install, downloads: str) -> None:
        sdk = install.sdk
        with self.step("PreInstall", sdk.version):
            # As plain data, since mise tells an empty field from one that is nil.
            package = self.plugin.call("PreInstall", {"version": sdk.version, "options": install.wanted.options})
            url = package["url"]
            if url is not None and not re.match(r"(?i)\s*https?:", url):
                raise PluginError(f"{RELEASE} needs an http(s) url or none, and the plugin gave {url!r}")
        if url is not None:
            file = self.download(
                url,
                {},
                checksums(package),
                downloads,
                is_success=lambda status: status < 400,
                name_file=lambda _: self._file_name(url),
            )
            if package["attestation"]:
                self.warn("mise verifies the attestation, which is not done here")
            with self.step("unpack", os.path.basename(file)):
                if not self.unpack(file, sdk.path, unpack_if_archive):
                    os.chmod(shutil.move(file, sdk.path), 0o755)
        if self.plugin.has_hook("PostInstall"):
            self._call("PostInstall", install)
        if package.get("sha256") is not None and os.path.isdir(sdk.path):
            # The archive may have put a link there.
            remove_tree(note := os.path.join(sdk.path, ".mise.checksum"))
            with open(note, "w", encoding="utf-8") as file_of_note:
                file_of_note.write(package["sha256"])

    def _file_name(self, url: str) -> str:
        """The last segment of the path as it is sent. The query, the fragment and redirects don't count."""
        tidied = tidy_url(url)
        name = tidied.path.rpartition("/")[2] if tidied else ""
        if name in ("", ".", "..") or "\\" in name or os.path.splitdrive(name)[0]:
            raise PluginError("the URL's path names no file")
        return name

    def _repair(self, install: _Install) -> None:
        """Run PostInstall again for an installed version that says that it needs it."""
        if self._status(install):
            return
        if self.plugin.has_hook("PostInstall"):
            self._call("PostInstall", install)
        install.variables = None
        if not (status := self._status(install)):
            message = f"MiseInstallSatisfied is still false for {install.sdk.version} after PostInstall"
            raise StepError(
                self.system.redact(f"{message}: {status.reason or 'it gives no reason'}"), "MiseInstallSatisfied"
            )

    def _status(self, install: _Install) -> InstallStatus:
        status = InstallStatus()
        if self._kind != "backend" and self.plugin.has_hook("MiseInstallSatisfied"):
            try:
                status = self._call("MiseInstallSatisfied", install)
            except StepError as failure:
                if not isinstance(failure.__cause__, PluginError):
                    raise
                self.warn(str(failure))
        return status

    def _link_prefixes(self, wanted: Wanted) -> None:
        """Beside `1.2.3`, let `1`, `1.2` and `latest` lead to the newest installed version that they stand for."""
        installed, tool_folder = self._installed(wanted), os.path.dirname(self._install_folder(wanted))
        links: dict[str, str] = {}
        for version in sorted(installed, key=by_number):
            # A PostInstall may have removed its own folder.
            if not is_prerelease(version) and os.path.isdir(installed[version].sdk.path):
                links |= dict.fromkeys(link_names(version), installed[version].sdk.path)
        real_folders = {os.path.basename(install.sdk.path) for install in installed.values()}
        for name in set(os.listdir(tool_folder)) - real_folders if os.path.isdir(tool_folder) else ():
            remove_tree(os.path.join(tool_folder, name))
        for name in links.keys() - real_folders:
            link_folder(links[name], os.path.join(tool_folder, name))

    # Using

    def use(self, wanted: Wanted) -> InUse:
        with self.own_process():
            if self._kind == "env" and wanted.tool is None:
                return InUse(None, self._env_plugin_variables(wanted))
            return self._use_version(wanted)

    def _use_version(self, wanted: Wanted) -> InUse:
        install = self._find_installed(wanted)
        if wanted.options and wanted.options != install.wanted.options:
            install.wanted, install.variables = wanted._replace(version=install.sdk.version), None
        self._repair(install)
        variables = self._variables(install)
        if isinstance(variables, StepError):
            raise variables
        link = self._install_folder(wanted)
        link = link if os.path.isdir(link) else install.sdk.path
        in_use = tuple(tool_variables.in_use(variables, install.sdk.path, link, self._path_separator))
        has_path = any(key.upper() == "PATH" for key in variables)
        return InUse(install.sdk, in_use, None if has_path else os.path.join(link, "bin"))

    def _find_installed(self, wanted: Wanted) -> _Install:
        installed = self._installed(wanted)
        # A hook may have removed its own folder.
        present = [version for version, install in installed.items() if os.path.isdir(install.sdk.path)]
        newest_first = sorted(present, key=by_number, reverse=True)
        typed = wanted.version if wanted.version in present else git_ref(wanted.version) or wanted.version
        version = find_version(typed, newest_first, prereleases=self._wants_prereleases(wanted))
        if version is None and not (typed == "latest" and present):
            raise not_installed(wanted.version, present)
        return installed[version or newest_first[0]]

    def _variables(self, install: _Install) -> dict[str, str] | StepError:
        if install.variables is None:
            hook = "BackendExecEnv" if self._kind == "backend" else "EnvKeys"
            try:
                with self.step(hook, install.sdk.version):
                    result = self.call_with(hook, **self._context(install))
                    variables = result.env_vars if self._kind == "backend" else result
                    install.variables = tool_variables.joined(variables, self._path_separator)
            except StepError as failure:
                install.variables = failure
        return install.variables

    def _env_plugin_variables(self, wanted: Wanted) -> tuple[EnvVar, ...]:
        variables: list[EnvVar] = []
        context = {"options": wanted.options, "config_root": wanted.project}
        if self.plugin.has_hook("MiseEnv"):
            with self.step("MiseEnv", self._name):
                variables += self.call_with("MiseEnv", **context)
        if self.plugin.has_hook("MisePath"):
            with self.step("MisePath", self._name):
                variables += (EnvVar("PATH", folder) for folder in self.call_with("MisePath", **context))
        return tuple(variables)

    # Removing

    def uninstall(self, wanted: Wanted) -> None:
        installed = self._installed(wanted)
        if wanted.version not in installed:
            raise not_installed(wanted.version, installed)
        install, hook = installed[wanted.version], "BackendUninstall" if self._kind == "backend" else "PreUninstall"
        with self.own_process():
            if self.plugin.has_hook(hook):
                self._call(hook, install)
        with self.step("delete", wanted.version):
            remove_tree(install.sdk.path)
            del installed[wanted.version]
            self._link_prefixes(wanted)


def check_fits_kind(wanted: Wanted, kind: PluginKind) -> None:
    """Refuse to ask a plugin for a version in a way that its kind does not know."""
    if kind != "backend" and wanted.tool is not None:
        raise InputError(f"only a backend plugin can be asked for the tool {wanted.tool!r}")
    if kind == "env":
        raise InputError("an env plugin has no versions; using it gives its variables")
    if kind == "backend" and not wanted.tool:
        raise InputError("a backend plugin needs a tool's name: pass --tool, or list `tools` in vfox-sdk.toml")


INSTALLER = MiseInstaller
