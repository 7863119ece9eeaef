"""Install, use and uninstall a version with the real vfox, by the commands that a user types."""

import os
import re
import shutil
from pathlib import Path

from ...model.results import EnvVar, Sdk
from ..installing import InUse, Wanted
from ..real_program import Printed, RealInstaller
from .installer import refuse_tool

# The one shell for which `vfox env` prints JSON.
_SHELL = "nushell"


class RealVfox(RealInstaller):
    """vfox 1.0.11 exits with 0 after some failures, so each step also looks for its effect."""

    reports_on_stdout = True

    @property
    def _home(self) -> Path:
        return Path(self.site.root, "vfox")

    def variables(self) -> dict[str, str]:
        # Without a shell's hook, `use` fails. On Windows it would write to the user's registry instead.
        return {"VFOX_HOME": str(self._home), "CI": "1", "__VFOX_SHELL": _SHELL, "__VFOX_PID": str(os.getpid())}

    def add_plugin(self) -> None:
        self._home.mkdir(exist_ok=True)
        # vfox takes no folder.
        archive = shutil.make_archive(self.site.plugin, "zip", *os.path.split(self.site.plugin))
        printed = self.run("add", "--source", archive, self.site.name)
        if not any(self._home.glob(f"plugin*/{self.site.name}")):
            raise self.failure("vfox did not add the plugin", printed)

    def list_versions(self, wanted: Wanted) -> list[str]:
        refuse_tool(wanted)
        with self.step("list", self.site.name):
            return re.findall(r"(?m)^ - (.+?)(?: [(\[].*)?$", self.run("search", self.site.name).result)

    def install(self, wanted: Wanted) -> Sdk:
        with self.step("install", label := self._label(wanted)):
            before = self._installed()
            printed = self.run("install", label)
            installed = self._installed()
            versions = [*installed.keys() - before.keys(), *re.findall(r"@(.+) is already installed", printed.result)]
            if not versions or versions[0] not in installed:
                raise self.failure("vfox installed nothing", printed)
            return installed[versions[0]]

    def use(self, wanted: Wanted) -> InUse:
        with self.step("use", label := self._label(wanted)):
            printed = self.run("use", "--project", label, cwd=wanted.project)
            chosen = re.search(r"Now using [^@]+@(.+)\.", printed.result)
            if not (sdk := self._installed().get(chosen[1] if chosen else wanted.version)):
                raise self.failure("vfox selected no version", printed)
            # `env` calls EnvKeys again, and keeps quiet about an error.
            printed = self.run("env", "--shell", _SHELL, cwd=wanted.project)
            variables = []
            for key, value in printed.json()["envsToSet"].items():
                variables += self.added_to_path(value) if key.upper() == "PATH" else [EnvVar(key, value)]
            if not variables:
                raise self.failure("`vfox env` sets nothing for the version", self._env_log(wanted))
            return InUse(sdk, tuple(variables))

    def _env_log(self, wanted: Wanted) -> Printed:
        """What vfox logs about the failure of EnvKeys, in a session that has no answer in its cache."""
        for state in Path(self.site.root).rglob("env-state.json"):
            state.unlink()
        printed = self.run("--debug", "env", "--shell", _SHELL, cwd=wanted.project)
        return printed._replace(words="\n".join(re.findall(r"Failed to get env keys.*", printed.words)))

    def uninstall(self, wanted: Wanted) -> None:
        with self.step("uninstall", label := self._label(wanted)):
            # Where the version is in use, vfox would make another one the global version.
            printed = self.run("uninstall", label, cwd=str(self._home))
            if wanted.version in self._installed():
                raise self.failure("vfox left the version installed", printed)

    def _label(self, wanted: Wanted) -> str:
        refuse_tool(wanted)
        return f"{self.site.name}@{wanted.version}"

    def _installed(self) -> dict[str, Sdk]:
        """The main SDK of each version on the disk."""
        found = {}
        for folder in self._home.glob(f"cache/{self.site.name}/v-*/*"):
            version = folder.parent.name.removeprefix("v-")
            if folder.name.endswith(f"-{version}") and not folder.name.startswith("add-") and folder.is_dir():
                found[version] = Sdk(folder.name.removesuffix(f"-{version}"), version, folder)
        return found


INSTALLER = RealVfox
