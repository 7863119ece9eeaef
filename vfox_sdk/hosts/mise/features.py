"""Recognise, in the message of a failure on another host, a feature that only mise has."""

import os
import re

from .layout import find_kind

_OWN_MODULES = r"(?:vfox\.)?(?:checksum|cmd|env|semver)|mise\.cache|archiver|file|log|strings|vfox"
_FEATURES = {
    r"field '(try_get|try_head|try_download_file)'": "http.{}",
    r"field '(options|runtimeVersion)'": "ctx.{}",
    r"field '(envType|cacheDirPath)'": "RUNTIME.{}",
    r"global '(RUNTIME|OS_TYPE|ARCH_TYPE)'": "{} set while a hook's file loads",
}


def missed_feature(message: str, directory: str) -> str | None:
    """What the plugin wanted, in words that follow "only mise has"."""
    first_line = message.partition("\n")[0]
    if missing := re.search(r"module '?([\w./-]+)'? not found", first_line):
        if re.fullmatch(_OWN_MODULES, missing[1]):
            return f"the module `{missing[1]}`"
        if os.path.exists(os.path.join(directory, missing[1].replace(".", "/") + ".lua")):
            return f"a `require` that finds `{missing[1]}` from the plugin's top folder"
    for pattern, feature in _FEATURES.items():
        if found := re.search(pattern, first_line):
            return feature.format(found[1])
    if re.search(r"failed to load \[\w+\] hook|\] function not found", first_line) and find_kind(directory) != "tool":
        return f"{find_kind(directory)} plugins"
    return None
