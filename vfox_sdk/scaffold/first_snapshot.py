"""The snapshot that `new --from` ends with, and what the author must know of it."""

from collections.abc import Iterator
from pathlib import Path

from ..model.errors import LuaError, UnmatchedError
from ..model.text import printable
from ..plugin.plugin import load_plugin
from ..snapshot import snapshot_plugin
from ..snapshot.folder import RECORDING
from ..system.recording import replay
from .inference.fit import Fit
from .inference.github import GitHub
from .trimming import with_trimmed_listing


def take_first_snapshot(plugin: Path, fit: Fit, github: GitHub) -> list[str]:
    """Write the snapshot of a trimmed listing. Gives a line for each crash, and each platform that can't install."""
    snapshot = snapshot_plugin(plugin, http=with_trimmed_listing(fit, github))
    return [*snapshot.crashes, *map(printable, _refusals(plugin, fit))]


def _refusals(plugin: Path, fit: Fit) -> Iterator[str]:
    """The snapshot expects whatever happened, so its passing would hide that a checksum file is unreadable, say."""
    answers = replay(plugin / RECORDING)
    for platform in (platform for platform, chosen in fit.platforms.items() if chosen.file):
        try:
            with load_plugin(plugin, os=platform.os, arch=platform.arch, env={}, http=answers) as loaded:
                loaded.pre_install("latest")
        except UnmatchedError:
            # The snapshot's sample of versions lacks this platform's latest.
            continue
        except LuaError as error:
            yield f"The latest version does not install on {platform}: {str(error).splitlines()[0]}"
