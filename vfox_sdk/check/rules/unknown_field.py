"""The rule `unknown-field`."""

from collections.abc import Iterator

from ...hosts import HOST_NAMES, find_host
from ..code.contexts import FieldRead, context_reads, fields_at
from ..code.expressions import Code
from ..evidence import Evidence, Problem
from ..rule import rule


@rule(
    "unknown-field",
    "error",
    why="The field is nil, so the hook crashes, or goes on with a wrong value.",
    fix="Read a field that the host gives to this hook.",
    wrong="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH", value = ctx.path .. "/bin" }, { key = "DEMO_HOME", value = ctx.rootPath } }
        end
    """,
    right="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH", value = ctx.path .. "/bin" }, { key = "DEMO_HOME", value = ctx.path } }
        end
    """,
    reads=("lifecycle",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A hook reads a field of its context that the host never gives.

    The context is followed through locals and functions. Falling back to another field, as in
    `ctx.version or ctx.main.version`, is fine. After an install, vfox shows an addition only if it has the main
    version, and then as `add-NAME`.
    """
    reads = list(context_reads(evidence.program))
    for read in reads:
        given = fields_at(evidence.host, read.hook, read.path[:-1])
        key, name = read.path[-1], ".".join(("ctx", *read.path))
        if given is not None and key not in (*given, "*") and not _is_harmless(evidence, read, reads):
            fix = f"Use what it does give there: {', '.join(given) or 'nothing'}."
            yield Problem(f"{evidence.host.name} gives {read.hook} no `{name}`", read.code, fix=fix)
        elif read.path[:-1] == ("sdkInfo",) and _is_hidden_addition(evidence, read):
            fix = "Move the addition into the main folder in PostInstall, or find it beside that folder by its path."
            yield Problem(f"{evidence.host.name} does not show the addition `{key}` to {read.hook}", read.code, fix=fix)


def _is_harmless(evidence: Evidence, read: FieldRead, reads: list[FieldRead]) -> bool:
    code = read.code
    if _has_fallback(code):
        return True
    has_constant_default = code.parent.operator == "or" and _is_constant(code.other_operand)
    hosts = map(find_host, HOST_NAMES)
    is_of_another_host = any(read.path[-1] in (fields_at(host, read.hook, read.path[:-1]) or ()) for host in hosts)
    if is_of_another_host and not has_constant_default:
        return code.is_guarded or _is_tested_later(code)
    # A function that several hooks share may test for the fields of each.
    return code.is_guarded and any(other.code == code and other.hook != read.hook for other in reads)


def _has_fallback(code: Code) -> bool:
    """Whether it is one of several in a chain of `or` that are read from somewhere."""
    while code.parent.kind == "paren" or code.parent.operator == "and" or code.parent.kind in ("field", "index"):
        code = code.parent
    return code.parent.operator == "or" and not _is_constant(code.other_operand)


def _is_constant(code: Code) -> bool:
    return code.origin.kind in ("string", "number") or code.full_name.startswith("PLUGIN.")


def _is_tested_later(code: Code) -> bool:
    """Whether it goes into a local whose first use is a test."""
    declared = code.parent.parent.node.targets if code.parent.parent.kind == "local" else ()
    variable = next(
        (each.variable for each in code.each(declared) if each.variable and each.variable.value is code.node), None
    )
    return variable is not None and all(read.is_only_looked_at for read in code.each(variable.reads[:1]))


def _is_hidden_addition(evidence: Evidence, read: FieldRead) -> bool:
    key = read.path[-1]
    calls = [call for call in evidence.calls("lifecycle") if call.hook == read.hook and call.package]
    is_added = any(
        each.name == key.removeprefix("add-") for call in calls if call.package for each in call.package.addition
    )
    is_shown = any(key in call.context.get("sdkInfo", {}) for call in calls)
    return is_added and not is_shown and not _has_fallback(read.code)
