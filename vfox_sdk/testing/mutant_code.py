"""Compile the mutants of one file.

Compiling a file anew for each mutant would make a large table of data cost the square of its size. So there all changes
to constants go into one version of the file, each behind a switch:

    return { "1.0", true }

    local mutant = "5000" - 5000; return { (mutant == 1 and "" or "1.0"), (mutant ~= 2) }

That is compiled once. A mutant is the compiled code with other digits in the first string.
"""

from functools import lru_cache

from ..hosts import Host, find_host
from ..lua.syntax.tree import Tree
from .mutants import Change, find_changes

_SWITCH = "vfox_sdk_mutant"
# The digits that stand for no mutant. Any number of the same length that no plugin holds would do.
_NO_MUTANT = 7_318_640_000_000


@lru_cache(maxsize=64)
def parsed(host_name: str, path: str, source: bytes) -> Tree:
    """The syntax tree of one of the plugin's files."""
    return find_host(host_name).translate(path, source).tree


def compile_mutant(host: Host, path: str, source: bytes, change: Change) -> bytes:
    """The code of a file with one change, compiled for it alone."""
    return host.compile(path, change.apply(parsed(host.name, path, source)))


def compile_switched(host: Host, path: str, source: bytes, change: Change | None) -> bytes:
    """The code of a file with one change to a constant, or with none."""
    code = host.compile(path, _with_switches(host.name, path, source))
    return code.replace(b"%d" % _NO_MUTANT, b"%d" % (_NO_MUTANT + _number(change)), 1) if change else code


def _number(change: Change) -> int:
    return change.first + 1


@lru_cache(maxsize=64)
def _with_switches(host_name: str, path: str, source: bytes) -> bytes:
    tree = parsed(host_name, path, source)
    texts = list(tree.tokens.texts)
    for change in find_changes(tree):
        if change.is_literal:
            texts[change.first] = _switch(change, texts[change.first])
    # Lua works the number out when the file runs, so the digits stay a string in the compiled code.
    texts[0] = f'local {_SWITCH} = "{_NO_MUTANT}" - {_NO_MUTANT // 1000} * 1000; {texts[0]}'
    return tree.tokens.render(texts).encode("latin-1")


def _switch(change: Change, original: str) -> str:
    if original in ("true", "false"):
        return f"({_SWITCH} {'~=' if original == 'true' else '=='} {_number(change)})"
    return f"({_SWITCH} == {_number(change)} and {change.text} or {original})"
