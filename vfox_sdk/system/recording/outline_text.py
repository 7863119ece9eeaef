"""Outlines as JSON. A folder is an object, whose keys say what its entries are:

    {"755": "tool helper", "links": {"t": "tool"}, "removed": "old", "chmod 755": "wrapper", "lib/": {...}}

A large folder that stands in several places, as after `cp -r`, is stored once and named in each.
"""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from ...model.secrets import fingerprint
from .outlines import Chmod, File, Folder, Link, Node, Removed

_WIDTH = 100
# A folder with fewer entries below it is cheaper to repeat than to look up.
_LEAST_SHARED = 50
_DEEPEST = 200


class OutlineJson(dict[str, Any]):
    """The object of a folder, which `dumps` lays out more tightly than the rest."""


class OutlineWriter:
    """Turns outlines into JSON. `shared` gets the folders that they name."""

    def __init__(self, outlines: Iterable[Folder]) -> None:
        self.shared: dict[str, Any] = {}
        self._numbers: dict[Hashable, int] = {}
        # By a folder's id: a number that equal folders have in common, and how many entries are below it.
        self._measures: dict[int, tuple[int, int]] = {}
        self._uses: Counter[int] = Counter()
        self._names: dict[int, str] = {}
        for outline in outlines:
            self._measure(outline)
            self._count(outline)

    def _measure(self, folder: Folder) -> tuple[int, int]:
        below = {name: self._measure(node) for name, node in folder.items() if isinstance(node, dict)}
        shape = frozenset((name, below.get(name) or node) for name, node in folder.items())
        size = len(folder) + sum(size for _, size in below.values())
        self._measures[id(folder)] = self._numbers.setdefault(shape, len(self._numbers)), size
        return self._measures[id(folder)]

    def _count(self, folder: Folder) -> None:
        number, size = self._measures[id(folder)]
        self._uses[number] += 1
        if self._uses[number] == 1 and size >= _LEAST_SHARED:
            for node in folder.values():
                if isinstance(node, dict):
                    self._count(node)

    def _is_shared(self, folder: Folder) -> bool:
        number, size = self._measures[id(folder)]
        return size >= _LEAST_SHARED and self._uses[number] > 1

    def write(self, folder: Folder) -> OutlineJson | str:
        """A folder's object, or its name in `shared`."""
        if not self._is_shared(folder):
            return self._object(folder)
        number, _ = self._measures[id(folder)]
        if number not in self._names:
            entry = self._object(folder)
            self._names[number] = fingerprint(json.dumps(entry))
            self.shared[self._names[number]] = entry
        return self._names[number]

    def _object(self, folder: Folder) -> OutlineJson:
        groups: dict[str, list[str]] = {}
        links, below = {}, {}
        for name, node in sorted(folder.items()):
            if isinstance(node, dict):
                # A folder that holds only one other shares its line.
                while len(node) == 1 and not self._is_shared(node):
                    ((inner_name, inner),) = node.items()
                    if not isinstance(inner, dict):
                        break
                    name, node = f"{name}/{inner_name}", inner
                below[f"{name}/"] = self.write(node)
            elif isinstance(node, Link):
                links[name] = node.target
            else:
                groups.setdefault(_key_of(node), []).append(name)
        entry = OutlineJson((key, _lines_of(names)) for key, names in sorted(groups.items()))
        entry.update({"links": links} if links else {}, **below)
        return entry


def _key_of(node: File | Chmod | Removed) -> str:
    if isinstance(node, Removed):
        return "removed"
    return f"{node.mode:03o}" if isinstance(node, File) else f"chmod {node.mode:03o}"


def _lines_of(names: list[str]) -> str | list[str]:
    """Names with spaces between them. No name has a slash, so that stands for a space in one."""
    text = " ".join(name.replace(" ", "/") for name in names)
    lines = re.findall(rf"(?s)([^ ].{{,{_WIDTH}}}|[^ ]+)(?: |\Z)", text)
    return lines if len(lines) > 1 else text


class OutlineReader:
    """The reverse of `OutlineWriter`. Anything but an outline is a `ValueError`."""

    def __init__(self, shared: Mapping[str, Any]) -> None:
        self._shared = shared
        self._read: dict[str, Folder] = {}

    def read(self, entry: Any, depth: int = 0) -> Folder:
        """The folder for an object, or for a name in `shared`."""
        if depth > _DEEPEST:
            raise ValueError("an outline is nested too deeply")
        if isinstance(entry, str) and entry in self._shared:
            if entry not in self._read:
                self._read[entry] = self.read(self._shared[entry], depth + 1)
            return self._read[entry]
        if not isinstance(entry, dict):
            raise ValueError(f"{entry!r:.40} is not an outline")
        folder: Folder = {}
        for key, value in entry.items():
            folder.update(self._entries(key, value, depth))
        if not folder.keys().isdisjoint(("", ".", "..")) or "/" in "".join(folder):
            raise ValueError("an outline has an entry that is not inside its folder")
        return folder

    def _entries(self, key: str, value: Any, depth: int) -> Mapping[str, Node]:
        if key.endswith("/"):
            first, *names = key[:-1].split("/")
            return {first: self.read({"/".join(names) + "/": value} if names else value, depth + 1)}
        if key == "links" and isinstance(value, dict) and all(isinstance(each, str) for each in value.values()):
            return {name: Link(target) for name, target in value.items()}
        kind = re.fullmatch(r"(chmod )?([0-7]{3})|removed", key)
        lines = value if isinstance(value, list) else [value]
        if not (kind and all(isinstance(line, str) for line in lines)):
            raise ValueError(f"an outline can't have {key!r:.40}: {value!r:.40}")
        node = Removed() if key == "removed" else (Chmod if kind[1] else File)(int(kind[2], 8))
        return dict.fromkeys((name.replace("/", " ") for name in " ".join(lines).split(" ")), node)


def dumps(document: Any) -> str:
    """JSON with an item on each line. An outline has many small folders, so its brackets take no lines of their own."""
    return _text(document, "\n", False)


def _text(value: Any, newline: str, is_tight: bool) -> str:
    if not (value and isinstance(value, dict | list)):
        return _scalar(value)
    is_tight = is_tight or isinstance(value, OutlineJson)
    is_leaf = is_tight and isinstance(value, dict) and all(isinstance(each, str) for each in value.values())
    if is_leaf and len(line := _scalar(value)) < 2 * _WIDTH:
        return line
    inner = newline + (" " if is_tight else "  ")
    if isinstance(value, dict):
        items, brackets = (f"{_scalar(key)}: {_text(each, inner, is_tight)}" for key, each in value.items()), "{}"
    else:
        items, brackets = (_text(each, inner, is_tight) for each in value), "[]"
    return brackets[0] + inner + f",{inner}".join(items) + ("" if is_tight else newline) + brackets[1]


_scalar = json.JSONEncoder(ensure_ascii=False).encode
