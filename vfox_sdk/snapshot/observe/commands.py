"""What a command seems to do, since none is run, and whether the plugin looks at its output."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ...lua.syntax.tree import Node
from ...system.commands import CommandResult
from .sources import SourceFile, Sources
from .trial import CommandMode, Place

_ECHO = re.compile(r"""(?:&&|\bthen)\s*echo\s+["']?([\w.-]+)""")
_FIRST_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
# What a helper that only returns an output calls. None of them can fail on an empty output.
_PLUMBING = re.compile(r"(assert\()?io\.popen\(|(pcall\()?cmd\.exec\b|\w+\.trim_space\(|(read|close|gsub)$")
_QUOTES = re.compile(r"(?i)quote|escape|format$|join")
_WILDCARD_NAME = re.compile(r"[\w.-]*\*[\w.*-]*")
_PRINTS_A_PATH = re.compile(r"\s*(find|pwd|mktemp|realpath|readlink|which|where|command -v|ls -d)\b")
# It may have an ending that hides a failure, such as `|| true`.
_TIDIES = re.compile(r"\s*(mkdir|rm|rmdir|chmod)\s[^;|&\n]*(2>&1\s*)?(\|\|\s*(true|:|exit( /b)? 0)\s*)?")


def only_tidies(line: str) -> bool:
    """Whether a line is one command that prints nothing, and makes no file that could be read afterwards."""
    return bool(_TIDIES.fullmatch(line))


def made_up_result(line: str, mode: CommandMode, folder: str, name: str) -> CommandResult:
    """The result of any command but a known one. What it prints is like `name`, or like a path in `folder`."""
    if mode == "failing":
        return CommandResult(1)
    if mode == "silent":
        return CommandResult()
    if echoed := _ECHO.search(line):
        return CommandResult(0, echoed[1] + "\n")
    if wildcard := _WILDCARD_NAME.search(line):
        name = wildcard[0].replace("*", name)
    return CommandResult(0, f"{folder}/{name}\n" if _PRINTS_A_PATH.match(line) else f"{name}\n")


def program_of(line: str) -> str:
    """The name of the program that a line starts, without its quotes, its folder and `.exe`."""
    first_word = _FIRST_WORD.match(line.strip())
    return re.split(r"[/\\]", first_word[0].strip("\"'"))[-1].removesuffix(".exe") if first_word else ""


def drops_output(sources: Sources, stack: Sequence[Place]) -> bool:
    """Whether the source shows that nothing reads the output of the `popen` or `exec` that this stack leads to."""
    frames = [(file, place.line) for place in stack[:2] if isinstance(file := sources.read(place.file), SourceFile)]
    if not frames:
        return False
    return _drops_output_at(*frames[0]) or (
        len(frames) == 2 and _only_returns(*frames[0]) and _drops_result(*frames[1])
    )


@lru_cache(maxsize=256)
def _only_returns(file: SourceFile, line: int) -> bool:
    """Whether the function around a line is a plain helper, which returns a command's output and does not judge it."""
    tree = file.tree
    functions = [each for each in file.nodes("function") if tree.line(each) <= line <= tree.tokens.lines[each.last]]
    if not functions:
        return False
    function = max(functions, key=lambda each: each.first)
    inner = [node for node in file.nodes("call", "method", "assign") if function.first < node.first < function.last]
    texts = (tree.member_name(node) if node.kind == "method" else tree.text(node) for node in inner)
    return all(map(_PLUMBING.match, texts)) and '"*l"' not in tree.tokens.texts[function.first : function.last]


@lru_cache(maxsize=256)
def _drops_result(file: SourceFile, line: int) -> bool:
    """Whether a line has one call that stands as a statement, and any other on it only quotes an argument."""
    calls = (each for each in file.nodes("call", "method") if file.tree.line(each) == line)
    others = [each for each in calls if not _QUOTES.search(file.tree.text(each).partition("(")[0])]
    return len(others) == 1 and file.parents[others[0]].kind == "statement"


@lru_cache(maxsize=256)
def _drops_output_at(file: SourceFile, line: int) -> bool:
    tree = file.tree
    functions = [
        node
        for node in file.nodes("field")
        if tree.member_name(node) in ("popen", "exec") and tree.line(node) <= line <= _last_line(file, node)
    ]
    return bool(functions) and all(_is_dropped(file, function) for function in functions)


def _last_line(file: SourceFile, function: Node) -> int:
    return file.tree.tokens.lines[file.parents[function].last]


def _is_dropped(file: SourceFile, function: Node) -> bool:
    call = file.parents[function]
    if call.kind != "call":
        return False
    # `pcall(cmd.exec, line)` gives the output as its second result.
    position = 0 if call.callee is function else 1
    holder = file.parents[call]
    if holder.kind == "call" and file.tree.called_name(holder) == "assert":
        holder = file.parents[holder]
    statement = file.parents.get(holder)
    if holder.kind == "list" and statement and statement.kind == "local" and len(statement.values) == 1:
        return all(_is_only_closed(file, name) for name in statement.targets[position : position + 1])
    return holder.kind == "statement" or _ignores_output(file, holder)


def _ignores_output(file: SourceFile, node: Node) -> bool:
    """Whether it is a method of a pipe that gives no output, or a `read` that only drains it."""
    if node.kind != "method":
        return False
    if file.tree.member_name(node) in ("close", "write", "flush") or file.parents[node].kind == "statement":
        return True
    statement = file.parents[file.parents[node]]
    return statement.kind == "local" and [file.tree.text(each) for each in statement.targets] == ["_"]


def _is_only_closed(file: SourceFile, declared: Node) -> bool:
    """Whether a local is only tested, written to or closed, in the rest of its block."""
    block = next(each for each in file.ancestors(declared) if each.kind == "block")
    name = file.tree.text(declared)
    uses = (use for use in file.nodes("name") if declared.first < use.first <= block.last)
    holders = (file.parents[use] for use in uses if file.tree.text(use) == name)
    return all(
        each.kind == "if" or file.tree.text(each) == f"not{name}" or _ignores_output(file, each) for each in holders
    )
