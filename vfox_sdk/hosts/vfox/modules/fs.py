"""The Python side of the `fs` module."""

import os
import shutil
import stat

from ....lua.vm import PartServices, Raise
from ....model.errors import os_cause
from ....system.files import is_inside
from ....system.folders import remove_tree


class Services(PartServices):
    def perform(self, operation: str, *paths: str) -> bool:
        try:
            # vfox cleans each path first, so `link/` is the link and not its target.
            getattr(self, "_" + operation)(*(path and os.path.normpath(path) for path in paths))
        except (OSError, ValueError) as error:
            raise Raise(f"{operation} {' '.join(paths).strip()}: {os_cause(error)}", "module") from None
        return True

    def _copy(self, source: str, target: str) -> None:
        real = self.system.files.for_reading(source)
        if not os.path.isdir(real):
            self._copy_file(real, target, "wb", os.stat(real).st_mode)
            return
        if is_inside(os.path.realpath(target), os.path.realpath(real)):
            raise OSError("a folder can't be copied into itself")
        pending = [(real, target)]
        while pending:
            folder, copy = pending.pop()
            os.makedirs(self.system.files.for_writing(copy), exist_ok=True)
            for entry in os.scandir(folder):
                self.system.deadline.check()
                place = os.path.join(copy, entry.name)
                if entry.is_symlink():
                    os.symlink(os.readlink(entry.path), self.system.files.for_writing(place, follow=False))
                elif entry.is_dir():
                    pending.append((entry.path, place))
                else:
                    self._copy_file(entry.path, place, "xb", entry.stat().st_mode | 0o666)

    def _copy_file(self, source: str, target: str, open_mode: str, mode: int) -> None:
        if not stat.S_ISREG(mode):
            raise OSError("not a regular file")
        target = self.system.files.for_writing(target)
        if open_mode == "wb" and os.path.exists(target) and os.path.samefile(source, target):
            return
        with (
            open(source, "rb") as original,
            open(target, open_mode, opener=lambda name, flags: os.open(name, flags, mode & 0o777)) as copy,
        ):
            shutil.copyfileobj(original, copy)

    def _move(self, source: str, target: str) -> None:
        if os.path.isdir(self.system.files.for_reading(target)):
            target = os.path.join(target, os.path.basename(source))
        self.system.files.rename(source, target)

    def _remove(self, path: str, _: str) -> None:
        if path == ".":
            raise OSError("invalid argument")
        real = self.system.files.for_writing(path, follow=False)
        os.lstat(real)
        remove_tree(real)

    def _symlink(self, source: str, link: str) -> None:
        os.symlink(os.path.abspath(source), self.system.files.for_writing(link, follow=False), os.path.isdir(source))
