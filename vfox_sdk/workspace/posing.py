"""What changes when a workspace poses as another platform."""

import os

from ..lua.vm import Vm
from ..model.platform import Platform, native_platform
from ..observe.known_commands import known_result
from ..system.disk.files import Files, with_native_separators
from ..system.programs.commands import Command, CommandResult


def skip_command(platform: Platform, command: Command) -> CommandResult:
    """Another platform's commands can't run here. Each is taken to succeed, and only `uname` and its like print."""
    return known_result(command.line, platform) or CommandResult()


def pose_in_vm(platform: Platform, vm: Vm) -> None:
    """Give `package.config` the platform's separator."""
    if platform.os != native_platform().os:
        vm.call("observe/tracing", "pose_as", platform.os)


class WindowsFiles(Files):
    """The real file system, for a plugin that believes it is on Windows and may write backslashes."""

    def for_reading(self, path: str) -> str:
        return super().for_reading(with_native_separators(path))

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        return super().for_writing(with_native_separators(path), follow=follow)

    def link_status(self, path: str) -> os.stat_result:
        return super().link_status(with_native_separators(path))

    def list_folder(self, path: str) -> list[str]:
        return super().list_folder(with_native_separators(path))
