"""The rule `unknown-field`."""

from collections.abc import Iterator

from ...hosts import HOST_NAMES, find_host
from ..code.contexts import FieldRead, context_reads, fields_at
from ..code.fallbacks import can_do_without, constant_default, has_fallback, is_tested_first, is_unused
from ..code.features import RUNTIME_FIELDS
from ..code.flow import fields_of
from ..evidence import Evidence, Problem
from ..rule import FAILURES, rule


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
    replaces=FAILURES,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A hook reads a field of its context, or of `RUNTIME`, that the host never gives.

    The context is followed through locals and functions. Falling back to another field, as in
    `ctx.version or ctx.main.version`, is fine. After an install, vfox shows an addition only if it has the main
    version, and then as `add-NAME`. The main SDK has the plugin's name.
    """
    yield from _fields_of_runtime(evidence)
    reads = list(context_reads(evidence.program))
    for read in reads:
        given = fields_at(evidence.host, read.hook, read.path[:-1])
        key, name = read.path[-1], ".".join(("ctx", *read.path))
        if given is not None and key not in (*given, "*") and not _is_harmless(read, reads):
            fix = f"Use what it does give there: {', '.join(given) or 'nothing'}."
            giver = f"{evidence.host.name} {evidence.host.version}" if _is_of_another_host(read) else "the host"
            yield Problem(f"{giver} gives {read.hook} no `{name}`", read.code, fix=fix)
        elif read.path[:-1] == ("sdkInfo",) and _is_hidden_addition(evidence, read):
            fix = "Move the addition into the main folder in PostInstall, or find it beside that folder by its path."
            yield Problem(f"{evidence.host.name} does not show the addition `{key}` to {read.hook}", read.code, fix=fix)
        elif read.path[:-1] == ("sdkInfo",) and (names := _other_sdk_names(evidence, read)):
            fix = "The main SDK has the plugin's name, so read `ctx.sdkInfo[PLUGIN.name]`."
            yield Problem(f"`ctx.sdkInfo` has no `{key}`, only {', '.join(names)}", read.code, fix=fix)


def _fields_of_runtime(evidence: Evidence) -> Iterator[Problem]:
    for field in fields_of(list(evidence.program.uses_of("RUNTIME"))):
        is_unknown = field.key and field.key not in RUNTIME_FIELDS and not evidence.program.writes_of(field.key)
        if is_unknown and not has_fallback(field) and not field.is_caught:
            fix = "Use `RUNTIME.osType`, `archType`, `version` or `pluginDirPath`."
            yield Problem(f"there is no `RUNTIME.{field.key}`", field, fix=fix)


def _is_harmless(read: FieldRead, reads: list[FieldRead]) -> bool:
    code = read.code
    if has_fallback(code) or is_unused(code):
        return True
    # `ctx.options or {}` is how to read what only mise gives, while `ctx.version or "unknown"` is always wrong here.
    default = constant_default(code)
    if _is_of_another_host(read) and (not default or default.kind == "table"):
        return is_tested_first(code)
    # A function that several hooks share may test for the fields of each.
    return code.is_guarded and any(other.code == code and other.hook != read.hook for other in reads)


def _is_of_another_host(read: FieldRead) -> bool:
    hosts = map(find_host, HOST_NAMES)
    return any(read.path[-1] in (fields_at(host, read.hook, read.path[:-1]) or ()) for host in hosts)


def _sdk_names(evidence: Evidence, hook: str) -> tuple[set[str], set[str]]:
    """The additions that PreInstall gave, and the SDKs that the hook was shown."""
    calls = [call for call in evidence.calls("lifecycle") if call.hook == hook]
    added = {each.name for call in evidence.packages for each in call.result.addition}
    return added, {name for call in calls for name in call.context.get("sdkInfo", {})}


def _is_hidden_addition(evidence: Evidence, read: FieldRead) -> bool:
    key = read.path[-1]
    added, shown = _sdk_names(evidence, read.hook)
    return key.removeprefix("add-") in added and key not in shown and not can_do_without(read.code)


def _other_sdk_names(evidence: Evidence, read: FieldRead) -> list[str]:
    """The names that the hook is shown, if it asks for another one and the plugin never gives an addition."""
    key, shown = read.path[-1], _sdk_names(evidence, read.hook)[1]
    has_additions = any(file.mentions("addition") for file in evidence.program.files)
    is_optional = is_tested_first(read.code) and not constant_default(read.code)
    return [] if key in ("*", *shown) or has_additions or is_optional else sorted(shown)
