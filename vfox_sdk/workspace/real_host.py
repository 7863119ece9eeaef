"""Set a workspace up for the real mise or vfox, so that nothing of the user's is in its way or in its reach."""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager

from ..hosts import Host, find_kind
from ..hosts.real_program import RealInstaller, RealSite, start_real_installer
from ..model.errors import InputError, VfoxSdkError
from ..model.platform import native_platform
from ..plugin.plugin import Plugin
from ..system.disk.confinement import ConfinedFiles
from ..system.disk.files import is_inside
from ..system.disk.folders import temporary_folder
from ..system.standins import unreachable
from ..system.system import System, discard
from .programs import find_program

_LOAD_SECONDS = 10.0


def start_real_host(
    directory: str, host: Host, root: str, system: System, step: Callable[[str, str], AbstractContextManager[None]]
) -> RealInstaller:
    """The driver of the host on the system's `PATH`, with a copy of the plugin: both hosts let hooks write there."""
    try:
        program = find_program(host.name, system.env, os.getcwd())
    except OSError:
        raise InputError(f"there is no {host.name} on the PATH; install it, or choose another host") from None
    copy = os.path.join(root, "plugin")
    _copy_plugin(directory, copy, root)
    name = _name_on_host(directory, host, system)
    return start_real_installer(RealSite(host.name, program, root, copy, name, find_kind(directory), system, step))


def _copy_plugin(directory: str, copy: str, root: str) -> None:
    """Links are followed, so that no hook writes through one. Hidden folders, such as `.git`, are left out."""

    def left_out(folder: str, names: list[str]) -> list[str]:
        def is_wanted(path: str) -> bool:
            if not os.path.isdir(path):
                return os.path.isfile(path)
            leads_back = is_inside(os.path.realpath(folder), os.path.realpath(path))
            return not (os.path.basename(path).startswith(".") or leads_back or os.path.samefile(path, root))

        return [name for name in names if not is_wanted(os.path.join(folder, name))]

    try:
        shutil.copytree(directory, copy, ignore=left_out, copy_function=shutil.copy)
    except shutil.Error as error:
        _, _, cause = error.args[0][0]
        raise InputError(f"cannot copy the plugin: {cause}") from None


def _name_on_host(directory: str, host: Host, system: System) -> str:
    """The metadata's name. The real host may load a plugin that we can't, which then goes by its folder."""
    with temporary_folder() as scratch:
        apart = System(http=unreachable, env=system.env, files=ConfinedFiles(scratch), output=discard)
        try:
            with Plugin(directory, host, apart, native_platform(), _LOAD_SECONDS) as plugin:
                name = plugin.metadata.name
        except VfoxSdkError:
            name = re.sub(r"^(vfox|mise)-", "", os.path.basename(directory))
    # vfox finds a plugin only under a name in lower case.
    return "-".join(re.findall(r"[a-z0-9_]+", name.lower())) or "plugin"
