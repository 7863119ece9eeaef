"""The rule `mise-ignored`."""

from collections.abc import Iterator

from ...hosts.mise.release import RELEASE
from ..code.contexts import context_reads
from ..evidence import Evidence, Problem
from ..rule import rule

_OTHER_MEANINGS = {
    ("PostInstall", "rootPath"): (
        "`rootPath` is the SDK's own folder on mise, and its parent on vfox",
        "Take the folder from `ctx.sdkInfo[PLUGIN.name].path`, which is the same on both.",
    ),
    ("ParseLegacyFile", "strategy"): (f"`strategy` is missing on {RELEASE}", "Treat nil as `specified`."),
    ("ParseLegacyFile", "getInstalledVersions"): (
        "`getInstalledVersions` gives the available versions on mise",
        "Return the version as the file has it, and leave the choice among installed ones to the host.",
    ),
}
# The PreUse of vfox's own template has none of these. It only hands the version back, so nothing is lost on mise.
_SIGNS_OF_WORK = ("call", "method", "if", "binary", "string")


@rule(
    "mise-ignored",
    "warning",
    why="mise skips this, or gives it another meaning, and says nothing.",
    fix="Do this work in PostInstall or EnvKeys, unless only the users of vfox need it.",
    wrong="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            os.remove(ctx.rootPath .. "/README")
        end
    """,
    right="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            os.remove(ctx.sdkInfo[PLUGIN.name].path .. "/README")
        end
    """,
    hosts=("mise",),
    replaces=("unknown-field",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The plugin has a hook that mise never calls, or reads a field that means something else there.

    The hook is PreUse. The fields are judged only when the check runs on vfox too.
    """
    for function in evidence.program.plugin_functions:
        if function.name == "PreUse" and any(part.kind in _SIGNS_OF_WORK for part in function.code.parts):
            yield Problem(f"{RELEASE} never calls PreUse", function.definition)
    for read in context_reads(evidence.program) if evidence.record_of("vfox") else ():
        if (read.hook, *read.path) in _OTHER_MEANINGS:
            message, fix = _OTHER_MEANINGS[read.hook, read.path[0]]
            yield Problem(message, read.code, fix=fix)
