"""Code that meets gopher-lua's bug: when `pcall` catches an error, each open upvalue becomes a copy of its own."""

from collections.abc import Iterator
from typing import NamedTuple

from ...hosts.vfox.hooks import HOOKS
from ...lua.syntax.tree import Node
from ..report import Finding
from ..sources import SourceFile
from ..subject import Subject


class _Use(NamedTuple):
    node: Node
    is_write: bool
    # The outermost function between the use and the variable's own, if there is one.
    closure: Node | None


def find(subject: Subject) -> Iterator[Finding]:
    for file in (*subject.sources, *subject.test_sources):
        if "pcall" in file.tree.tokens.texts:
            yield from _find_in(file)


def _function_of(file: SourceFile, node: Node) -> Node | None:
    return next((each for each in file.ancestors(node) if each.kind == "function"), None)


def _catching_calls(file: SourceFile) -> list[Node]:
    """Calls of `pcall`, and of the file's functions that call it. An error that comes through a hook does no harm."""
    tree, calls = file.tree, list(file.nodes("call"))

    def is_harmless(call: Node) -> bool:
        return bool(HOOKS.keys() & set(tree.tokens.texts[call.first : call.last])) and file.name.startswith("tests/")

    direct = [call for call in calls if tree.text(call.children[0]) == "pcall" and not is_harmless(call)]
    owners = {_function_of(file, call) for call in direct}
    helpers = {
        tree.text(node.children[0])
        for node in file.nodes("localfunction", "namedfunction")
        if node.children[1] in owners
    }
    return direct + [call for call in calls if tree.text(call.children[0]) in helpers and not is_harmless(call)]


def _variables(file: SourceFile) -> dict[Node, list[_Use]]:
    """The uses of each local, by its declaration."""
    scopes: dict[str, list[tuple[int, int, Node]]] = {}
    for declared in file.nodes("declared"):
        owner = file.parents[declared]
        owner = file.parents[owner] if owner.kind == "list" else owner
        if owner.kind in ("local", "localfunction"):
            start, end = declared.last if owner.kind == "localfunction" else owner.last, file.parents[owner].last
        else:
            start, end = owner.children[-1].first - 1, owner.last
        scopes.setdefault(file.tree.text(declared), []).append((start, end, declared))
    uses: dict[Node, list[_Use]] = {}
    for name in file.nodes("name"):
        visible = [scope for scope in scopes.get(file.tree.text(name), ()) if scope[0] < name.first <= scope[1]]
        if visible:
            declared = max(visible, key=lambda scope: scope[0])[2]
            closures = [
                each for each in file.ancestors(name) if each.kind == "function" and each.first > declared.first
            ]
            uses.setdefault(declared, []).append(_Use(name, file.is_written(name), closures[-1] if closures else None))
    return uses


def _find_in(file: SourceFile) -> Iterator[Finding]:
    calls = _catching_calls(file)
    for declared, uses in _variables(file).items() if calls else ():
        owner = _function_of(file, declared)
        for call in (call for call in calls if call.first > declared.first and _function_of(file, call) is owner):
            # A closure that is made for the call itself is done with by the time that the error is caught.
            stale = [
                use
                for use in uses
                if use.closure and use.closure.last < call.first and file.parents[use.closure] not in calls
            ]
            live = [use for use in uses if use.node.first > call.last]
            reads_stale = any(not use.is_write for use in stale) and any(use.is_write for use in live)
            writes_stale = any(use.is_write for use in stale) and any(not use.is_write for use in live)
            if reads_stale or (writes_stale and _may_run_again(file, call)):
                name, line = file.tree.text(declared), file.tree.line(stale[0].node)
                message = f"if this catches an error, `{name}` is no longer shared with the closure on line {line}"
                yield file.finding("pcall-upvalue", call, message)
                break


def _may_run_again(file: SourceFile, call: Node) -> bool:
    """Whether anything is called after the catch that could be a closure."""
    later = (each for each in file.nodes("call", "method") if each.first > call.last)
    plain = ("assert", "print", "error", "tostring", "type", "find", "match", "format")
    return any(file.tree.called_name(each) not in plain for each in later)
