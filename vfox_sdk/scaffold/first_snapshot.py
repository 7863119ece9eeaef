"""The snapshot that `new --from` ends with, and what the author must know of it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..model.errors import LuaError, UnmatchedError
from ..model.text import printable
from ..plugin.plugin import load_plugin
from ..snapshot.folder import RECORDING
from ..snapshot.taking import snapshot_plugin
from ..system.recording import replay
from ..system.web.http import Request, Response
from .inference.api import Api
from .inference.downloads import Downloads
from .inference.fit import Fit
from .inference.repositories import Release


def take_first_snapshot(plugin: Path, fit: Fit, api: Api, downloads: Downloads) -> list[str]:
    """Write the snapshot. Gives a line for each crash, and each platform that can't install."""
    first_page = fit.listing.url
    if fit.listing.kind == "releases":
        first_page = api.page_url(fit.listing.page_size or api.forge.page_size, 1)

    def answer(request: Request) -> Response:
        """What `new` has read is not asked for again."""
        if fit.server and request.url == first_page:
            return _short_listing(fit, fit.server.sample)
        is_for_api = request.url.startswith(api.url + "/")
        return api.get(request.url) if is_for_api else downloads.ask(request.url, request.method)

    snapshot = snapshot_plugin(plugin, http=answer)
    return [*snapshot.crashes, *map(printable, _refusals(plugin, fit))]


def _short_listing(fit: Fit, releases: Iterable[Release]) -> Response:
    """Each listed version costs requests to the downloads' server, so the snapshot sees only a few."""
    entries: list[dict[str, object]] = [
        {"name": each.tag} if fit.listing.kind == "tags" else {"tag_name": each.tag, "prerelease": each.is_prerelease}
        for each in releases
    ]
    return Response(200, json.dumps(entries, indent=1), {"Content-Type": "application/json"})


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
