"""The rule `legacy-file`."""

from collections.abc import Iterator

from ...observe import Call
from ..calls import holds_only_a_version
from ..evidence import Evidence, Problem
from ..rule import rule


@rule(
    "legacy-file",
    "warning",
    why="The file looks right to its author, and yet selects no installed version.",
    fix='Take the version with a pattern such as `content:match("%w[%w.+%-]*")`, and return nothing if there is none.',
    wrong="""
        -- hooks/parse_legacy_file.lua
        function PLUGIN:ParseLegacyFile(ctx)
            local file = assert(io.open(ctx.filepath, "rb"))
            local content = file:read("*a")
            file:close()
            return { version = (content:gsub("\\\\n", "")) }
        end
    """,
    right="""
        -- hooks/parse_legacy_file.lua
        function PLUGIN:ParseLegacyFile(ctx)
            local file = assert(io.open(ctx.filepath, "rb"))
            local content = file:read("*a")
            file:close()
            return { version = content:match("%w[%w.+%-]*") }
        end
    """,
    needs=("lifecycle",),
    kinds=("tool",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """ParseLegacyFile misreads a file as people really save it.

    The file has a final newline or none, a CRLF line ending, a trailing space, a byte-order mark, or nothing in it.
    Only a file that holds just the version is judged.
    """
    forms_by_name: dict[str, list[Call]] = {}
    for call in evidence.calls("lifecycle"):
        if call.legacy_file and call.verdict != "stopped" and holds_only_a_version(call.legacy_file.name):
            forms_by_name.setdefault(call.legacy_file.name, []).append(call)
    for name, forms in forms_by_name.items():
        is_ever_read = any(_version(call) == call.version for call in forms)
        misread = [call for call in forms if _is_misread(call) and call.platform == forms[0].platform]
        if is_ever_read and misread:
            first = misread[0]
            outcome = f"crashes: {first.problem}" if first.error else f"gives {_version(first)!r}"
            ways = ", or ".join("a final newline" if call.label == "plain" else call.label for call in misread)
            yield Problem(f"it misreads `{name}` (with {ways}): it {outcome}", first)


def _version(call: Call) -> str:
    version: str = call.result.version if call.result else ""
    # Only mise splits the result at white space.
    return version.strip() if call.host.name == "mise" else version


def _is_misread(call: Call) -> bool:
    if call.label == "nothing in it":
        return call.has_crashed and not call.host.hooks[call.hook].error_is_none
    return _version(call) != call.version and not (call.label == "plain" and call.has_crashed)
