"""The rule `missing-path`."""

from collections.abc import Iterator

from ...observe.trial import USING_HOOKS
from ..commands import ignores_result, shown_command, telling_place
from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule

_MOST_SHOWN = 5


@rule(
    "missing-path",
    "error",
    why="The package is not laid out as the hook takes it to be, so the install fails or gives no program.",
    fix="Use the path that the package has once it is unpacked. A host strips an archive's one top folder.",
    wrong="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH", value = ctx.path .. "/demo/bin" } }
        end
    """,
    right="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            return { { key = "PATH", value = ctx.path .. "/bin" } }
        end
    """,
    needs=("real", "probes"),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A command needs a path that the real package lacks, or its programs are in no folder of the `PATH`.

    The paths are those that `cd`, `mv`, `cp`, `chmod`, `sh`, `make -C` and `cmake -S` need, and a program's own. Such a
    command is made to fail, so the hook may do without it. Nothing is judged after a command that may have left any
    file, such as a build, and neither is a download that is text: `plugin smoke` judges those.
    """
    for life in (life for life in evidence.record.lives if life.trial.is_real):
        failed = [(call, run) for call in life.calls for run in call.commands if run.absent_path]
        for call, run in failed:
            message = f"the package has no `{run.absent_path}` ({shown_command(evidence, call, run)})"
            if call.error and run is call.commands[-1]:
                yield Problem(message, call, telling_place(evidence, run), explains=lambda other: other.is_real)
            elif ignores_result(evidence, run.place) and "/dev/null" not in run.command.line:
                yield Problem(message, call, telling_place(evidence, run), "warning")
        using = next((call for call in life.calls if call.hook in USING_HOOKS), None)
        if using and life.programs_elsewhere and not failed:
            entries = ", ".join(each.value for each in using.sets if each.key == "PATH")
            found = ", ".join(f"`{folder}`" for folder in life.programs_elsewhere[:_MOST_SHOWN])
            yield Problem(f"no program is in its `PATH` ({entries}); the package has its programs in {found}", using)
