"""Measure which statements of the SDK's own Lua the in-process tests run: `python tests/lua_coverage.py`."""

import sys
from functools import cache

import pytest
from support import ROOT

from vfox_sdk.lua import vm
from vfox_sdk.lua.engines import Engine
from vfox_sdk.lua.syntax.parser import parse

statements, reached = [], set()


@cache
def probed_source(part):
    tree = parse((ROOT / "vfox_sdk" / f"{part}.lua").read_bytes(), part)
    texts = list(tree.tokens.texts)
    for statement in (child for node in tree.nodes if node.kind == "block" for child in node.children):
        # setfenv borrows this closure's first upvalue, and a probe would take that place.
        if texts[statement.first : statement.first + 3] == ["return", "environment", "end"]:
            continue
        texts[statement.first] = f" REACHED[{len(statements)}]=true;{texts[statement.first]}"
        statements.append((part, tree.line(statement)))
    # The parts have globals of their own, which authors never see.
    return ("REACHED=REACHED or {};" + tree.tokens.render(texts)).encode("latin-1")


@cache
def probed(engine, part):
    return engine.precompile(probed_source(part), "=[vfox]")


def close_and_collect(machine, close=vm.Vm.close):
    if machine._runtime:
        reached.update(machine._runtime.globals().REACHED)
    close(machine)


if __name__ == "__main__":
    for path in (ROOT / "vfox_sdk").rglob("*.lua"):
        probed_source(path.relative_to(ROOT / "vfox_sdk").with_suffix("").as_posix())
    Engine.part_code, vm.Vm.close = lambda engine, part, *_: probed(engine, part), close_and_collect
    skipped = "test_command or test_mise or test_docs or test_packaging or test_scaffold or test_pytest_plugin"
    status = pytest.main(["-q", "-k", f"not ({skipped})", str(ROOT / "tests")])
    print("Missed:", *(f"{part}:{line}" for number, (part, line) in enumerate(statements) if number not in reached))
    print(f"{len(reached)} of {len(statements)} statements: {len(reached) / len(statements):.1%}")
    sys.exit(status or len(reached) < 0.95 * len(statements))
