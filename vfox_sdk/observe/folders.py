"""The temporary folders of a life. Making one costs as much as a short call, so the next life gets them emptied."""

import os
from typing import NamedTuple

from ..plugin.project import copy_project
from ..system.disk.files import is_inside
from ..system.disk.folders import remove_tree
from .trial import SPACED_FOLDER, Trial


class Folders(NamedTuple):
    """All but the plugin's own folder lie under `top`."""

    top: str
    # Where the host installs, and the user's home and project lie.
    root: str
    home: str
    project: str
    temp: str
    plugin: str

    def is_of_the_host(self, path: str) -> bool:
        """Whether a path lies where the host installs and downloads."""
        others = (self.home, self.project, self.temp, self.plugin)
        return is_inside(path, self.root) and not any(is_inside(path, folder) for folder in others)


def prepare_folders(scratch: str, trial: Trial, plugin: str, project: str | None, *, copies_plugin: bool) -> Folders:
    """Make the folders of a trial under `scratch`, with nothing in them but a copy of the project."""
    top = os.path.join(scratch, "real" if trial.is_real else "made-up")
    # Too many real programs fail on a path with a space for a real trial to have one.
    root = os.path.join(top, "root" if trial.is_real else SPACED_FOLDER)
    # Only Windows keeps temporary files under the user's name.
    temp = os.path.join(root if trial.platform.os == "windows" else top, "tmp")
    folders = Folders(top, root, os.path.join(root, "home"), os.path.join(root, "project"), temp, plugin)
    kept = {root, folders.home, folders.project, os.path.join(root, "tmp"), os.path.join(top, "tmp")}
    if os.path.isdir(top):
        _empty(top, kept)
    for folder in kept:
        os.makedirs(folder, exist_ok=True)
    if project:
        copy_project(project, folders.project)
    if copies_plugin:
        folders = folders._replace(plugin=os.path.join(root, "plugin", os.path.basename(plugin)))
        copy_project(plugin, folders.plugin)
    return folders


def _empty(folder: str, kept: set[str]) -> None:
    for entry in list(os.scandir(folder)):
        if entry.path in kept and entry.is_dir(follow_symlinks=False):
            _empty(entry.path, kept)
        else:
            remove_tree(entry.path)
