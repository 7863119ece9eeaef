"""The record of what a plugin did. Nothing in it changes, and nothing in it is masked: use `Observations.redact`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from attrs import field, frozen

from ..hosts import Host
from ..model.hooks import PluginKind
from ..model.platform import Platform
from ..model.results import Metadata
from ..plugin.coverage import Coverage, Hits, OwnFiles
from .call import Call
from .sources import Sources
from .trial import UNLISTED, Place, Stage, Trial

# No plugin supports it. One that refuses it before its first request checks the platform before its first request.
CONTROL_PLATFORM = Platform("plan9", "amd64")


class PackageProblem(NamedTuple):
    """Why the host could not take a real package."""

    # "download", "verify" or "unpack".
    step: str
    message: str
    # Whether the upstream gave text, such as an error page, in its place.
    is_text: bool = False


@frozen(kw_only=True, eq=False)
class Life:
    """What came of a trial."""

    trial: Trial
    calls: tuple[Call, ...]
    # What the probes of each VM counted.
    hits: Sequence[Hits] = field(default=(), repr=False)
    package_problem: PackageProblem | None = None
    # If the `PATH` has no program of a real package: the folders of the package that do have some.
    programs_elsewhere: Sequence[str] = ()
    # Why the host gave up before it called any hook.
    false_start: str = ""

    @property
    def stopped(self) -> Call | None:
        """The first call that was stopped."""
        return next((call for call in self.calls if call.verdict == "stopped"), None)


# A URL that the plugin gave, or our guess at that of something which it passed over.
Sought = Literal["download", "native build", "checksum"]


class Probe(NamedTuple):
    """What a HEAD request for a download got, after redirects."""

    # The call whose result or download named the URL.
    call: Call
    url: str
    # It is 0 with no response, and then `failure` says why.
    status: int
    failure: str = ""
    # The line that downloads it, if the plugin does that itself.
    place: Place | None = None
    looks_for: Sought = "download"
    # Whether the answer is a web page, as some servers give for any path.
    is_page: bool = False
    # If the plugin downloads it itself and it is missing: the same call, with nothing in place of what is missing.
    without_it: Call | None = None


Support = Literal["supported", "refused", "unknown"]


@frozen(kw_only=True, eq=False)
class HostRecord:
    """All that the plugin did on one host."""

    host: Host = field(repr=lambda host: host.name)
    kind: PluginKind
    platforms: tuple[Platform, ...]
    # The call that only loaded the plugin. It is the first of `calls` too.
    loading: Call
    lives: tuple[Life, ...] = field(default=(), repr=False)
    # The calls of those lives. Of one that repeats a call under other conditions, only that call.
    calls: tuple[Call, ...] = field(repr=False)
    probes: tuple[Probe, ...] = field(default=(), repr=False)
    # Why a stage that was asked for did not make all its calls.
    unfinished: Mapping[Stage, str] = field(factory=dict)

    @property
    def definitions(self) -> Mapping[str, Place]:
        """The hooks that the plugin has and the host calls."""
        return self.loading.definitions

    @property
    def metadata(self) -> Metadata | None:
        """The `PLUGIN` table, if the plugin loads."""
        metadata: Metadata | None = self.loading.result
        return metadata

    def calls_in(self, *stages: Stage) -> list[Call]:
        """The calls of these stages, in the order in which they were planned."""
        return [call for call in self.calls if call.stage in stages]

    def support(self, platform: Platform) -> Support:
        """Whether the plugin installs anything on a platform, or refuses it while it does not refuse them all."""
        calls = [call for call in self.calls_in("install") if call.platform == platform]
        if any(call.installs for call in calls):
            return "supported"
        if any(call.want and call.want.kind == "upstream" for call in calls) and self._refuses(CONTROL_PLATFORM):
            # With no upstream, it has at least passed the plugin's test of the platform.
            return "supported"
        is_refused = self._refuses(platform) and not all(map(self._refuses, self.platforms))
        return "refused" if is_refused else "unknown"

    def _refuses(self, platform: Platform) -> bool:
        for stage in ("listing", "lifecycle" if self.kind == "env" else "install"):
            calls = [call for call in self.calls if call.stage == stage and call.platform == platform]
            if calls and all(call.verdict == "refused" for call in calls):
                return True
        return False

    def never_finished(self) -> list[list[Call]]:
        """The calls of each hook that never reached its end with what users give it, for each tool.

        Only the host's first call in a life counts, since it makes no second one after an error.
        """
        by_hook: dict[tuple[str, str], list[Call]] = {}
        served = {platform for platform in self.platforms if self.support(platform) != "refused"}
        for call in self.calls_in("listing", "install", "lifecycle", "real"):
            if call.platform in served and call.label in ("", UNLISTED, "plain") and not call.turn:
                by_hook.setdefault((call.hook, call.tool), []).append(call)
        return [calls for calls in by_hook.values() if all(call.verdict != "finished" for call in calls)]


@frozen(kw_only=True, eq=False)
class Observations:
    """What `observe` gives."""

    directory: str
    sources: Sources = field(repr=False)
    own_files: OwnFiles = field(repr=False)
    # One for each host, in the order in which they were given.
    records: tuple[HostRecord, ...]
    # The platforms that must work. With none, the plugin may refuse any.
    declared_platforms: tuple[Platform, ...]
    is_offline: bool
    # Masks each secret that the plugin was given, read or sent.
    redact: Callable[[str], str] = field(repr=False)

    def coverage(self, *lives: Life) -> Coverage:
        """What ran of the plugin's own files in these lives, or else in all."""
        lives = lives or tuple(life for record in self.records for life in record.lives)
        hosts = [record.host.name for record in self.records]
        return self.own_files.coverage(hosts, (hits for life in lives for hits in life.hits))
