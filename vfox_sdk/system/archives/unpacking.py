"""Unpack an archive by a host's rules, but never outside its folder. A damaged archive leaves nothing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PureWindowsPath

from ...model import limits
from ...model.errors import ArchiveError, LimitError, VfoxSdkError, os_cause
from ..deadline import Deadline
from ..disk.files import is_inside, make_link
from ..disk.folders import is_folder, is_link, remove_tree
from .readers import Entry, Reader

# Linux gives up on a path after this many links.
_MOST_LINKS = 40
# No system takes a longer path than Windows does.
_LONGEST_NAME = 32_767


class Rules:
    """How a host unpacks one archive. These keep every entry as it is; a host overrides what it does otherwise."""

    # Whether a file gets exactly its recorded mode and time, or is made like any new file, under the umask.
    restores_metadata = False
    # Whether a symlink fails the archive if anything else has its name, or replaces and is replaced like a file.
    links_need_free_names = False

    def adapt(self, entry: Entry) -> Entry | None:
        """The entry as the host writes it, or None if it is skipped."""
        return entry

    def choose(self, tree: str) -> list[str]:
        """The paths in the unpacked `tree` that move into the destination, each under its own name."""
        return children(tree)


def children(folder: str) -> list[str]:
    """The paths of all that is directly in a folder."""
    return [os.path.join(folder, name) for name in os.listdir(folder)]


def unpack(archive: str, folder: str, read: Reader, rules: Rules, deadline: Deadline) -> None:
    """Add the archive's content to `folder`, which is made if need be. Links are kept, wherever they lead."""
    try:
        with open(archive, "rb") as file, _scratch_inside(folder) as scratch:
            tree = _StagedTree(os.path.join(scratch, "tree"), rules, deadline)
            for entry in read(file, scratch, deadline):
                tree.add(entry)
            tree.make_symlinks()
            chosen = rules.choose(tree.root)
            if chosen and rules.links_need_free_names:
                tree.check_links_are_new(os.path.dirname(chosen[0]), folder)
            _move_into(chosen, os.path.realpath(folder))
    except VfoxSdkError:
        raise
    except Exception as error:
        # Each decoder has errors of its own for damaged input.
        cause = os_cause(error) if isinstance(error, OSError) else str(error) or "it is damaged"
        raise ArchiveError(f"cannot unpack {os.path.basename(archive)}: {cause}") from error


@contextmanager
def staging_for(folder: str) -> Iterator[str]:
    """An empty folder, whose content is added to `folder` if the block ends well."""
    with _scratch_inside(folder) as scratch:
        yield scratch
        _move_into(children(scratch), os.path.realpath(folder))


@contextmanager
def _scratch_inside(folder: str) -> Iterator[str]:
    """A temporary folder on the destination's file system. A failure also removes a destination that was new."""
    is_new = not os.path.lexists(folder)
    os.makedirs(folder, exist_ok=True)
    try:
        scratch = os.path.realpath(tempfile.mkdtemp(prefix=".unpack-", dir=folder))
        try:
            yield scratch
        finally:
            remove_tree(scratch)
    except BaseException:
        if is_new:
            with suppress(OSError):
                os.rmdir(folder)
        raise


class _StagedTree:
    """A fresh folder to unpack into. It gets its symlinks last, so the system never follows one for us."""

    def __init__(self, root: str, rules: Rules, deadline: Deadline) -> None:
        os.mkdir(root)
        self.root = root
        self._rules = rules
        self._deadline = deadline
        self._folders = {root}
        self._files: set[str] = set()
        # The target of each symlink that is yet to be made.
        self._symlinks: dict[str, str] = {}
        self._entry_count = 0
        self._total_size = 0

    def add(self, original: Entry) -> None:
        self._check_limits(original)
        entry = self._rules.adapt(original)
        if entry is None or entry.kind == "header":
            return
        path = self._place(entry.name)
        if self._rules.links_need_free_names and self._clashes_with_link(entry, path):
            raise _taken_name_error(original.name)
        if entry.kind == "folder":
            self._make_folder(self._follow_symlinks(path, entry.name))
            return
        self._make_folder(os.path.dirname(path))
        if entry.kind == "hard link":
            self._add_hard_link(path, self._place(entry.target))
            return
        # A later entry replaces an earlier one of the same name.
        self._symlinks.pop(path, None)
        if path in self._files:
            self._files.remove(path)
            remove_tree(path)
        if entry.kind == "symlink":
            self._symlinks[path] = entry.target
        else:
            self._write_file(path, entry)

    def make_symlinks(self) -> None:
        """Where Windows allows no links, a target is copied, so it must come first. A link to nothing is left out."""
        waiting = list(self._symlinks)
        while waiting:
            without_target = [path for path in waiting if not self._try_symlink(path)]
            if len(without_target) == len(waiting):
                return
            waiting = without_target

    def check_links_are_new(self, top: str, destination: str) -> None:
        """Refuse a symlink below the folder `top` whose name the destination has already."""
        for name in (os.path.relpath(path, top) for path in self._symlinks):
            if os.path.lexists(os.path.join(destination, name)):
                raise _taken_name_error(name)

    def _clashes_with_link(self, entry: Entry, path: str) -> bool:
        """An entry below a link takes the link's name too, for a folder."""
        is_below_link = path != os.path.normpath(os.path.join(self.root, entry.name))
        return is_below_link or path in self._symlinks or (entry.kind == "symlink" and os.path.lexists(path))

    def _try_symlink(self, path: str) -> bool:
        self._deadline.check()
        try:
            make_link(self._symlinks[path], path, movable=True)
        except FileNotFoundError:
            return False
        return True

    def _check_limits(self, entry: Entry) -> None:
        self._deadline.check()
        self._entry_count += 1
        self._total_size += entry.size
        if max(len(entry.name), len(entry.target)) > _LONGEST_NAME:
            raise ArchiveError(f"archive entry {entry.name[:40]!r} has a path that is too long for any system")
        if self._entry_count > limits.ARCHIVE_ENTRIES:
            raise LimitError(f"the archive has more than the limit of {limits.ARCHIVE_ENTRIES:,} entries")
        if self._total_size > limits.ARCHIVE_SIZE:
            raise LimitError(f"the archive unpacks to more than the limit of {limits.in_mib(limits.ARCHIVE_SIZE)}")

    def _place(self, name: str) -> str:
        """The path for an entry's name, with no symlink among its folders."""
        path = os.path.normpath(os.path.join(self.root, name))
        if is_outside(name) or not is_inside(path, self.root):
            raise outside_error(name)
        if path == self.root:
            return path
        parent, base_name = os.path.split(path)
        return os.path.join(self._follow_symlinks(parent, name), base_name)

    def _follow_symlinks(self, folder: str, name: str) -> str:
        """Where `folder` leads by the archive's own symlinks. The entry `name` is refused if that is outside."""
        for _ in range(_MOST_LINKS):
            link = folder
            while link not in self._folders and link not in self._symlinks:
                link = os.path.dirname(link)
            if link not in self._symlinks:
                return folder
            below_link = os.path.relpath(folder, link)
            folder = os.path.normpath(os.path.join(os.path.dirname(link), self._symlinks[link], below_link))
            if not is_inside(folder, self.root):
                raise ArchiveError(f"archive entry {name!r} is below a link that leads outside the destination")
        raise ArchiveError(f"archive entry {name!r} is below a loop of links")

    def _make_folder(self, path: str) -> None:
        if path not in self._folders:
            os.makedirs(path, exist_ok=True)
            self._folders.add(path)

    def _add_hard_link(self, path: str, existing: str) -> None:
        if existing in self._symlinks:
            self._symlinks[path] = self._symlinks[existing]
        else:
            os.link(existing, path)
            self._files.add(path)

    def _write_file(self, path: str, entry: Entry) -> None:
        mode = 0o666 if entry.mode is None else entry.mode & 0o777
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            while chunk := entry.read(limits.MIB):
                self._deadline.check()
                file.write(chunk)
        self._files.add(path)
        if self._rules.restores_metadata and entry.mode is not None:
            os.chmod(path, mode)
        if self._rules.restores_metadata and entry.modified is not None:
            os.utime(path, (entry.modified, entry.modified))


def is_outside(name: str) -> bool:
    """Whether an entry's name starts outside the destination, on any system."""
    return name.startswith(("/", "../")) or PureWindowsPath(name[:3]).is_absolute()


def outside_error(name: str) -> ArchiveError:
    """The refusal of an entry that would be written outside the destination."""
    return ArchiveError(f"archive entry {name!r} is outside the destination")


def _taken_name_error(name: str) -> ArchiveError:
    return ArchiveError(f"archive entry {name!r} takes the name of a link, or is a link whose name is taken")


def _move_into(paths: list[str], folder: str) -> None:
    """Folders are merged. A link that is in the way is replaced, and never followed."""
    for path in paths:
        place = os.path.join(folder, os.path.basename(path))
        if os.path.lexists(place):
            if is_link(os.lstat(place)):
                os.remove(place)
            elif is_folder(path) and is_folder(place):
                _move_into(children(path), place)
                continue
        os.replace(path, place)
