"""The rule `missing-module`."""

from collections.abc import Iterator

from ..code.features import MISE_MODULES, VFOX_MODULES
from ..evidence import Evidence, Problem
from ..rule import FAILURES, rule

_STANDARD = ("_G", "package", "table", "io", "os", "string", "math", "debug", "coroutine", "channel")


@rule(
    "missing-module",
    "error",
    why="`require` raises when it comes to this line.",
    fix="Correct the module's name, or add its file to lib/.",
    wrong="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall()
            print(require("lib.releases").names()[1])
        end
    """,
    right="""
        -- hooks/post_install.lua
        function PLUGIN:PostInstall()
            print(require("releases").names()[1])
        end
    """,
    replaces=FAILURES,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """`require` names a module that the host does not have and can't find.

    A `require` inside `pcall`, or behind a test for the host, is fine. A plugin that changes `package.path` is not
    judged.
    """
    program, host = evidence.program, evidence.host
    if any(program.uses_of("package.path", "package.preload", "package.loaded")):
        return
    of_mise = []
    for module, call in program.requires:
        # `mise-missing` reports the modules of vfox.
        is_known = module in (*_STANDARD, *host.modules, *host.later_modules, *VFOX_MODULES)
        if is_known or program.sources.module_file(host, module) or call.is_guarded:
            continue
        replacement = MISE_MODULES.get(module.removeprefix("vfox."))
        if module[:4] in ("lib.", "lib/") and program.sources.module_file(host, module[4:]):
            yield Problem(f"`{module}` can't be found: write `{module[4:]}`", call, fix="Leave out the folder lib.")
        elif not replacement:
            yield Problem(f"`{module}` can't be found: {host.name} {host.version} has no such module", call)
        elif not any(each.kind == "if" for each in call.ancestors):
            of_mise.append((module, call, replacement))
    if of_mise:
        # The one mistake is most likely the host.
        module, call, replacement = of_mise[0]
        others = ", ".join(dict.fromkeys(f"`{other}`" for other, *_ in of_mise if other != module))
        message = f"`{module}` can't be found: only mise has it" + (f", as it does {others}" if others else "")
        fix = f'Use {replacement}. If the plugin is meant for mise alone, write hosts = ["mise"] in vfox-sdk.toml.'
        yield Problem(message, call, fix=fix, explains=lambda failed: failed.error_kind == "missing")
