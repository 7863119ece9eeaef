"""The rule `impossible-platform`."""

from collections.abc import Iterator

from ...observe import Place
from ..code.expressions import Code
from ..code.flow import Flow
from ..evidence import Evidence, Problem
from ..rule import rule

# Each name that the hosts give, and the other names that people know for the same.
_SYSTEM_NAMES = {
    "linux": [],
    "darwin": ["macos", "macosx", "mac", "osx"],
    "windows": ["win", "win32", "win64", "windows_nt"],
}
_PROCESSOR_NAMES = {"amd64": ["x86_64", "x86-64", "x64"], "arm64": ["aarch64", "armv8"]}
# mise has no release for 32-bit Intel.
_ONLY_ON_VFOX = {"386": ["i386", "i686", "x86", "ia32"]}
_SEARCHES = ("find", "match")


@rule(
    "impossible-platform",
    "error",
    why="The host never gives this name, so the platform takes another's branch.",
    fix="Use the host's names, in lower case: linux, darwin and windows; amd64 and arm64.",
    wrong="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            local folder = RUNTIME.osType == "Windows" and ctx.path or ctx.path .. "/bin"
            return { { key = "PATH", value = folder } }
        end
    """,
    right="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            local folder = RUNTIME.osType == "windows" and ctx.path or ctx.path .. "/bin"
            return { { key = "PATH", value = folder } }
        end
    """,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """`osType` or `archType` is compared with a name that it never has, such as `Windows`, `macos` or `x86_64`.

    The value is followed through locals and functions, and into the keys of a table. A test that has the right name
    beside the wrong one is fine.
    """
    flow = Flow(evidence.program, keeps_value=_keeps_value)
    processors = _PROCESSOR_NAMES | (_ONLY_ON_VFOX if evidence.host.name == "vfox" else {})
    for field, global_name, aliases in (("osType", "OS_TYPE", _SYSTEM_NAMES), ("archType", "ARCH_TYPE", processors)):
        origins = [use for use in evidence.program.uses_of(f"RUNTIME.{field}", global_name) if not use.is_written]
        tests = [test for value in flow.from_expressions(origins) for test in _tested_names(value)]
        reported: set[Place] = set()
        for name, test in sorted(tests, key=lambda each: each[1].node.first):
            meant = next((right for right, others in aliases.items() if name.lower() in (right, *others)), None)
            if meant and name != meant and test.place not in reported and not _has_right_name(test, meant, tests):
                reported.add(test.place)
                yield Problem(f"{field} is never `{name}`; it is `{meant}`", test)


def _string_operation(value: Code, call: Code) -> tuple[str, list[Code]]:
    """The name and the other arguments of `value:name(...)` or `string.name(value, ...)`."""
    if call.kind not in ("call", "method"):
        return "", []
    arguments = call.each(call.node.children if call.kind == "method" else call.node.arguments)
    name = call.key or call.called_name.removeprefix("string.")
    return (name, arguments[1:]) if arguments[:1] == [value] else ("", [])


def _keeps_value(value: Code, call: Code) -> bool:
    return _string_operation(value, call)[0] in ("lower", "tostring")


def _tested_names(value: Code) -> Iterator[tuple[str, Code]]:
    """Each name that the code compares a value with or looks it up by, and where that name stands."""
    holder = value.parent
    operation, arguments = _string_operation(value, holder)
    if holder.operator in ("==", "~="):
        yield value.other_operand.origin.string or "", value.other_operand
    elif holder.kind == "index" and holder.node.key is value.node:
        table = holder.at(holder.node.owner).origin
        items = table.each(table.node.items) if table.kind == "table" else []
        yield from ((item.key or "", item) for item in items if item.kind in ("named", "keyed"))
    elif operation in _SEARCHES and arguments:
        name = (arguments[0].string or "").strip("^$")
        # A search for `win` or `64` finds a part of the right name.
        if not any(name in right and name != right for right in (*_SYSTEM_NAMES, *_PROCESSOR_NAMES)):
            yield name, arguments[0]


def _has_right_name(test: Code, meant: str, tests: list[tuple[str, Code]]) -> bool:
    """Whether the same function tests for the right name too, or the test only leads to that name."""
    neighbours = (
        name for name, other in tests if other.file is test.file and other.function_around is test.function_around
    )
    if meant in neighbours:
        return True
    if test.kind in ("named", "keyed"):
        return test.at(test.node.value).string == meant
    statement = next((each for each in test.ancestors if each.parent.kind == "block"), test)
    return any(token.strip("\"'") == meant for token in statement.tokens)
