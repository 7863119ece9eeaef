"""Outlines: what is in a folder, or what changed there, with no file's content."""

import os
import stat
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from attrs import frozen

from ..disk.folders import is_link


@frozen
class File:
    """A file that is new, or that has new content."""

    mode: int


@frozen
class Link:
    """A symbolic link."""

    target: str


@frozen
class Chmod:
    """A file that keeps its content, and has a new mode."""

    mode: int


@frozen
class Removed:
    """An entry that is gone, with all that it held."""


Folder: TypeAlias = dict[str, "Node"]
Node: TypeAlias = Folder | File | Link | Chmod | Removed


class Identity(NamedTuple):
    """One state of one file. It survives a rename and a chmod, and no write."""

    device: int
    inode: int
    size: int
    modified: int


def identity_of(status: os.stat_result) -> Identity:
    """The identity of the file that has this status."""
    return Identity(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)


# The status of each entry below a folder, by its names from there. A folder comes before what it holds.
Scan = dict[tuple[str, ...], os.stat_result]


def scan(top: str, skipped: Collection[str] = ()) -> Scan:
    """All that is below `top`, but for the `skipped` paths. No link is followed."""
    found: Scan = {}
    pending: list[tuple[str, tuple[str, ...]]] = [(top, ())]
    while pending:
        folder, names = pending.pop()
        for name in _names_in(folder):
            path = f"{folder}{os.sep}{name}"
            if path not in skipped and (status := status_or_none(path)):
                found[*names, name] = status
                if is_real_folder(status):
                    pending.append((path, (*names, name)))
    return found


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def status_or_none(path: str) -> os.stat_result | None:
    """As `os.lstat`, but None where that fails."""
    try:
        return os.lstat(path)
    except (OSError, ValueError):
        return None


def is_real_folder(status: os.stat_result) -> bool:
    """Whether `os.lstat` saw a folder, and no link to one."""
    return stat.S_ISDIR(status.st_mode) and not is_link(status)


def change_of(path: str, before: os.stat_result | None, after: os.stat_result | None) -> Node | None:
    """What happened to one entry, if anything did. A socket or a device counts as no entry."""
    if after is None:
        return None if before is None else Removed()
    if is_real_folder(after):
        return None if before and is_real_folder(before) else {}
    if before and identity_of(before) == identity_of(after):
        return None if before.st_mode == after.st_mode else Chmod(after.st_mode & 0o777)
    if is_link(after):
        return Link(os.readlink(path))
    return File(after.st_mode & 0o777) if stat.S_ISREG(after.st_mode) else None


def changes_between(top: str, before: Scan, after: Scan) -> Iterator[tuple[tuple[str, ...], Node]]:
    """Each entry below `top` that differs between two scans. What a removed folder held is left out."""
    for names, status in after.items():
        old = before.get(names)
        # Most entries are as they were, and this is the quick way to see it.
        if old == status and old.st_mtime_ns == status.st_mtime_ns:
            continue
        if (node := change_of(os.sep.join((top, *names)), old, status)) is not None:
            yield names, node
    for names in before.keys() - after.keys():
        parent = after.get(names[:-1])
        if len(names) == 1 or (parent and is_real_folder(parent)):
            yield names, Removed()


def put(folder: Folder, names: tuple[str, ...], node: Node) -> None:
    """Add an entry to an outline, with the folders above it."""
    for name in names[:-1]:
        below = folder.get(name)
        if not isinstance(below, dict):
            below = folder[name] = {}
        folder = below
    if not (isinstance(node, dict) and isinstance(folder.get(names[-1]), dict)):
        folder[names[-1]] = node


def merged(old: Mapping[str, Node], changes: Mapping[str, Node]) -> Folder:
    """The outline of a folder after these changes. Neither argument is changed."""
    result = dict(old)
    for name, node in changes.items():
        known = result.get(name)
        if isinstance(node, Removed):
            result.pop(name, None)
        elif isinstance(node, Chmod):
            if isinstance(known, File):
                result[name] = File(node.mode)
        elif isinstance(node, dict) and isinstance(known, dict):
            result[name] = merged(known, node)
        else:
            result[name] = node
    return result


def mapped(folder: Mapping[str, Node], name: Callable[[str], str], target: Callable[[str], str]) -> Folder:
    """A copy of an outline, with one function applied to each name and another to each link's target."""

    def copy(node: Node) -> Node:
        if isinstance(node, dict):
            return mapped(node, name, target)
        return Link(target(node.target)) if isinstance(node, Link) else node

    return {name(key): copy(node) for key, node in folder.items()}
