"""The Python side of `loader.lua`."""

import os

from ...lua.vm import PartServices
from ...model.hooks import HOOKS
from ...model.platform import VFOX_VERSION, dotted_version
from ...model.text import for_system


class Services(PartServices):
    def layout(self, directory: str) -> tuple[list[str] | None, str]:
        inside = os.path.join(for_system(directory), "")
        if os.path.exists(inside + "main.lua"):
            files, search_path = [inside + "main.lua"], inside + "?.lua"
        elif os.path.exists(inside + "metadata.lua"):
            files, search_path = [inside + "metadata.lua"], f"{inside}hooks{os.sep}?.lua;{inside}lib{os.sep}?.lua"
            for hook in HOOKS.values():
                if os.path.exists(path := f"{inside}hooks{os.sep}{hook.file}.lua"):
                    files.append(path)
                elif hook.required:
                    return None, f"failed to load [{hook.name}] hook function: {path} does not exist"
        else:
            return None, f"plugin invalid, metadata file not found: {directory} has no metadata.lua and no main.lua"
        return files, search_path

    def is_newer_than_ours(self, version: str) -> bool:
        return dotted_version(version) > dotted_version(VFOX_VERSION)
