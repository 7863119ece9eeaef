"""Measure which statements of the SDK's own Lua the tests run: `python tests/lua_coverage.py [PYTEST_ARGUMENT...]`.

Only VMs of this process count, so tests of the command line add nothing.
"""

import sys
from functools import cache

import pytest
from support import ROOT

from vfox_sdk.lua.engines import Engine
from vfox_sdk.lua.syntax.parser import parse
from vfox_sdk.lua.vm import Vm
from vfox_sdk.system.parallel import workers

LEAST_SHARE = 0.95
# These are slow, and run all their Lua in other processes.
SKIPPED = "test_command or real_host or real_mise or test_docs or test_packaging or test_scaffold or test_pytest_plugin"
# The numbers of the statements that have run are kept in Lua's registry, where authors can't see them.
PRELUDE = "local REACHED = debug.getregistry().REACHED or {}; debug.getregistry().REACHED = REACHED;"
# `setfenv` borrows the first upvalue of this closure, and a probe would take that place.
UNPROBED = ["return", "environment", "end"]

# The place of each statement by its number, and the numbers of those that have run.
statements, reached = [], set()


@cache
def probed_source(part):
    """One of our Lua files, with a probe before each statement."""
    tree = parse((ROOT / "vfox_sdk" / f"{part}.lua").read_bytes(), part)
    texts = list(tree.tokens.texts)
    for block in (node for node in tree.nodes if node.kind == "block"):
        for statement in block.statements:
            if texts[statement.first : statement.first + len(UNPROBED)] != UNPROBED:
                texts[statement.first] = f" REACHED[{len(statements)}]=true;{texts[statement.first]}"
                statements.append(f"{part}:{tree.line(statement)}")
    return (PRELUDE + tree.tokens.render(texts)).encode("latin-1")


@cache
def probed_code(engine, part, must_be_bytecode=False):
    """Stands in for `Engine.part_code`."""
    return engine.precompile(probed_source(part), "=[vfox]")


def collect_and_close(vm, close=Vm.close):
    """Stands in for `Vm.close`."""
    if vm._runtime and not vm.is_abandoned:
        reached.update(vm._runtime.eval("debug.getregistry().REACHED"))
    close(vm)


def main(pytest_arguments):
    for path in sorted((ROOT / "vfox_sdk").rglob("*.lua")):
        probed_source(path.relative_to(ROOT / "vfox_sdk").with_suffix("").as_posix())
    Engine.part_code = probed_code
    Vm.close = collect_and_close
    workers.usable_cores = lambda: 1
    status = pytest.main(["-q", "-k", f"not ({SKIPPED})", *(pytest_arguments or [str(ROOT / "tests")])])
    share = len(reached) / len(statements)
    print("Missed:", *(place for number, place in enumerate(statements) if number not in reached))
    print(f"{len(reached)} of {len(statements)} statements: {share:.1%}")
    return 1 if status or share < LEAST_SHARE else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
