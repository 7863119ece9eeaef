"""The file seam: where the paths that a plugin names really lead, and how links are made."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

from ...model.text import for_system, to_text
from .folders import is_folder, remove_tree


class Files:
    """The real file system. Each method takes a path as the plugin spells it, and raises `OSError` or `ValueError`.

    Open a file at the place that `for_reading` or `for_writing` gives. For anything else, use the method: under
    confinement, no one place holds all the entries of a folder.
    """

    # Where relative paths and commands start, if not in the working folder of our process.
    working_folder: str | None = None

    def __init__(self, temp_dir: str | None = None) -> None:
        self._temp_dir = temp_dir

    @property
    def temp_dir(self) -> str | None:
        """The plugin's own folder for temporary files, if it has one."""
        return self._temp_dir

    def unique_path(self, folder: str, prefix: str = "") -> str:
        """A path in `folder` that nobody else will think of. Nothing is made."""
        return os.path.join(folder, prefix + str(int.from_bytes(os.urandom(6))))

    def stdin(self) -> IO[bytes]:
        """What the plugin reads as its standard input."""
        return getattr(sys.stdin, "buffer", None) or io.BytesIO()

    def note_read(self, real: str, extent: int = sys.maxsize) -> int:
        """Tell a recording that the plugin has opened the file at a real path, and needs its first `extent` bytes.

        The result is how many it may read before it has to say so again.
        """
        return sys.maxsize

    def note_copy(self, real_source: str, real_target: str) -> None:
        """Tell a recording that one file is a copy of another."""

    def located(self, path: str) -> str:
        """The path for this system, from the working folder if it is relative."""
        path = for_system(path)
        return os.path.join(self.working_folder, path) if self.working_folder and path else path

    def for_reading(self, path: str) -> str:
        """The path to open, or to ask whether it exists."""
        return self.located(path)

    def for_reading_whole(self, path: str) -> str:
        """As `for_reading`, for a plugin that gets all of the file's content."""
        self.note_read(real := self.for_reading(path))
        return real

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        """The path to change. Without `follow`, a link stands for itself."""
        return self.located(path)

    def _entry(self, path: str) -> str:
        """As `for_reading`, but a link stands for itself."""
        return self.located(path)

    def real_path(self, path: str) -> str:
        """The absolute path with no link in it, for comparing with another."""
        return os.path.realpath(self.located(path))

    def link_status(self, path: str) -> os.stat_result:
        """As `os.lstat`."""
        return os.lstat(self._entry(path))

    def read_link(self, path: str) -> str:
        """As `os.readlink`."""
        return os.readlink(self._entry(path))

    def list_folder(self, path: str) -> list[str]:
        """The names in a folder, sorted by byte."""
        return sorted_names(os.listdir(self.located(path)))

    def make_folders(self, path: str) -> None:
        """Make a folder and its parents, unless they exist."""
        os.makedirs(self.for_writing(path), exist_ok=True)

    def symlink(self, target: str, link: str) -> None:
        """Make a link, with its target as given."""
        make_link(for_system(target), self.for_writing(link, follow=False))

    def remove(self, path: str) -> None:
        """Remove a file, a link or an empty folder."""
        real = self.for_writing(path, follow=False)
        if is_folder(real):
            os.rmdir(real)
        else:
            os.remove(real)

    def remove_tree(self, path: str) -> None:
        """Remove a file, a link, or a folder with all that it holds. The path must exist."""
        self.link_status(path)
        remove_tree(self.for_writing(path, follow=False))

    def replace(self, source: str, target: str) -> None:
        """Rename as the system does: this replaces a file, and on POSIX an empty folder."""
        os.replace(self.for_writing(source, follow=False), self.for_writing(target, follow=False))

    def rename(self, source: str, target: str) -> None:
        """Rename as Go does: this replaces a file, but never a folder."""
        moved = self.link_status(source)
        with suppress(FileNotFoundError):
            replaced = self.link_status(target)
            if stat.S_ISDIR(replaced.st_mode) and not os.path.samestat(moved, replaced):
                raise FileExistsError(errno.EEXIST, "file exists")
        self.replace(source, target)


def sorted_names(names: Iterable[str]) -> list[str]:
    """The system's names as Lua sees them, in the order of their bytes."""
    return [to_text(name) for name in sorted(map(os.fsencode, names))]


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Both are absolute and normal."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))


def with_native_separators(path: str) -> str:
    """A path that a plugin wrote for Windows, as this system spells it."""
    return path.replace("\\", os.sep)


def link_folder(target: str, link: str) -> None:
    """Make `link` lead to the folder `target`, wherever the two are. See `make_link` for Windows."""
    make_link(os.path.abspath(target), link)


def make_link(target: str, link: str, *, movable: bool = False) -> None:
    """Make a symbolic link. A relative `target` starts at the link's folder.

    Where Windows withholds that privilege, the target must exist. A folder then gets a junction, and a file a copy.
    A junction holds an absolute path, so a `movable` link, which will move together with its target, is a copy too.
    """
    if sys.platform == "win32":
        from .windows_links import make_link_or_copy

        make_link_or_copy(target, link, allow_junction=not movable)
    else:
        os.symlink(target, link)
