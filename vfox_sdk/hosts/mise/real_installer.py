"""Install, use and uninstall a version with the real mise, from a project's configuration."""

import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...model.errors import InputError
from ...model.results import EnvVar, Sdk
from ..installing import InUse, Wanted
from ..real_program import Printed, RealInstaller, RealSite
from .installer import check_fits_kind
from .toml_text import toml_text

# The only configuration that mise reads, so that the project's own neither installs nor sets anything.
_CONFIG_FILE = ".mise.smoke.toml"
# When EnvKeys or BackendExecEnv fails, mise warns and goes on.
_FAILED_HOOK = re.compile(r"Error (running exec-env|listing bin paths)")


class RealMise(RealInstaller):
    """The plugin is linked, and each step first writes what a user would have in mise.toml."""

    reports_on_stdout = False

    def __init__(self, site: RealSite) -> None:
        super().__init__(site)
        # By tool. Those of an install stay for the later steps, as they would in a user's file.
        self._options: dict[str | None, Mapping[str, Any]] = {}

    def variables(self) -> dict[str, str]:
        root = os.path.realpath(self.site.root)
        areas = ("data", "cache", "config", "state", "system_config", "system_data")
        return {
            **{f"MISE_{area.upper()}_DIR": os.path.join(self.site.root, "mise", area) for area in areas},
            "MISE_CEILING_PATHS": os.path.dirname(root),
            "MISE_TRUSTED_CONFIG_PATHS": root,
            "MISE_OVERRIDE_CONFIG_FILENAMES": _CONFIG_FILE,
            "MISE_OVERRIDE_TOOL_VERSIONS_FILENAMES": "none",
            "MISE_USE_VERSIONS_HOST": "0",
            "MISE_YES": "1",
            "CI": "1",
        }

    def add_plugin(self) -> None:
        self.run("plugins", "link", self.site.name, self.site.plugin)

    def list_versions(self, wanted: Wanted) -> list[str]:
        with self.step("list", tool := self._tool(wanted)):
            return self._run_for(wanted._replace(version="latest"), "ls-remote", tool).result.splitlines()[::-1]

    def install(self, wanted: Wanted) -> Sdk:
        with self.step("install", f"{self._tool(wanted)}@{wanted.version}"):
            self._options[wanted.tool] = wanted.options
            printed = self._run_for(wanted, "install")
            if not (sdk := self._selected(wanted)):
                raise self.failure("mise installed nothing", printed)
            return sdk

    def use(self, wanted: Wanted) -> InUse:
        if self.site.kind == "env" and wanted.tool is None:
            with self.step("use", self.site.name):
                self._configure(wanted.project, "env", {"_": {self.site.name: wanted.options}})
                return InUse(None, self._variables(self.run("env", "--json", cwd=wanted.project)))
        with self.step("use", f"{self._tool(wanted)}@{wanted.version}"):
            sdk = self._require_installed(wanted)
            printed = self._run_for(wanted, "env", "--json")
            if _FAILED_HOOK.search(printed.words):
                raise self.failure("mise set nothing for the version", printed)
            variables = self._variables(printed)
            entries = [variable.value for variable in variables if variable.key == "PATH"]
            return InUse(sdk, variables, entries[-1] if entries and self._gave_no_path(sdk) else None)

    def uninstall(self, wanted: Wanted) -> None:
        with self.step("uninstall", label := f"{self._tool(wanted)}@{wanted.version}"):
            self._require_installed(wanted)
            self._run_for(wanted, "uninstall", label)

    def _tool(self, wanted: Wanted) -> str:
        """The name by which a user asks for it."""
        check_fits_kind(wanted, self.site.kind)
        return f"{self.site.name}:{wanted.tool}" if wanted.tool else self.site.name

    def _configure(self, project: str, section: str, table: dict[str, Any]) -> None:
        Path(project, _CONFIG_FILE).write_text(f"{section} = {toml_text(table)}\n", encoding="utf-8")

    def _run_for(self, wanted: Wanted, *arguments: str) -> Printed:
        options = wanted.options or self._options.get(wanted.tool, {})
        self._configure(wanted.project, "tools", {self._tool(wanted): {**options, "version": wanted.version}})
        return self.run(*arguments, cwd=wanted.project)

    def _selected(self, wanted: Wanted) -> Sdk | None:
        """The installed version that the project gets for what it asks."""
        for versions in self._run_for(wanted, "ls", "--current", "--json").json().values():
            for each in versions:
                if each["installed"]:
                    return Sdk(self.site.name, each["version"], each["install_path"])
        return None

    def _require_installed(self, wanted: Wanted) -> Sdk:
        """mise would only warn."""
        if sdk := self._selected(wanted):
            return sdk
        raise InputError(f"version {wanted.version} is not installed")

    def _variables(self, printed: Printed) -> tuple[EnvVar, ...]:
        variables = []
        for key, value in printed.json().items():
            variables += self.added_to_path(value.split(os.pathsep)) if key.upper() == "PATH" else [EnvVar(key, value)]
        return tuple(variables)

    def _gave_no_path(self, sdk: Sdk) -> bool:
        """No command tells the `bin` that mise adds by itself from the plugin's, but its cache has the hook's answer.

        Without that cache, the entry counts as the plugin's, and must exist.
        """
        cache = Path(self.site.system.env["MISE_CACHE_DIR"], *Path(sdk.path).parts[-2:])
        answers = [zlib.decompress(file.read_bytes()) for file in cache.glob("exec_env*.msgpack.z")]
        # MessagePack puts this byte before a string of four.
        return bool(answers) and not any(b"\xa4PATH" in answer.upper() for answer in answers)


INSTALLER = RealMise
