"""The rule `host-folder`."""

import re
from collections.abc import Iterator

from ..code.expressions import Code
from ..code.program import Program
from ..evidence import Evidence, Problem
from ..rule import rule

# A host's default folder, and the variable that moves it.
_FOLDERS = {
    r"(\.local/share|AppData/Local)/mise(?=/|$)|/mise/(plugins|installs|downloads|shims)(?=/|$)": "MISE_DATA_DIR",
    r"/\.(version-fox|vfox)/(plugins?|cache|sdks)(?=/|$)": "VFOX_HOME",
}
# What shows a text to the user, or searches for it.
_NO_PATH_TAKERS = ("error", "assert", "print", "info", "warn", "debug", "write", "find", "match", "gsub", "contains")


@rule(
    "host-folder",
    "warning",
    why="Nothing is at this path if the user has moved the host's folder, or given the plugin another name.",
    fix="Use `RUNTIME.pluginDirPath` for the plugin's own folder, and the paths in `ctx` for what is installed.",
    wrong="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            local scripts = (os.getenv("HOME") or "") .. "/.local/share/mise/plugins/demo/bin"
            return { { key = "PATH", value = ctx.path .. "/bin" }, { key = "DEMO_SCRIPTS", value = scripts } }
        end
    """,
    right="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            local scripts = RUNTIME.pluginDirPath .. "/bin"
            return { { key = "PATH", value = ctx.path .. "/bin" }, { key = "DEMO_SCRIPTS", value = scripts } }
        end
    """,
    replaces=("path-outside-sdk",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A path spells out a host's default folder, such as `.local/share/mise/plugins`.

    A plugin that also reads the variable that moves the folder, `MISE_DATA_DIR` or `VFOX_HOME`, is fine. So is a path
    that only stands in for `RUNTIME.pluginDirPath`, or in a message.
    """
    program = evidence.program
    strings = list(program.find("string"))
    for pattern, variable in _FOLDERS.items():
        if any(variable in string.text for string in strings):
            continue
        named = (string for string in strings if re.search("mise|fox", string.text) and not _is_no_path(string))
        if found := next((each for each in named if re.search(pattern, _path_around(program, each))), None):
            yield Problem(f"it spells out the host's default folder, which {variable} moves", found)


def _path_around(program: Program, string: Code) -> str:
    """The constant pieces of the path that a string is joined into, with one slash between each two."""
    whole = string.parent if string.parent.kind in ("concat", "call", "table") else string
    pieces = (program.value_of(each) for each in (whole.each(whole.node.children) or [whole]))
    texts = (part.string or "" for piece in pieces for part in reversed(list(piece.parts)) if piece.kind != "function")
    return re.sub(r"[/\\\s\"']+", "/", "/" + "/".join(texts))


def _is_no_path(string: Code) -> bool:
    if "://" in string.text or string.is_in_call_of(*_NO_PATH_TAKERS):
        return True
    is_fallback = any("pluginDirPath" in each.tokens for each in string.earlier_conditions)
    return is_fallback or string.file.name == "metadata.lua"
