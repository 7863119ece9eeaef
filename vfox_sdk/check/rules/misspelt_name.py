"""The rule `misspelt-name`."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from ...hosts import HOST_NAMES, find_host
from ...model.results import Metadata
from ...model.shapes import Shape, shape_of
from ...observe import Call
from ..code.expressions import File
from ..code.program import functions_in
from ..evidence import Evidence, Problem
from ..rule import rule

# Hooks of releases and of kinds of plugin that we don't reproduce.
_OTHER_HOOKS = ("Paths", "PostUse", "PreUse", "PackageInstall", "PackageInstalled", "PackageUpgrade")
# Words that authors guess, and that no spelling distance would find.
_GUESSES = {
    **dict.fromkeys(("checksum", "hash", "sha", "digest"), "sha256"),
    **dict.fromkeys(("download_url", "downloadUrl"), "url"),
}


@rule(
    "misspelt-name",
    "error",
    why="The host silently ignores a hook, a hook file or a key that it does not know.",
    fix="Use the host's own name for it.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local url = "https://example.com/demo-" .. ctx.version .. ".zip"
            return { version = ctx.version, url = url, checksum = require("releases").sha256(url) }
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local url = "https://example.com/demo-" .. ctx.version .. ".zip"
            return { version = ctx.version, url = url, sha256 = require("releases").sha256(url) }
        end
    """,
    reads=("lifecycle",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A hook, a hook's file, or a key of a result or of the metadata is close to a name that the host knows.

    Other keys are fine: Available may carry keys of its own, for the plugin's PreInstall to read.
    """
    yield from _hooks(evidence)
    yield from _hook_files(evidence)
    seen = set()
    for call in evidence.record.calls_in("loading", "listing", "install", "lifecycle"):
        for path in (path for path, kind in call.result_keys.items() if kind != "function"):
            if (call.hook, path) not in seen:
                seen.add((call.hook, path))
                yield from _key(evidence, call, path)


def _closest(name: str, known: Iterable[str]) -> str | None:
    plain = {re.sub("[_-]", "", each).lower(): each for each in known}
    found = get_close_matches(re.sub("[_-]", "", name).lower(), plain, n=1, cutoff=0.82)
    return plain[found[0]] if found else None


def _hooks(evidence: Evidence) -> Iterator[Problem]:
    program = evidence.program
    known = {*_OTHER_HOOKS, *(name for host in HOST_NAMES for name in find_host(host).hooks)}
    lacking = evidence.host.hooks.keys() - {function.name for function in program.plugin_functions}
    for function in (each for each in program.plugin_functions if each.name not in known):
        # A function that the plugin calls itself is a helper.
        is_helper = sum(file.tree.tokens.texts.count(function.name) for file in program.files) > 1
        if not is_helper and (meant := _closest(function.name, lacking)):
            message = f"{evidence.host.name} never calls `{function.name}`; the hook is {meant}"
            yield Problem(message, function.definition, fix=f"Rename it to {meant}.")


def _hook_files(evidence: Evidence) -> Iterator[Problem]:
    if evidence.first_file.file != "metadata.lua":
        return
    loaded = {file.name for file in evidence.program.files}
    defined = {function.name for function in evidence.program.plugin_functions}
    for source in evidence.observations.sources.in_folder("hooks"):
        for function in functions_in(File(source)) if source.name not in loaded else ():
            hook = evidence.host.hooks.get(function.name)
            if hook and function.owner == "PLUGIN" and hook.name not in defined:
                message = f"{evidence.host.name} never loads this file; it reads {hook.name} from hooks/{hook.file}.lua"
                yield Problem(message, function.definition, fix=f"Rename the file to hooks/{hook.file}.lua.")


def _key(evidence: Evidence, call: Call, path: str) -> Iterator[Problem]:
    prefix, _, key = path.rpartition(".")
    record = _shape_at(call, prefix)
    if not record or any(key in (field.key, field.go_name) for field in record.fields):
        return
    siblings = {each.rpartition(".")[2] for each in call.result_keys if each.rpartition(".")[0] == prefix}
    lacking = [field.key for field in record.fields if field.key not in siblings]
    meant = _closest(key, lacking)
    if not meant and call.hook == "PreInstall" and _GUESSES.get(key) in lacking:
        meant = _GUESSES[key] if _GUESSES[key] == "url" or not (call.result and call.result.checksum) else None
    if not meant:
        return
    uses = [code for code in evidence.program.find("named", "field", mentioning=(key,)) if code.key == key]
    if call.hook == "Available" and any(use.kind == "field" and not use.is_written for use in uses):
        return
    own = next((use for use in uses if evidence.program.hook_around(use) == (call.hook or None)), None)
    message = f"{evidence.host.name} drops the key `{key}`; it reads {meant}"
    yield Problem(message, own or call, fix=f"Rename the key to {meant}.")


def _shape_at(call: Call, path: str) -> Shape | None:
    """The record at a path such as "addition[]" in the call's result."""
    if call.hook:
        hook = call.host.hooks[call.hook]
        shape = shape_of(hook.result, hook.without) if hook.result else None
    else:
        shape = shape_of(Metadata, call.host.metadata_without)
    for step in re.findall(r"\[\]|\w+", path):
        if shape and step == "[]":
            shape = shape.items
        elif shape:
            shape = next((field.shape for field in shape.fields if field.key == step), None)
    return shape if shape and shape.kind == "record" else None
