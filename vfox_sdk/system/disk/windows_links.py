"""Links on Windows, where a symbolic link needs a privilege that most users lack."""

import errno
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from ..programs.commands import windows_shell


def make_link_or_copy(target: str, link: str, *, allow_junction: bool) -> None:
    """Make the first that works of a symbolic link, a junction and a copy."""
    if os.path.lexists(link):
        raise FileExistsError(errno.EEXIST, "file exists", link)
    # Windows follows no link whose target has forward slashes.
    target, link = os.path.normpath(target), os.path.abspath(link)
    original = os.path.realpath(os.path.join(os.path.dirname(link), target))
    is_folder = os.path.isdir(original)

    # Only the result tells whether a way worked: Wine reports success for a link that it did not make.
    with suppress(OSError):
        os.symlink(target, link, target_is_directory=is_folder)
    if is_folder and allow_junction and not os.path.lexists(link):
        with suppress(OSError):
            _try_junction(original, link)
    if os.path.lexists(link):
        return
    if not is_folder:
        shutil.copy2(original, link)
    elif Path(os.path.realpath(link)).is_relative_to(original):
        raise OSError(errno.ELOOP, "this system has no links, and a folder can't be copied into itself", link)
    else:
        os.mkdir(link)
        shutil.copytree(original, link, dirs_exist_ok=True)


def _try_junction(folder: str, link: str) -> None:
    # cmd.exe does not expand what a variable holds, so a path with `%` in it stays text.
    subprocess.run(
        f'"{windows_shell()}" /d /v:off /c mklink /j "%LINK%" "%FOLDER%"',
        env={**os.environ, "LINK": link, "FOLDER": folder},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
