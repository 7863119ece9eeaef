"""The rule `undefined-global`."""

from collections.abc import Iterator
from difflib import get_close_matches

from ..code.expressions import Code, File
from ..code.features import LATER_LUA, ONLY_ON_VFOX
from ..code.program import Program
from ..evidence import Evidence, Problem
from ..rule import FAILURES, rule

# Portable code tests for these, and other rules report their use where they are missing.
_OF_OTHER_LUAS = frozenset(
    (*LATER_LUA, *ONLY_ON_VFOX, *"_ENV arg jit warn setfenv getfenv loadstring unpack module newproxy vim".split())
)
_STANDARD_FUNCTIONS = ("print", "load", "error", "tostring", "pairs", "ipairs")
_DEFINE_ANY_GLOBAL = ("setfenv", "module")
_CHANGE_GLOBALS = ("rawset(_G,", "setmetatable(_G,")


@rule(
    "undefined-global",
    "error",
    why="The name is nil here, so the code crashes, or silently takes the wrong branch.",
    fix="Correct its spelling, or declare it where this line can see it: as a parameter, a `local` or a `require`.",
    wrong="""
        -- hooks/env_keys.lua
        local function bin_folder()
            return path .. "/bin"
        end

        function PLUGIN:EnvKeys(ctx)
            local path = ctx.path
            return { { key = "PATH", value = bin_folder() } }
        end
    """,
    right="""
        -- hooks/env_keys.lua
        local function bin_folder(path)
            return path .. "/bin"
        end

        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH", value = bin_folder(ctx.path) } }
        end
    """,
    needs=("loading",),
    replaces=FAILURES,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A global is read that neither the host nor any file of the plugin defines.

    A global that is only tested, as in `if DEBUG then`, is taken to be optional, unless it is named like a local
    or a field. So is one that a test sets.
    """
    program = evidence.program
    if not evidence.record.metadata or _may_define_any_global(program):
        return
    defined = {*evidence.record.loading.global_names, *_assigned_globals(program)}
    local_names = {code.text for code in program.find("declared")}
    local_names |= {code.key for code in program.find("field") if code.key and code.is_written}
    for file in program.files:
        reads = [
            read for read in (Code(file, node) for node in file.variables.global_reads) if read.text not in defined
        ]
        first_faults: dict[str, Code] = {}
        for read in (read for read in reads if read.text not in _OF_OTHER_LUAS):
            if not _is_optional(evidence, read, local_names, defined):
                first_faults.setdefault(read.text, read)
        for name, read in first_faults.items():
            yield Problem(f"`{name}` is not defined", read, fix=_advice(evidence, name, local_names | defined))


def _may_define_any_global(program: Program) -> bool:
    """Whether the plugin makes globals by a computed name, or gives its code another table for them."""
    for index in program.find("index", mentioning=("_G",)):
        if index.is_written and index.key is None and index.at(index.node.owner).text == "_G":
            return True
    calls = program.find("call", mentioning=("_G", *_DEFINE_ANY_GLOBAL))
    return any(
        call.called_name in _DEFINE_ANY_GLOBAL or (call.text.startswith(_CHANGE_GLOBALS) and not _rawset_name(call))
        for call in calls
    )


def _assigned_globals(program: Program) -> Iterator[str]:
    """Where files are loaded by a computed name, any file of the plugin may be the one."""
    for file in map(File, program.sources.in_folder()) if program.loads_by_computed_name else program.files:
        yield from _globals_set_in(file)


def _globals_set_in(file: File) -> Iterator[str]:
    yield from map(file.tree.text, file.variables.global_writes)
    if file.mentions("_G"):
        yield from (field.full_name for field in file.find("field", "index") if field.is_written)
        yield from filter(None, map(_rawset_name, file.find("call")))


def _rawset_name(call: Code) -> str | None:
    return call.arguments[1].string if call.text.startswith("rawset(_G,") else None


def _is_optional(evidence: Evidence, read: Code, local_names: set[str], defined: set[str]) -> bool:
    name = read.text
    is_tested = read.is_only_looked_at or any(name in condition.tokens for condition in read.earlier_conditions)
    if not is_tested:
        return False
    if any(f"type({name})" in each.text for each in (read.parent, *read.earlier_conditions)):
        return True
    # As in `printf or print`, where another Lua may have the first.
    chain = read.parent.parent if read.parent.parent.operator == "or" else read.parent
    if chain.operator == "or" and chain.at(chain.node.right).text in _STANDARD_FUNCTIONS:
        return True
    tests = map(File, evidence.observations.sources.in_folder("tests"))
    if any(name in _globals_set_in(file) for file in tests if file.mentions(name)):
        return True
    if name in local_names or get_close_matches(name, defined, n=1, cutoff=0.88):
        return False
    is_callback = any(call.at(call.node.callee).text == name for call in read.file.find("call"))
    return is_callback or not name[0].islower()


def _advice(evidence: Evidence, name: str, known: set[str]) -> str | None:
    if name in evidence.host.modules or evidence.observations.sources.module_file(evidence.host, name):
        return f'Add `local {name} = require("{name}")` at the top of this file.'
    if name in known:
        return f"Another `{name}` exists, but this line can't see it. Pass it as an argument, or declare it earlier."
    nearest = get_close_matches(name, sorted(known), n=1, cutoff=0.8)
    return f"Correct its spelling if `{nearest[0]}` is meant, or else declare it." if nearest else None
