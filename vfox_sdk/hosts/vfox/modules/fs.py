"""The Python side of the `fs` module."""

import os
import shutil
import stat
from collections.abc import Callable

from ....lua.vm import PartServices, Raise
from ....model.errors import os_cause
from ....system.disk.files import is_inside
from ....system.disk.folders import is_link


class Services(PartServices):
    """What `fs.lua` asks of Python."""

    def copy(self, source: str, target: str) -> bool:
        """Copy a file, or a folder's entries. Only a single file replaces one that exists."""
        return _perform("copy", self._copy, source, target)

    def move(self, source: str, target: str) -> bool:
        """Rename, or move into `target` if that is a folder."""
        return _perform("move", self._move, source, target)

    def remove(self, path: str) -> bool:
        """Remove a file or a whole folder, which must exist."""
        return _perform("remove", self._remove, path)

    def symlink(self, source: str, link: str) -> bool:
        """Make a link that holds the absolute path of `source`."""
        return _perform("symlink", self._symlink, source, link)

    def _copy(self, source: str, target: str) -> None:
        files = self.system.files
        mode = os.stat(files.for_reading(source)).st_mode
        if stat.S_ISDIR(mode):
            if is_inside(files.real_path(target), files.real_path(source)):
                raise OSError("a folder can't be copied into itself")
            self._copy_folder(source, target)
        elif not self._is_same_file(source, target):
            self._copy_file(source, target, "wb", mode)

    def _is_same_file(self, source: str, target: str) -> bool:
        original, copy = self.system.files.for_reading(source), self.system.files.for_reading(target)
        return os.path.exists(copy) and os.path.samefile(original, copy)

    def _copy_folder(self, source: str, target: str) -> None:
        files = self.system.files
        pending = [(source, target)]
        while pending:
            folder, folder_copy = pending.pop()
            files.make_folders(folder_copy)
            for name in files.list_folder(folder):
                self.system.deadline.check()
                entry, entry_copy = os.path.join(folder, name), os.path.join(folder_copy, name)
                status = files.link_status(entry)
                if is_link(status):
                    files.symlink(files.read_link(entry), entry_copy)
                elif stat.S_ISDIR(status.st_mode):
                    pending.append((entry, entry_copy))
                else:
                    self._copy_file(entry, entry_copy, "xb", status.st_mode | 0o666)

    def _copy_file(self, source: str, target: str, open_mode: str, mode: int) -> None:
        if not stat.S_ISREG(mode):
            raise OSError("not a regular file")

        def create(path: str, flags: int) -> int:
            return os.open(path, flags, mode & 0o777)

        files = self.system.files
        with (
            open(files.for_reading(source), "rb") as original,
            open(files.for_writing(target), open_mode, opener=create) as copy,
        ):
            shutil.copyfileobj(original, copy)
        files.note_copy(original.name, copy.name)

    def _move(self, source: str, target: str) -> None:
        if os.path.isdir(self.system.files.for_reading(target)):
            target = os.path.join(target, os.path.basename(source))
        self.system.files.rename(source, target)

    def _remove(self, path: str) -> None:
        if path == os.curdir:
            raise OSError("invalid argument")
        self.system.files.remove_tree(path)

    def _symlink(self, source: str, link: str) -> None:
        self.system.files.symlink(os.path.abspath(source), link)


def _perform(name: str, operation: Callable[..., None], *paths: str) -> bool:
    try:
        # vfox cleans each path first, so `link/` is the link and not its target.
        operation(*(os.path.normpath(path) if path else path for path in paths))
    except (OSError, ValueError) as error:
        raise Raise(f"{name} {' '.join(paths).strip()}: {os_cause(error)}", "module") from None
    return True
