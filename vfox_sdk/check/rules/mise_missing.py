"""The rule `mise-missing`."""

from collections.abc import Iterator

from ...hosts.mise.release import RELEASE
from ..code.contexts import context_reads, fields_at
from ..code.features import LATER_LUA, ONLY_ON_VFOX, RUNTIME_FIELDS, VFOX_MODULES
from ..code.program import Program
from ..evidence import Evidence, Problem
from ..rule import FAILURES, rule

_MISSING = {**LATER_LUA, **ONLY_ON_VFOX}
# On mise these contexts are userdata, where an unknown field raises.
_STRICT_CONTEXTS = ("Available", "PreInstall")
_MISSING_METHODS = {"last": "Walk the selection with `each`, and keep the last.", "html": "Read attributes instead."}


@rule(
    "mise-missing",
    "error",
    why="mise lacks this, so the plugin fails there.",
    fix="Use what both hosts have, or test for it first.",
    wrong="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local names = require("releases").names()
            printTable(names)
            return require("releases").entries(names)
        end
    """,
    right="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local names = require("releases").names()
            print(table.concat(names, " "))
            return require("releases").entries(names)
        end
    """,
    hosts=("mise",),
    replaces=(*FAILURES, "undefined-function", "unknown-field"),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The code uses something that mise does not have.

    That is `main.lua`, `goto`, `debug`, a module or function that only vfox has, a function of Lua 5.2 or later, and an
    unknown field of `RUNTIME` or of the context of Available or PreInstall, which raises even in a test for nil.
    """
    program = evidence.program
    if evidence.first_file.file == "main.lua":
        fix = "Move the `PLUGIN` table to metadata.lua, and each hook to its own file in hooks/."
        yield Problem(f"{RELEASE} needs metadata.lua and hooks/, and does not load main.lua", None, fix=fix)
    for jump in program.find("goto"):
        yield Problem(
            f"the Lua 5.1 of {RELEASE} has no `goto`", jump, fix="Put the rest of the loop's body in an `if`."
        )
    for module, call in program.requires:
        is_own = program.sources.module_file(program.host, module)
        if module in VFOX_MODULES and not is_own and not call.is_guarded:
            fix = f'Use `{VFOX_MODULES[module]}` there. `pcall(require, "{module}")` tells which host this is.'
            yield Problem(f"{RELEASE} has `{VFOX_MODULES[module]}` in place of `{module}`", call, fix=fix)
    for use in program.unguarded_uses_of(*_MISSING):
        yield Problem(f"`{use.full_name}` does not exist on {RELEASE}", use, fix=f"Use {_MISSING[use.full_name]}.")
    if any(module == "html" for module, _ in program.requires):
        for call in program.find("method", mentioning=tuple(_MISSING_METHODS)):
            if call.key in _MISSING_METHODS and not call.node.arguments:
                yield Problem(f"a selection has no `{call.key}` on {RELEASE}", call, fix=_MISSING_METHODS[call.key])
    yield from _unknown_fields(program)


def _unknown_fields(program: Program) -> Iterator[Problem]:
    fields = program.find("field", mentioning=("RUNTIME",))
    reads = [(field, list(RUNTIME_FIELDS)) for field in fields if field.full_name == f"RUNTIME.{field.key}"]
    for read in context_reads(program):
        if read.hook in _STRICT_CONTEXTS and len(read.path) == 1:
            reads.append((read.code, fields_at(program.host, read.hook, ()) or []))
    for code, known in reads:
        # After `or`, it is read only if a field that mise does give is nil.
        is_last_resort = code.parent.operator == "or" and code.parent.node.right is code.node
        if code.key and code.key not in known and not code.is_caught and not is_last_resort:
            fix = f"Read only {', '.join(known)}; or read it inside `pcall`."
            yield Problem(f"reading the unknown field `{code.text}` raises on {RELEASE}", code, fix=fix)
