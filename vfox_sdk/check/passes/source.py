"""Modules and idioms that vfox lacks."""

import os
import re
from collections.abc import Iterator

from ...lua.syntax.tree import Node
from ..report import Finding
from ..sources import SourceFile, module_files
from ..subject import Subject

_BUILT_IN = {
    "http",
    "json",
    "html",
    "fs",
    "vfox.strings",
    "vfox.archiver",
    "_G",
    "package",
    "table",
    "io",
    "os",
    "string",
    "math",
    "debug",
    "coroutine",
    "channel",
}
_MISE_MODULES = {
    "cmd": "os.execute",
    "env": "os.getenv",
    "file": "fs and io",
    "log": "print",
    "semver": "code of your own",
    "strings": "vfox.strings",
    "archiver": "vfox.archiver",
}
_MISSING = {
    "table.unpack": "unpack",
    "table.pack": "{ n = select('#', ...), ... }",
    "table.move": "a loop",
    "rawlen": "#",
    "math.type": "type",
    "math.tointeger": "math.floor",
    "package.searchpath": "io.open",
    **dict.fromkeys(("utf8", "bit32", "bit", "string.pack", "string.unpack"), "string.byte and arithmetic"),
    **{f"http.try_{name}": f"(http.try_{name} or http.{name})" for name in ("get", "head", "download_file")},
}
_RUNTIME = ("RUNTIME", "OS_TYPE", "ARCH_TYPE")


def find(subject: Subject) -> Iterator[Finding]:
    yield from _missing_modules(subject)
    supplied = {file.tree.text(target) for file in subject.sources for target in _assigned(file)}
    for file in subject.sources:
        for node in file.tree.nodes:
            if message := _idiom(file, node, supplied):
                yield file.finding("unsupported-idiom", node, message)


def _assigned(file: SourceFile) -> Iterator[Node]:
    for node in file.nodes("assign", "namedfunction"):
        yield from node.children[0].children if node.kind == "assign" else node.children[:1]


def _missing_modules(subject: Subject) -> Iterator[Finding]:
    if any(
        file.tree.text(node) in ("package.path", "package.preload", "package.loaded")
        for file in subject.sources
        for node in file.nodes("field")
    ):
        return
    for file in subject.sources:
        for module, node in file.requires:
            paths = (os.path.join(subject.directory, name) for name in module_files(module, has_main=subject.has_main))
            is_conditional = any(each.kind == "if" for each in file.ancestors(node)) and module in _MISE_MODULES
            if (
                module not in _BUILT_IN
                and not any(map(os.path.exists, paths))
                and not file.is_guarded(node)
                and not is_conditional
            ):
                advice = (
                    f"only mise has it, so use {_MISE_MODULES[module]}"
                    if module in _MISE_MODULES
                    else "vfox has no such module"
                )
                advice = f"write `{module[4:]}`" if module[:4] in ("lib.", "lib/") and not subject.has_main else advice
                yield file.finding("missing-module", node, f"`{module}` can't be found: {advice}")


def _idiom(file: SourceFile, node: Node, supplied: set[str]) -> str | None:
    tree = file.tree
    if node.kind in ("name", "field"):
        name = file.full_name(node)
        if name in _MISSING and name not in supplied and not file.is_guarded(node):
            return f"`{name}` does not exist on vfox; use {_MISSING[name]}"
        if (
            name in _RUNTIME
            and file.name.startswith(("hooks/", "main.", "metadata."))
            and not any(each.kind == "function" for each in file.ancestors(node))
            and name not in supplied
            and not file.is_guarded(node)
        ):
            return f"`{name}` is still nil while this file loads; read it inside a hook"
    elif node.kind == "string" and tree.tokens.texts[node.first][0] != "[":
        if escape := re.search(
            r"(?<!\\)(?:\\\\)*(\\x[0-9a-fA-F]{2}|\\u\{[0-9a-fA-F]+\})", tree.tokens.texts[node.first]
        ):
            return f"the escape `{escape[1]}` stands for its letters; write the bytes in decimal, as in \\27"
    elif node.kind in ("call", "method"):
        return _call_idiom(file, node)
    return None


def _call_idiom(file: SourceFile, call: Node) -> str | None:
    called, callee = file.tree.called_name(call), file.full_name(call.children[0]) if call.kind == "call" else ""
    texts = [file.tree.string(argument) or "" for argument in call.children[1:]] + ["", ""]
    if call.kind == "method" and called == "getInstalledVersions":
        return "`ctx:getInstalledVersions()` raises; call it with a dot"
    if (
        call.kind == "method"
        and called == "read"
        and texts[0] in ("a", "l", "n", "L", "all", "line", "*line", "*L", "*number")
    ):
        return f"`read` raises for the format `{texts[0]}`; use *a, *l or *n"
    if callee == "io.open" and texts[1] in ("r+b", "w+b", "a+b", "rt", "wt"):
        return f"`io.open` raises for the mode `{texts[1]}`; use r, w or a, then b, then +"
    if called in ("find", "match", "gmatch", "gsub") and (call.kind == "method" or callee.startswith("string.")):
        pattern = texts[call.kind == "call"]
        if called == "find" and len(call.children) == 4 + (call.kind == "call"):
            return None
        if re.search(r"(?<!%)%f\[", pattern):
            return "`%f` is no frontier, and matches the letter f"
        if empty := re.search(r"(?<!%)\[(?:[^\]%]|%.)*?(%[a-zA-Z]-(?:%.|[^\]])|[^%^\[]-%.)", pattern):
            return f"`{empty[1]}` in a set is a range that matches nothing; write the hyphen as %-"
    return None
