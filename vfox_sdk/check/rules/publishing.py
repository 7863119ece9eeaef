"""The rule `publishing`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...model.results import Metadata
from ...observe import Place
from ..evidence import Evidence, Problem
from ..rule import rule

_SHIPPED = ("metadata.lua", "hooks", "lib", "bin", "LICENSE", "LICENSE.md", "LICENSE.txt")
_VERSION_LINE = re.compile(rb"""(?m)^\s*PLUGIN\.version\s*=\s*(["'])[^"'\r\n]*\1\s*(--.*)?$""")
_THREE_NUMBERS = re.compile(r"((0|[1-9][0-9]*)\.){2}(0|[1-9][0-9]*)")


@rule(
    "publishing",
    "warning",
    why="vfox's release workflow refuses the plugin, or ships it incomplete.",
    fix='Write the version as `PLUGIN.version = "1.2.3"`, on a line of its own.',
    wrong="""
        -- metadata.lua
        PLUGIN = { name = "demo", version = "1.0" }
    """,
    right="""
        -- metadata.lua
        PLUGIN = { name = "demo", license = "MIT", homepage = "https://example.com", description = "Installs demo" }
        PLUGIN.version = "1.0.0"
    """,
    hosts=("vfox",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """vfox's official release workflow would refuse the plugin, or leave out a file that it needs.

    If you publish another way, put `ignore = ["publishing"]` in `vfox-sdk.toml`.
    """
    if evidence.has_file("main.lua"):
        fix = "Move the `PLUGIN` table to metadata.lua, and each hook to its own file in hooks/."
        yield Problem("the workflow needs metadata.lua and hooks/, and refuses main.lua", None, fix=fix)
        return
    if evidence.record.metadata:
        yield from _metadata(evidence, evidence.record.metadata)
    yield from _hooks_not_at_top(evidence)
    yield from _files_not_shipped(evidence)
    root = Path(evidence.directory)
    for link in (
        path for name in _SHIPPED for path in (root / name, *(root / name).rglob("*")) if os.path.islink(path)
    ):
        place = Place(link.relative_to(root).as_posix(), 1)
        yield Problem("the workflow refuses symbolic links", None, place, fix="Replace the link with a copy.")


def _metadata(evidence: Evidence, metadata: Metadata) -> Iterator[Problem]:
    if missing := [
        key for key in ("version", "homepage", "license", "description") if not getattr(metadata, key).strip()
    ]:
        fix = "Add " + " and ".join(f'`PLUGIN.{key} = "..."`' for key in missing) + " to metadata.lua."
        yield Problem(f"PLUGIN has no {', '.join(missing)}", None, fix=fix)
    keys = evidence.program.find("named", "field")
    place = next((key.place for key in keys if key.key == "version" and key.file.name == "metadata.lua"), None)
    if metadata.version and not _THREE_NUMBERS.fullmatch(metadata.version):
        yield Problem(f"the version `{metadata.version}` is not X.Y.Z", None, place)
    elif metadata.version and len(_VERSION_LINE.findall(Path(evidence.directory, "metadata.lua").read_bytes())) != 1:
        yield Problem('the version is not on one `PLUGIN.version = "..."` line', None, place)


def _hooks_not_at_top(evidence: Evidence) -> Iterator[Problem]:
    functions = evidence.program.plugin_functions
    at_top = {
        (each.code.file.name, each.name)
        for each in functions
        if each.definition.parent.node is each.code.file.tree.root
    }
    parsed = {file.name for file in evidence.program.files}
    for hook in evidence.host.hooks.values():
        name = f"hooks/{hook.file}.lua"
        if hook.required and name in parsed and (name, hook.name) not in at_top:
            fix = f"Write `function PLUGIN:{hook.name}(ctx)` in this file, outside any block."
            yield Problem(f"no top-level statement of this file defines {hook.name}", None, Place(name, 1), fix=fix)


def _files_not_shipped(evidence: Evidence) -> Iterator[Problem]:
    for joined in evidence.program.find("concat", mentioning=("pluginDirPath",)):
        folder, path, *_ = joined.each(joined.node.operands)
        top = (path.string or "").replace("\\", "/").lstrip("/").partition("/")[0]
        is_left_out = top.strip(".") and top not in _SHIPPED and top.isprintable() and evidence.has_file(top)
        if is_left_out and folder.full_name == "RUNTIME.pluginDirPath":
            message = f"a release ships only metadata.lua, hooks/, lib/ and bin/, and not `{top}`"
            yield Problem(message, joined, fix=f"Move {top} into lib/ or bin/.")
