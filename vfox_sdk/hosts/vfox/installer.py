"""How vfox installs, uses and uninstalls a version."""

import os
import shutil
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import unquote

from attrs import evolve

from ...model.errors import InputError, PluginError, VfoxSdkError
from ...model.results import EnvVar, Package, Sdk, sdk_fields
from ...system.disk.files import link_folder
from ...system.disk.folders import remove_tree
from ...system.web.http import canonical_headers
from ...system.web.urls import Url
from ..installing import Installer, InUse, Site, Wanted, not_installed
from .archives import unpack_if_archive
from .install_folders import additions_in_use, download_folder, place_package
from .urls import parse_url
from .versions import dotted_version, read_typed, resolve_version

# vfox sets none for an install's download, so Go sends its own.
_GO_USER_AGENT = "Go-http-client/1.1"
_BEFORE_LINK = "`vfox use` calls EnvKeys before it makes the link, so on a first use nothing exists at ctx.path."


class VfoxInstaller(Installer):
    """Versions go under `sdks/`, and `current/` holds a link to each folder of the one in use."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._name = self.plugin.metadata.name
        self._links = os.path.join(site.root, "current")
        # The main SDK and then its additions, by version.
        self._installed: dict[str, tuple[Sdk, ...]] = {}
        self._current = ""

    def lists_versions_for(self, version: str) -> bool:
        return read_typed(version) == "latest"

    def list_versions(self, wanted: Wanted) -> list[str]:
        refuse_tool(wanted)
        with self.step("Available", self._name):
            return self._available()

    def _available(self) -> list[str]:
        # `install tool@latest` takes the list from a cache when it can, so PreInstall can't count on this VM.
        with self.own_process():
            return [release.version for release in self.call_with("Available") or ()]

    def install(self, wanted: Wanted) -> Sdk:
        refuse_tool(wanted)
        if "@" in wanted.version:
            raise InputError(f"vfox refuses the version {wanted.version!r}, since it has an `@`")
        version = read_typed(wanted.version)
        if self.lists_versions_for(wanted.version):
            with self.step("Available", self._name):
                version = resolve_version(wanted.version, self._available())
        if version in self._installed:
            return self._installed[version][0]
        with self.own_process():
            return self._install(version)

    def _install(self, version: str) -> Sdk:
        package, (main, *additions) = self._pre_install(version)
        if main.version in self._installed:
            return self._installed[main.version][0]
        try:
            for each, sdk in zip((package, *package.addition), (main, *additions), strict=True):
                self._bring_in(each, sdk.path)
            self._call_optional("PostInstall", main, additions)
        except BaseException:
            # Windows would not let us remove a file that a hook has left open.
            self.plugin.unload()
            remove_tree(os.path.dirname(main.path))
            raise
        self._installed[main.version] = (main, *additions)
        self._call_optional("Fingerprint", main, additions)
        return main

    def _pre_install(self, version: str) -> tuple[Package, tuple[Sdk, ...]]:
        with self.step("PreInstall", version):
            package = self.call_with("PreInstall", version=version)
            if package is None or not package.version:
                raise PluginError("the plugin gave no version to install")
            return package, place_package(self.site.root, self._name, package)

    def _bring_in(self, package: Package, folder: str) -> None:
        """Download, verify and unpack one package, or copy it."""
        if not package.url.startswith(("http://", "https://")):
            with self.step("copy", package.url or "nothing, since the package has no URL"):
                os.makedirs(folder, exist_ok=True)
                if os.path.isdir(package.url):
                    shutil.copytree(package.url, folder, symlinks=True, dirs_exist_ok=True)
                elif package.url:
                    shutil.copy(package.url, folder)
            return
        downloads = download_folder(folder)
        try:
            file = self.download(
                package.url,
                {"User-Agent": _GO_USER_AGENT, **canonical_headers(package.headers)},
                self.site.host.checksums(package),
                downloads,
                is_success=lambda status: status == 200,
                name_file=lambda final_url: _file_name(parse_url(package.url), final_url),
            )
            with self.step("unpack", os.path.basename(file)):
                os.makedirs(folder, exist_ok=True)
                if not self.unpack(file, folder, unpack_if_archive):
                    # It is not made executable: that is for PostInstall.
                    shutil.move(file, folder)
        finally:
            remove_tree(downloads)

    def _call_optional(self, hook: str, main: Sdk, additions: Iterable[Sdk]) -> None:
        if self.plugin.has_hook(hook):
            with self.step(hook, main.version):
                self._call(hook, main, additions)

    def _call(self, hook: str, main: Sdk, additions: Iterable[Sdk]) -> Any:
        return self.call_with(hook, root_path=os.path.dirname(main.path), **sdk_fields(main, additions))

    def _sdks_of(self, version: str) -> tuple[Sdk, ...]:
        """An installed version, as vfox finds it on the disk."""
        if version not in self._installed:
            raise not_installed(version, self._installed)
        main, *additions = self._installed[version]
        return evolve(main, note=""), *additions_in_use(main, additions)

    def use(self, wanted: Wanted) -> InUse:
        refuse_tool(wanted)
        with self.own_process():
            version = self._choose(wanted)
        if version not in self._installed and wanted.version in self._installed:
            self._check_can_be_typed(wanted.version)
        sdks = self._sdks_of(version)
        with self.step("EnvKeys", version):
            variables = self._link_and_ask(sdks)
        self._current = version
        # `PATH` entries add up. For any other key, the last value wins.
        last = {variable.key: variable for variable in variables}
        kept = tuple(each for each in variables if each.key == "PATH" or last[each.key] is each)
        return InUse(self._through_link(sdks[0]), kept)

    def _check_can_be_typed(self, version: str) -> None:
        if (taken := read_typed(version)) != version:
            with self.step("use", version):
                raise PluginError(
                    f"vfox reads `{self._name}@{version}` as version {taken}, which is not installed. "
                    "Give versions without a leading `v` and without `@`"
                )

    def _link_and_ask(self, sdks: Sequence[Sdk]) -> tuple[EnvVar, ...]:
        """`vfox use` calls EnvKeys before it makes the links, and the shell's next `vfox env` calls it again."""
        self._deselect()
        try:
            before_link = self._env_keys(sdks)
        except PluginError as error:
            if self._works_once_linked(sdks):
                error.args = (f"{error}\n{_BEFORE_LINK}",)
            raise
        self._link(sdks)
        after_link = self._env_keys(sdks)
        if after_link != before_link:
            self.warn(f"EnvKeys gave another answer once the link was made. {_BEFORE_LINK} Windows keeps the first.")
        return before_link if self.site.platform.os == "windows" else after_link

    def _works_once_linked(self, sdks: Sequence[Sdk]) -> bool:
        self._link(sdks)
        try:
            return bool(self._env_keys(sdks))
        except VfoxSdkError:
            return False
        finally:
            self._deselect()

    def _env_keys(self, sdks: Sequence[Sdk]) -> tuple[EnvVar, ...]:
        main, *additions = map(self._through_link, sdks)
        with self.own_process():
            variables: tuple[EnvVar, ...] = self._call("EnvKeys", main, additions) or ()
        if not variables:
            raise PluginError("the plugin gave no environment variable")
        return variables

    def _choose(self, wanted: Wanted) -> str:
        """PreUse's version, else the exact one, else the newest that starts with what was typed."""
        typed = read_typed(wanted.version)
        if self.plugin.has_hook("PreUse"):
            with self.step("PreUse", typed):
                choice = self.call_with(
                    "PreUse",
                    cwd=wanted.project,
                    scope="project",
                    version=typed,
                    previous_version=self._current,
                    installed_sdks={
                        main.version: Sdk(main.name, main.version, os.path.dirname(main.path))
                        for main, *_ in self._installed.values()
                    },
                )
            if choice and choice.version:
                return str(choice.version)
        if typed in self._installed:
            return typed
        matches = (version for version in self._installed if typed == "latest" or version.startswith(typed + "."))
        return max(matches, key=dotted_version, default=typed)

    def _through_link(self, sdk: Sdk) -> Sdk:
        return evolve(sdk, path=os.path.join(self._links, sdk.name))

    def _link(self, sdks: Iterable[Sdk]) -> None:
        os.mkdir(self._links)
        for sdk in sdks:
            link_folder(sdk.path, self._through_link(sdk).path)

    def _deselect(self) -> None:
        self._current = ""
        remove_tree(self._links)

    def uninstall(self, wanted: Wanted) -> None:
        refuse_tool(wanted)
        main, *additions = self._sdks_of(wanted.version)
        with self.own_process():
            self._call_optional("PreUninstall", main, additions)
        with self.step("delete", main.version):
            if self._current == main.version:
                self._deselect()
            remove_tree(os.path.dirname(main.path))
            del self._installed[main.version]


def refuse_tool(wanted: Wanted) -> None:
    """Only a backend plugin, which vfox does not have, can be asked for a tool."""
    if wanted.tool is not None:
        raise InputError(f"a plugin on vfox is for one tool, so it can't be asked for {wanted.tool!r}")


def _file_name(url: Url, final_url: Url) -> str:
    """A `#/name.ext` fragment, else the last segment of the path, else that of the path after redirects."""

    def last_segment(path: str) -> str:
        return unquote(path).replace("\\", "/").rstrip("/").rpartition("/")[2]

    if url.fragment.startswith("/") and "." in url.fragment:
        name = last_segment(url.fragment)
    else:
        name = last_segment(url.path if "." in last_segment(url.path) else final_url.path)
    if name in ("", ".", "..") or os.path.splitdrive(name)[0]:
        raise PluginError("the URL names no file; end it with #/name.ext")
    return name


INSTALLER = VfoxInstaller
