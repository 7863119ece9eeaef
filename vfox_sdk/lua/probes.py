"""Counters in an author's code, which tell what has run.

A line counts if a statement or an `elseif` starts on it. Each condition of an `if` has two branches.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..model.text import to_bytes
from .edits import TokenEdits
from .syntax.tree import Node


class Branch(NamedTuple):
    """One outcome of one condition, and how often it came about."""

    line: int
    # Tells apart the conditions of a file.
    condition: int
    when_true: bool
    hits: int


class _Condition(NamedTuple):
    line: int
    own_probe: int
    # The probes of all the later blocks of its `if`: one of them runs when the condition is false.
    later_probes: range


def counter_key(name: str) -> str:
    """The key of a file's counts in `Vm.counters`."""
    return to_bytes(name).hex()


class Probes:
    """Adds a counter before each statement and at the start of each branch, and reads the counts."""

    def __init__(self, edits: TokenEdits, name: str) -> None:
        self._edits, self._lines = edits, edits.tree.tokens.lines
        self._line_probes: list[tuple[int, int]] = []
        self._conditions: list[_Condition] = []
        self._size = 0
        for node in edits.tree.nodes:
            if node.kind == "block":
                self._probe_block(node)
            elif node.kind == "if":
                self._probe_branches(node)
        edits.before(0, f'local $hits=$counters("{counter_key(name)}",{self._size});')

    def _new_probe(self) -> str:
        self._size += 1
        return f"$hits[{self._size}]=$hits[{self._size}]+1;"

    def _probe_block(self, block: Node) -> None:
        for statement in block.children:
            if statement.kind != "label":
                self._line_probes.append((self._lines[statement.first], self._size))
                self._edits.before(statement.first, self._new_probe())

    def _probe_branches(self, statement: Node) -> None:
        conditions = statement.children[:-1:2]
        blocks = [child for child in statement.children if child.kind == "block"]
        end = self._size + len(conditions) + 1
        for condition, block in zip(conditions, blocks, strict=False):
            self._conditions.append(
                _Condition(self._lines[condition.first - 1], self._size, range(self._size + 1, end))
            )
            self._edits.after(block.first - 1, " " + self._new_probe())
        if len(blocks) > len(conditions):
            self._edits.after(blocks[-1].first - 1, " " + self._new_probe())
        else:
            self._edits.before(statement.last, "else " + self._new_probe())

    def read(self, hits: Sequence[int]) -> tuple[dict[int, int], tuple[Branch, ...]]:
        """How often each line ran, and each branch, given the count of each probe."""
        hits = hits if len(hits) == self._size else [0] * self._size
        passes = [(line, hits[probe]) for line, probe in self._line_probes]
        branches = []
        for number, (line, own_probe, later_probes) in enumerate(self._conditions):
            when_true, when_false = hits[own_probe], sum(hits[probe] for probe in later_probes)
            passes.append((line, when_true + when_false))
            branches += [Branch(line, number, True, when_true), Branch(line, number, False, when_false)]
        # Sorted, so that a line with several statements keeps the highest count.
        return dict(sorted(passes)), tuple(sorted(branches, key=lambda branch: branch.line))
