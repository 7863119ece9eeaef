"""Placeholders such as `{{root}}`, which let text that names one machine's folders serve on another."""

import os
import re
from collections.abc import Mapping
from functools import cached_property

from ..model.folder_names import PLACEHOLDER_NAMES

# Takes the place of the real home where the plugin has another, so that no user's name is stored.
_ANYBODYS_HOME = "/home/user"
# Text that already reads as a placeholder gets one more backslash.
_PLACEHOLDER = rf"\{{\{{(\\*)({'|'.join(PLACEHOLDER_NAMES)})\}}\}}"
_REST_OF_PATH = r"(?:[\\/]+[^\\/\s\"'<>|;:&]+)*"


class Placeholders:
    """Translates both ways between folders and their names, which are among `PLACEHOLDER_NAMES`."""

    def __init__(self, folders: Mapping[str, str]) -> None:
        self.folders = {name: folders[name] for name in PLACEHOLDER_NAMES if folders.get(name)}

    @cached_property
    def _hidden(self) -> dict[str, str]:
        """What each spelling of a folder becomes."""
        named = [(folder, f"{{{{{name}}}}}") for name, folder in self.folders.items()]
        hidden: dict[str, str] = {}
        for folder, text in [*named, (os.path.expanduser("~"), _ANYBODYS_HOME)]:
            if os.path.dirname(folder) != folder and os.path.isabs(folder):
                # A plugin that takes itself to be on Windows may turn the slashes round, on any machine.
                slashed = folder.replace("\\", "/")
                turned = slashed.replace("/", "\\") if text != _ANYBODYS_HOME else folder
                for spelling in (folder, slashed, turned, turned.replace("\\", "\\\\")):
                    hidden.setdefault(spelling, text)
                if text != "{{PATH}}":
                    hidden.setdefault(os.path.realpath(folder), text)
        return hidden

    def hide(self, text: str) -> str:
        """Put placeholders in the place of the folders. On Windows, the rest of each path gets slashes."""
        if "{{" in text:
            text = re.sub(_PLACEHOLDER, r"{{\\\1\2}}", text)
        pieces, position = [], 0
        for start, end, name in self._find(text):
            if start >= position:
                rest = re.compile(_REST_OF_PATH).match(text, end) if os.name == "nt" else None
                pieces += [text[position:start], name, re.sub(r"\\+", "/", rest[0]) if rest else ""]
                position = rest.end() if rest else end
        return "".join(pieces) + text[position:]

    def _find(self, text: str) -> list[tuple[int, int, str]]:
        """Where whole folders stand, the longest first. Each life has other folders, so a pattern would not pay."""
        found = []
        for folder, name in self._hidden.items():
            goes_on = r"[\w/\\-]|\.\w" if name == "{{PATH}}" else r"[\w-]|\.\w"
            start = text.find(folder)
            while start >= 0:
                end = start + len(folder)
                # A folder may follow an option, as in `-I/usr`, but not the start of another path or of a URL.
                is_inside_path = re.search(r"[/.][\w.-]*\w\Z", text[max(start - 80, 0) : start].replace("\\n", " "))
                if not (is_inside_path or re.match(goes_on, text[end : end + 2])):
                    found.append((start, end, name))
                start = text.find(folder, end)
        return sorted(found, key=lambda place: (place[0], -place[1]))

    def show(self, text: str) -> str:
        """Put the folders in the place of their placeholders. One that has no folder here stays."""

        def folder(found: re.Match[str]) -> str:
            escapes, name = found.groups()
            if escapes:
                return f"{{{{{escapes[1:]}{name}}}}}"
            # Windows takes slashes too, and they need no escape in JSON.
            return self.folders[name].replace(os.sep, "/") if name in self.folders else found[0]

        return re.sub(_PLACEHOLDER, folder, text) if "{{" in text else text
