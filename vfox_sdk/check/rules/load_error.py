"""The rule `load-error`."""

import re
from collections.abc import Iterator

from ...model.errors import DeadlineError, LimitError, LuaError, ResultError
from ...observe import Call, Place
from ..evidence import Evidence, Problem
from ..rule import rule

_REFUSED_KEYS = {"plugin name": "name", "requires vfox": "minRuntimeVersion"}
_KEY_ADVICE = {
    "name": "Give `PLUGIN.name` a letter, and then letters, digits, `-` or `_`.",
    "minRuntimeVersion": "Set `PLUGIN.minRuntimeVersion` to a version of vfox that has been released.",
}


@rule(
    "load-error",
    "error",
    why="The host refuses the plugin, so none of its hooks can run.",
    fix="Correct the line, so that the file runs to its end. Work that can fail belongs in a hook.",
    wrong="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH" value = ctx.path } }
        end
    """,
    right="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH", value = ctx.path } }
        end
    """,
    reads=("loading",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The plugin does not load.

    A file has a syntax error or fails while it runs, the metadata is wrong, or a hook that the host needs is missing.
    """
    loading = evidence.record.loading
    if loading.error and not loading.failed_exchanges and loading.error_kind != "exit":
        yield Problem(loading.problem, loading, _place(evidence, loading), fix=_advice(evidence, loading))
    elif evidence.record.metadata:
        yield from _missing_hooks(evidence)
        yield from _broken_modules(evidence)


def _place(evidence: Evidence, loading: Call) -> Place | None:
    """The error's own line, else the file of the hook or the line of the key that it names."""
    if loading.error_place:
        return loading.error_place
    for hook in evidence.host.hooks.values():
        if f"[{hook.name}]" in loading.problem and evidence.has_file(name := f"hooks/{hook.file}.lua"):
            return Place(name, 1)
    key = _metadata_key(loading)
    uses = evidence.program.find("named", "field")
    return next((use.place for use in uses if use.key == key and use.file.name == evidence.first_file.file), None)


def _metadata_key(loading: Call) -> str | None:
    """The key of `PLUGIN` that the host refuses."""
    if isinstance(loading.error, ResultError):
        return re.split(r"\W", loading.error.path)[0]
    return next((key for words, key in _REFUSED_KEYS.items() if words in loading.problem), None)


def _advice(evidence: Evidence, loading: Call) -> str | None:
    if hint := re.search(r"\n  hint: only (.*(?:\n  +\S.*)*)", str(loading.error)):
        return "Only " + " ".join(hint[1].split())
    if loading.error_kind == "missing":
        patterns = " or ".join(evidence.host.layout(evidence.directory).module_patterns)
        return f"Correct the module's name, or add its file. `require` looks for {patterns}."
    if isinstance(loading.error, DeadlineError | LimitError):
        return "Look for a loop that never ends outside the hooks, in this file or in a module that it requires."
    if isinstance(loading.error, LuaError):
        return None
    if key := _metadata_key(loading):
        return _KEY_ADVICE.get(key, f"Give `PLUGIN.{key}` the type that the message names.")
    hooks = (hook for hook in evidence.host.hooks.values() if hook.required and hook.kind == "tool")
    files = ", ".join(f"{hook.name} in hooks/{hook.file}.lua" for hook in hooks)
    return f"Define the table `PLUGIN` in metadata.lua, and {files}."


def _missing_hooks(evidence: Evidence) -> Iterator[Problem]:
    """A host may load a plugin that lacks a required hook, and fail only when it calls it."""
    for hook in evidence.host.hooks.values():
        if hook.required and hook.kind == evidence.record.kind and hook.name not in evidence.record.definitions:
            fix = f"Define `function PLUGIN:{hook.name}(ctx)` in hooks/{hook.file}.lua."
            yield Problem(f"the plugin has no {hook.name}, which {evidence.host.name} needs", None, fix=fix)


def _broken_modules(evidence: Evidence) -> Iterator[Problem]:
    """A module that only a hook requires is not read until then."""
    sources = evidence.observations.sources
    for name in sources.reachable_names(evidence.host):
        if isinstance(error := sources.read(name), LuaError):
            yield Problem(str(error).partition(": ")[2], None, Place(name, error.line or 1))
