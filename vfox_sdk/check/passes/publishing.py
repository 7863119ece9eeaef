"""What vfox's release workflow refuses or leaves out."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..report import Finding
from ..sources import HOOK_FILES
from ..subject import Subject

_SHIPPED = ("metadata.lua", "hooks", "lib", "bin", "LICENSE", "LICENSE.md", "LICENSE.txt")
_VERSION_LINE = re.compile(rb"""(?m)^\s*PLUGIN\.version\s*=\s*(["'])[^"'\r\n]*\1\s*(--.*)?$""")


def find(subject: Subject) -> Iterator[Finding]:
    root, metadata = Path(subject.directory), subject.loading.metadata
    if subject.has_main:
        yield Finding(
            "publishing", "the workflow needs metadata.lua and hooks/, and refuses main.lua", file="main.lua", line=1
        )
        return
    if metadata:
        if missing := [
            key for key in ("version", "homepage", "license", "description") if not getattr(metadata, key).strip()
        ]:
            yield Finding("publishing", f"PLUGIN has no {', '.join(missing)}", file="metadata.lua", line=1)
        source = (root / "metadata.lua").read_bytes()
        line = next(
            (number for number, text in enumerate(source.splitlines(), 1) if re.search(rb"\bversion\s*=", text)), 1
        )
        if metadata.version and not re.fullmatch(r"((0|[1-9][0-9]*)\.){2}(0|[1-9][0-9]*)", metadata.version):
            yield Finding(
                "publishing", f"the version `{metadata.version}` is not X.Y.Z", file="metadata.lua", line=line
            )
        elif metadata.version and len(_VERSION_LINE.findall(source)) != 1:
            yield Finding(
                "publishing", 'the version is not on one `PLUGIN.version = "..."` line', file="metadata.lua", line=line
            )
    for file in subject.sources:
        hook = HOOK_FILES.get(file.name)
        if hook and hook.required and hook.name not in map(file.plugin_function, file.tree.root.children):
            yield Finding(
                "publishing", f"no top-level statement of this file defines {hook.name}", hook.name, file.name, 1
            )
        for node in file.nodes("concat"):
            owner, path = file.tree.text(node.children[0]), file.tree.string(node.children[1]) or ""
            top = path.replace("\\", "/").lstrip("/").partition("/")[0]
            if owner == "RUNTIME.pluginDirPath" and top.strip(".") and top not in _SHIPPED and (root / top).exists():
                yield file.finding(
                    "publishing", node, f"a release ships only metadata.lua, hooks/, lib/ and bin/, and not `{top}`"
                )
    for name in _SHIPPED:
        for link in filter(os.path.islink, [root / name, *(root / name).rglob("*")]):
            yield Finding("publishing", "the workflow refuses symbolic links", file=link.relative_to(root).as_posix())
