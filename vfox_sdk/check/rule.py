"""What a rule is. Each file of `rules/` defines one."""

from collections.abc import Callable, Iterator
from inspect import cleandoc
from typing import Any, NamedTuple, get_args

from ..model.hooks import PluginKind
from ..observe import Stage
from .evidence import Evidence, Problem
from .finding import Severity

Finder = Callable[[Evidence], Iterator[Problem]]

INSTALLING_KINDS: tuple[PluginKind, ...] = ("tool", "backend")
# The rules that report a failed call, whatever its cause. A rule that names the cause replaces them.
FAILURES = (
    "always-refuses",
    "crash-on-fault",
    "hook-error",
    "load-error",
    "mise-differs",
    "not-installable",
    "unknown-version",
)


class Rule(NamedTuple):
    """A kind of fault: how to find it, why it matters, and how to fix it."""

    id: str
    # A milder case of an error may be reported as a warning.
    severity: Severity
    # What it finds, in a line, and then in full.
    summary: str
    explanation: str
    why: str
    fix: str
    # Lua in which a line such as `-- hooks/available.lua` starts each file. The tests lay both over a sound plugin.
    wrong: str
    right: str
    # A pure function, which is called for each host.
    find: Finder
    # The stages of `observe` without which it is skipped, and others whose calls it looks at too.
    needs: tuple[Stage, ...] = ()
    reads: tuple[Stage, ...] = ()
    needs_upstream: bool = False
    # If it is about particular hosts, it runs only when they all do, and is called for the first.
    hosts: tuple[str, ...] = ()
    kinds: tuple[PluginKind, ...] = get_args(PluginKind)
    # The rules whose findings it explains, on its line or where its value goes, so that those are left out.
    replaces: tuple[str, ...] = ()

    @property
    def needs_probes(self) -> bool:
        """Whether it runs only with `--probe`."""
        return "probes" in self.needs


def rule(rule_id: str, severity: Severity, *, wrong: str, right: str, **details: Any) -> Callable[[Finder], Rule]:
    """Make a rule of a function, whose docstring is the rule's summary and explanation."""

    def define(find: Finder) -> Rule:
        summary, _, explanation = cleandoc(find.__doc__ or "").partition("\n\n")
        examples = {"wrong": cleandoc(wrong) + "\n", "right": cleandoc(right) + "\n"}
        return Rule(rule_id, severity, summary, explanation, find=find, **{**details, **examples})

    return define
