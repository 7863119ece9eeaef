"""What each file of a plugin becomes, given what the old templates wrote and what the new ones write.

A file that the owner has edited is either left as it is or goes through git's three-way merge. So each edit is still
there afterwards, or stands in conflict markers.
"""

import codecs
import re
import tomllib
from collections.abc import Container, Mapping
from pathlib import PurePosixPath

from attrs import Factory, define

from ..plugin.settings import SETTINGS_FILE
from .git import merge_file

Files = Mapping[str, bytes]

# The hooks and the library must fit each other, so these are merged however much of one the owner has changed.
CODE_FOLDERS = ("hooks/", "lib/")
_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF8: "utf-8"}


@define
class Merge:
    """The changes to make, by file."""

    # The new content, or None for a file to remove.
    contents: dict[str, bytes | None] = Factory(dict)
    # Those that get conflict markers.
    conflicts: list[str] = Factory(list)
    # Why a file stays as it is, though the templates have changed or dropped it.
    kept: dict[str, str] = Factory(dict)


class SavedText:
    """A file as its owner's editor or git saved it. `plain` is in the templates' form: UTF-8 with LF and no mark."""

    def __init__(self, content: bytes) -> None:
        self._mark = next((mark for mark in _ENCODINGS if content.startswith(mark)), b"")
        # Without a mark, the bytes pass through as they are.
        self._encodings = (_ENCODINGS[self._mark], "utf-8") if self._mark else ("latin-1", "latin-1")
        text = content.removeprefix(self._mark).decode(self._encodings[0])
        self._line_break = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        self.plain = text.replace("\r\n", "\n").encode(self._encodings[1])

    def saved_alike(self, plain: bytes) -> bytes:
        """Other content, in this file's encoding and with its line endings."""
        text = plain.decode(self._encodings[1]).replace("\n", self._line_break)
        return self._mark + text.encode(self._encodings[0])


def merge_trees(old: Files, new: Files, present: Files, owners: Container[str], unrestorable: Container[str]) -> Merge:
    """Bring the difference between two renderings into the `present` files, except those that are the `owners`."""
    merge = Merge()
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) == new.get(name) or (name in owners and name in present and name != SETTINGS_FILE):
            continue
        if name in unrestorable:
            merge.kept[name] = "git could not restore it"
        elif name not in present:
            # A file that the owner has deleted stays deleted.
            if name not in old:
                merge.contents[name] = new[name]
        elif name == SETTINGS_FILE:
            merge.contents[name] = _with_new_settings(old.get(name, b""), new[name], present[name])
        else:
            _merge_one(merge, name, old.get(name), new.get(name), present[name])
    _keep_what_is_loaded(merge, new, present)
    return merge


def _merge_one(merge: Merge, name: str, old: bytes | None, new: bytes | None, present: bytes) -> None:
    text, is_code = _as_text(present), name.startswith(CODE_FOLDERS)
    if text is None:
        merge.kept[name] = "it is not text that git can merge"
    elif text.plain in (old, new):
        merge.contents[name] = new and text.saved_alike(new)
    elif new is None and not is_code:
        merge.kept[name] = "you have edited it, though the templates no longer have it"
    elif not is_code and _is_rewritten(old or b"", text.plain):
        merge.kept[name] = "it is more yours than the templates'"
    else:
        merged, has_conflict = merge_file(old or b"", text.plain, new or b"")
        merge.contents[name] = text.saved_alike(merged)
        if has_conflict:
            merge.conflicts.append(name)


def _as_text(content: bytes) -> SavedText | None:
    try:
        text = SavedText(content)
    except UnicodeError:
        return None
    return None if b"\0" in text.plain else text


def _is_rewritten(old: bytes, present: bytes) -> bool:
    """Whether at most half of the template's lines are left, as in a file that was there before `init`."""
    lines = set(old.splitlines())
    return len(lines.intersection(present.splitlines())) * 2 <= len(lines)


def _with_new_settings(old: bytes, new: bytes, present: bytes) -> bytes:
    """The owner's settings, below each paragraph of the template whose keys are new to them."""
    text = SavedText(present)
    known = tomllib.loads(old.decode()).keys() | tomllib.loads(text.plain.decode()).keys()
    added = b""
    for paragraph in new.strip().split(b"\n\n"):
        keys = tomllib.loads(paragraph.decode()).keys()
        if keys and known.isdisjoint(keys):
            added += paragraph + b"\n\n"
    return text.saved_alike(added + text.plain) if added else present


def _keep_what_is_loaded(merge: Merge, new: Files, present: Files) -> None:
    """Take back the removal of each file that the owner's Lua loads, itself or through another such file."""
    after = {**present, **merge.contents}
    loaders = [
        name for name, content in after.items() if name.endswith(".lua") and content not in (None, new.get(name))
    ]
    for loader in loaders:
        source = merge.contents.get(loader) or present[loader]
        for name in [
            name for name, content in merge.contents.items() if content is None and _loads(loader, source, name)
        ]:
            del merge.contents[name]
            merge.kept[name] = f"{loader} needs it, though the templates no longer have it"
            loaders.append(name)


def _loads(loader: str, source: bytes, name: str) -> bool:
    """Whether a file's source requires a module of the library, or is a test that names a file."""
    path = PurePosixPath(name)
    if name.startswith("lib/"):
        return bool(re.search(rf"""require[\s(,]*["'](lib[./])?{re.escape(path.stem)}["']""".encode(), source))
    return loader.startswith("tests/") and bool(re.search(rf"""["'/]{re.escape(path.name)}["']""".encode(), source))
