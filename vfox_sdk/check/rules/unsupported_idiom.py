"""The rule `unsupported-idiom`."""

import re
from collections.abc import Iterator

from ..code.expressions import Code
from ..code.features import LATER_LUA
from ..code.program import Program
from ..evidence import Evidence, Problem
from ..rule import FAILURES, rule

_MISSING = {
    **LATER_LUA,
    **{f"http.try_{name}": f"(http.try_{name} or http.{name})" for name in ("get", "head", "download_file")},
}
_SET_AFTER_LOADING = ("RUNTIME", "OS_TYPE", "ARCH_TYPE")
_UNKNOWN_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*(\\x[0-9a-fA-F]{2}|\\u\{[0-9a-fA-F]+\})")
_EMPTY_RANGE = re.compile(r"(?<!%)\[(?:[^\]%]|%.)*?(%[a-zA-Z]-(?:%.|[^\]])|[^%^\[]-%.)")
_UNKNOWN_READ_FORMATS = ("a", "l", "n", "L", "all", "line", "*line", "*L", "*number")
_UNKNOWN_OPEN_MODES = ("r+b", "w+b", "a+b", "rt", "wt")


@rule(
    "unsupported-idiom",
    "error",
    why="vfox runs gopher-lua, where this fails or means something else.",
    fix="Write it as Lua 5.1 would, without the additions of later versions.",
    wrong="""
        -- hooks/pre_use.lua
        function PLUGIN:PreUse(ctx)
            return { version = ctx.version:match("[%w-.]+") }
        end
    """,
    right="""
        -- hooks/pre_use.lua
        function PLUGIN:PreUse(ctx)
            return { version = ctx.version:match("[%w%-.]+") }
        end
    """,
    hosts=("vfox",),
    replaces=(*FAILURES, "mise-missing", "undefined-function"),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The code uses something that vfox's Lua lacks, or reads in another way.

    That is a function of Lua 5.2 or later, an escape such as `\\\\x1b`, a frontier or a hyphen after a class in a
    pattern, a format of `read` without its star, and `RUNTIME` while a file loads.
    """
    program = evidence.program
    for use in program.unguarded_uses_of(*_MISSING):
        yield Problem(f"`{use.full_name}` does not exist on vfox", use, fix=f"Use {_MISSING[use.full_name]}.")
    yield from _read_too_early(program)
    for string in program.find("string"):
        text = string.text
        if "\\" in text and text[0] != "[" and (escape := _UNKNOWN_ESCAPE.search(text)):
            fix = "Write each byte in decimal, as in \\27."
            yield Problem(f"the escape `{escape[1]}` stands for its letters", string, fix=fix)
    for call in program.find("call", "method"):
        yield from _call(call)


def _read_too_early(program: Program) -> Iterator[Problem]:
    entry_files = program.host.layout(program.sources.directory).entry_files
    for use in program.unguarded_uses_of(*_SET_AFTER_LOADING):
        if use.file.name in entry_files and not use.function_around:
            yield Problem(f"`{use.text}` is still nil while this file loads", use, fix="Read it inside a hook.")


def _call(call: Code) -> Iterator[Problem]:
    name = call.file.tree.called_name(call.node)
    # Those of a method start with its owner, as those of `string.find` do with the text.
    arguments = call.each(call.node.children if call.kind == "method" else call.node.arguments)
    second = (arguments[1].string or "") if len(arguments) > 1 else ""
    if call.kind == "method" and name == "getInstalledVersions":
        yield Problem("`ctx:getInstalledVersions()` raises", call, fix="Call it with a dot in place of the colon.")
    elif call.kind == "method" and name == "read" and second in _UNKNOWN_READ_FORMATS:
        yield Problem(f"`read` raises for the format `{second}`", call, fix="Use *a, *l or *n.")
    elif name == "open" and second in _UNKNOWN_OPEN_MODES and call.called_name == "io.open":
        yield Problem(f"`io.open` raises for the mode `{second}`", call, fix="Write r, w or a, then b, then +.")
    elif name in ("find", "match", "gmatch", "gsub") and (
        call.kind == "method" or call.called_name == f"string.{name}"
    ):
        is_plain_search = name == "find" and len(arguments) == 4
        yield from () if is_plain_search else _pattern(call, second)


def _pattern(call: Code, pattern: str) -> Iterator[Problem]:
    if re.search(r"(?<!%)%f\[", pattern):
        fix = "Match the neighbouring character itself, or add one to each end of the text first."
        yield Problem("`%f` is no frontier, and matches the letter f", call, fix=fix)
    elif empty := _EMPTY_RANGE.search(pattern):
        yield Problem(f"`{empty[1]}` in a set is a range that matches nothing", call, fix="Write the hyphen as %-.")
