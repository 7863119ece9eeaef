"""The rule `mise-newer`."""

from collections.abc import Iterator

from ...hosts.mise.release import LATER_MEMBERS, LATER_MODULES, RELEASE, VERSION
from ..evidence import Evidence, Problem
from ..rule import rule


@rule(
    "mise-newer",
    "warning",
    why=f"The plugin does not work the same on {RELEASE} and on a later one.",
    fix="Test for it first, and do without it where it is missing; or say in the README which mise the plugin needs.",
    wrong="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            local is_mise = pcall(require, "cmd")
            if is_mise then
                require("mise.cache").disable()
            end
        end
    """,
    right="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall(ctx)
            local has_cache, cache = pcall(require, "mise.cache")
            if has_cache then
                cache.disable()
            end
        end
    """,
    hosts=("mise",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The code uses something that only a recent mise has, or has a module that a recent mise hides.

    That is the modules `checksum` and `mise.cache`, `file.mkdir`, `file.remove` and `RUNTIME.cacheDirPath`. They all
    work here. A test for one of them, or `pcall`, is fine; a test for the host is not, and reading an unknown field of
    `RUNTIME` raises even in a test for nil.
    """
    program = evidence.program
    for module, call in program.requires:
        if module not in LATER_MODULES:
            continue
        if own := program.sources.module_file(program.host, module):
            message = f"a mise newer than {VERSION} has a module `{module}` of its own, which hides {own}"
            yield Problem(message, call, fix="Give the file another name.")
        elif not call.is_caught:
            yield Problem(f"the module `{module}` needs a mise newer than {VERSION}", call)
    uses = list(program.uses_of(*LATER_MEMBERS))
    supplied = {use.full_name for use in uses if use.is_written}
    for use in uses:
        is_tested = use.is_only_looked_at or any(use.text in each.text for each in use.earlier_conditions)
        if not (use.full_name in supplied or use.is_caught or (is_tested and not use.full_name.startswith("RUNTIME"))):
            yield Problem(f"`{use.full_name}` needs a mise newer than {VERSION}", use)
