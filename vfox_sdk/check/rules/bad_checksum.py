"""The rule `bad-checksum`."""

import hashlib
import re
from collections.abc import Iterator

from ...observe import Call
from ..evidence import Evidence, Problem
from ..outages import by_place, failed_place, fault_causes
from ..rule import rule

_LONGEST_SHOWN = 200
_OTHER_FILE = "Take the checksum of the very file that is downloaded: of this version, this platform and this format."


@rule(
    "bad-checksum",
    "error",
    why="The host compares the checksum exactly with lower-case hex, so the install fails.",
    fix="Check the response's status, then take only the hex digits, in lower case.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local url = "https://example.com/demo-" .. ctx.version .. ".zip"
            return { version = ctx.version, url = url, sha256 = require("releases").fetch(url .. ".sha256") }
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            local url = "https://example.com/demo-" .. ctx.version .. ".zip"
            local digest = require("releases").fetch(url .. ".sha256"):match(("%x"):rep(64))
            return { version = ctx.version, url = url, sha256 = assert(digest, "no checksum"):lower() }
        end
    """,
    needs=("install",),
    reads=("inputs", "real", "faults"),
    needs_upstream=True,
    kinds=("tool",),
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A checksum can never match, or a failed answer becomes the checksum.

    Typical causes are a file name or a newline after the digits, upper case, and a SHA-512 given as `sha256`.
    With `--probe`, that of the newest version is compared with the real package.
    """
    for call in evidence.packages:
        if flaw := _flaw(call):
            yield Problem(flaw, call)
    for life in (life for life in evidence.record.lives if life.calls):
        problem, call = life.package_problem, life.calls[0]
        if problem and problem.step == "verify" and not problem.is_text and not _flaw(call):
            yield Problem(f"the checksum is not that of the real package ({call.result.url})", call, fix=_OTHER_FILE)
    spoilt = (call for call in evidence.calls("faults") if call.baseline and _flaw(call) and not _flaw(call.baseline))
    for calls in by_place(spoilt, failed_place):
        message = f"a failed answer becomes the checksum ({fault_causes(calls)})"
        yield Problem(message, calls[0], failed_place(calls[0]))


def _flaw(call: Call) -> str | None:
    for package in call.downloads:
        for algorithm, digest in call.host.checksums(package):
            length = 2 * hashlib.new(algorithm).digest_size
            if not re.fullmatch(f"[0-9a-f]{{{length}}}", digest):
                shown = digest if len(digest) <= _LONGEST_SHOWN else f"{len(digest)} characters"
                return f"the {algorithm} is not {length} lower-case hex digits ({shown!r} for {call.version})"
    return None
