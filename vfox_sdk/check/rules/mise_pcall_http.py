"""The rule `mise-pcall-http`."""

from collections.abc import Iterator

from ...hosts.mise.release import RELEASE
from ..code.expressions import Code
from ..code.program import Program
from ..evidence import Evidence, Problem
from ..rule import FAILURES, rule

_REQUESTS = tuple(f"http.{prefix}{name}" for prefix in ("", "try_") for name in ("get", "head", "download_file"))


@rule(
    "mise-pcall-http",
    "error",
    why=f"On {RELEASE} a request inside `pcall` fails, even with status 200.",
    fix="Call `(http.try_get or http.get)(request)`, which returns a failure on both hosts, with no `pcall` around it.",
    wrong="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local ok, names = pcall(require("releases").names)
            if not ok then
                error("cannot list the versions: " .. tostring(names))
            end
            return require("releases").entries(names)
        end
    """,
    right="""
        -- hooks/available.lua
        function PLUGIN:Available()
            return require("releases").entries(require("releases").names())
        end
    """,
    hosts=("mise",),
    replaces=FAILURES,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A request is made inside `pcall` or `xpcall`, directly or through the plugin's functions.

    mise's HTTP functions yield, and Lua 5.1 can't yield across a protected call. A later mise allows `pcall`, but not
    `xpcall`.
    """
    program = evidence.program
    requests = [use for use in program.uses_of(*_REQUESTS) if not _is_only_a_test(use)]
    for call in program.find("call", mentioning=("pcall", "xpcall")) if requests else ():
        is_protected = call.called_name in ("pcall", "xpcall") and call.node.arguments
        request = _request_in(program, call.at(call.node.arguments[0]), requests, set()) if is_protected else None
        if request and not _is_for_vfox_alone(call, request):
            yield Problem(f"`{request.full_name}` runs inside {call.called_name}, which {RELEASE} refuses", call)


def _is_only_a_test(use: Code) -> bool:
    return use.parent.kind == "if" or use.parent.operator in ("not", "and", "==", "~=")


def _is_for_vfox_alone(call: Code, request: Code) -> bool:
    """Code that prefers mise's own `try_get` comes to a protected `get` only on vfox."""
    return "try_" not in request.full_name and any("try_" in each.text for each in call.earlier_conditions)


def _request_in(program: Program, callee: Code, requests: list[Code], seen: set[Code]) -> Code | None:
    """The first request that calling an expression may come to."""
    function = program.resolve(callee)
    body = function.code if function else callee.origin
    if body in seen or (body.kind == "method" and not function):
        return None
    seen.add(body)
    if request := next((each for each in requests if each.file is body.file and body.holds(each.node)), None):
        return request
    calls = body.file.find("call", "method") if body.kind == "function" else ()
    for call in (call for call in calls if body.holds(call.node)):
        inner = call if call.kind == "method" else call.at(call.node.callee)
        if request := _request_in(program, inner, requests, seen):
            return request
    return None
