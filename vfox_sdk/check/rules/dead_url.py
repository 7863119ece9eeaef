"""The rule `dead-url`."""

import os
import re
from collections.abc import Iterator

from ...model.platform import COMMON_PLATFORMS
from ...observe import Call, Probe
from ..commands import commands_of, ignores_result
from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule

# Many servers refuse HEAD itself, or limit its rate.
_SAYS_NOTHING = (403, 405, 429, 501)


@rule(
    "dead-url",
    "error",
    why="The install fails at the download.",
    fix="Build the URL as the upstream names its files, or don't list the version on that platform.",
    wrong="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            return { version = ctx.version, url = "https://example.com/demo_v" .. ctx.version .. ".zip" }
        end
    """,
    right="""
        -- hooks/pre_install.lua
        function PLUGIN:PreInstall(ctx)
            return { version = ctx.version, url = "https://example.com/demo-" .. ctx.version .. ".zip" }
        end
    """,
    needs=("probes",),
    reads=("inputs",),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """A download's URL does not answer.

    That is each URL that PreInstall gives, and each file that a later hook downloads, itself or with curl or wget,
    and can't do without. Where the source names a rare processor, such as `386`, the upstream need not build it for
    every system.
    """
    for probe in (probe for probe in evidence.record.probes if probe.looks_for == "download"):
        if _does_without(evidence, probe) or _is_not_built(evidence, probe):
            continue
        # The call's own error, if it has one, is about something else.
        place = probe.place or probe.call.definition
        if probe.failure:
            yield Problem(f"`{probe.url}` does not answer ({probe.failure})", probe.call, place, "warning")
        elif probe.status >= 400 and probe.status not in _SAYS_NOTHING:
            message = f"`{probe.url}` answers HTTP {probe.status}"
            yield Problem(message, probe.call, place, "error" if probe.status < 500 else "warning")


def _does_without(evidence: Evidence, probe: Probe) -> bool:
    """Whether the hook learns that its download is missing, and neither fails nor hands the file to a command."""
    call = probe.without_it
    if not call or (call.error and call.problem != probe.call.problem):
        return False
    if call.failing_command:
        return not ignores_result(evidence, probe.place)
    lacking = _written_names(probe.call) - _written_names(call)
    users = (each for run in call.commands for each in commands_of(call, run) if each.program not in ("rm", "del"))
    if any(lacking.intersection(re.split(r"[/\\]", word)) for each in users for word in each.words):
        return False
    return not ignores_result(evidence, probe.place)


def _written_names(call: Call) -> set[str]:
    return set(map(os.path.basename, call.changed_files))


def _is_not_built(evidence: Evidence, probe: Probe) -> bool:
    """Whether the platform is only our guess, and the plugin's word for its processor works on another system."""
    call = probe.call
    if evidence.observations.declared_platforms or call.platform in COMMON_PLATFORMS or not call.downloads:
        return False
    working = (each.call for each in evidence.record.probes if each.status == 200 and each.looks_for == "download")
    alike = (each for each in working if each.platform.arch == call.platform.arch and each.platform != call.platform)
    words = _words_for_processor(evidence, call)
    return bool(words) and any(_words_for_processor(evidence, each) == words for each in alike)


def _words_for_processor(evidence: Evidence, call: Call) -> set[str]:
    """Those of its URL that the same version's URL for amd64 lacks."""
    on_amd64 = (each for each in evidence.packages if each.platform == (call.platform.os, "amd64"))
    usual = next((each.result.url for each in on_amd64 if each.version == call.version), None)
    words = re.compile("x86_64|[A-Za-z0-9]+").findall
    return set(words(call.result.url)).difference(words(usual)) if usual and call.downloads else set()
