"""`new`: generate a plugin."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from ..model.errors import InputError
from ..model.platform import COMMON_PLATFORMS
from ..model.text import StrPath
from . import terminal
from .rendering import Scaffold, hand_over, read_answers, rendered

if TYPE_CHECKING:
    from ..system.web.http import Transport
    from .inference.api import Api
    from .inference.downloads import Downloads
    from .inference.fit import Fit
    from .inference.repositories import Repository

_GITHUB = "github-releases"
_OWN_FORGE = "releases of a repository on GitLab, Forgejo or GitHub Enterprise"
_DOWNLOAD_QUESTIONS = ("asset_pattern", "executable", "command")
# The questions of each kind, beside `name` and `description`.
KINDS = {
    _GITHUB: ("repo", *_DOWNLOAD_QUESTIONS),
    "json-index": ("index_url", *_DOWNLOAD_QUESTIONS),
    "html-index": ("index_url", *_DOWNLOAD_QUESTIONS),
    "mise-backend": ("index_url", "asset_pattern"),
    "mise-env": (),
}
# What `--data` can override when the upstream is read.
_GUESSES = (*_DOWNLOAD_QUESTIONS, "tag_pattern", "checksums", "path", *map(str, COMMON_PLATFORMS))


def create_plugin(
    path: StrPath,
    *,
    upstream: str | None = None,
    download: str | None = None,
    http: "Transport | None" = None,
    template: str | None = None,
    data: Mapping[str, str] | None = None,
    defaults: bool = True,
    sdk_source: str | None = None,
) -> Scaffold:
    """Generate a plugin in a new or empty folder. If it fails, it leaves nothing behind.

    With `upstream`, a repository's URL or OWNER/REPO on GitHub, it reads the releases through `http`, fits the plugin
    to them and takes a snapshot. `download` is the URL of one of the tool's files, if the releases don't have them.
    Without `upstream` it works offline, and `template` is the kind, by default "github-releases". `data` has answers,
    which win over any guess. Without `defaults`, it asks on the terminal for the rest, or where it is unsure.
    """
    target, given = Path(os.path.abspath(path)), dict(data or {})
    if template is not None and template not in KINDS:
        raise InputError(f"unknown template {template!r}; the kinds are {', '.join(KINDS)}")
    if os.path.lexists(target) and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is {'not empty' if target.is_dir() else 'not a folder'}; name a new folder")

    may_ask = not defaults and terminal.has_terminal()
    if download is not None and upstream is None:
        raise InputError("--download needs --from too: the repository whose releases or tags are the tool's versions")
    if may_ask and upstream is None and template is None and not given.keys() & {"repo", "index_url"}:
        upstream, template = _ask_for_upstream(given)
    if upstream is None:
        return _create_offline(target, template or _GITHUB, given, defaults, sdk_source)
    if template not in (None, _GITHUB):
        raise InputError(f"--from reads a repository, so it can't be used with the template {template}")
    return _create_from(target, upstream, download, http, given, may_ask, sdk_source)


def _ask_for_upstream(given: dict[str, str]) -> tuple[str | None, str | None]:
    """The repository to read, or else the kind. The URL of an index goes into `given`."""
    from .inference.forges import is_on_known_forge

    answer = terminal.ask_text("The tool's repository, or the URL of its index (Enter skips this)")
    if is_on_known_forge(answer):
        return answer, None
    kinds = [kind for kind, questions in KINDS.items() if not answer or "index_url" in questions]
    kind = terminal.choose("Which kind of plugin?", [*kinds, _OWN_FORGE] if answer else kinds, default=1)
    if kind == _OWN_FORGE:
        return answer, None
    given |= {"index_url": answer} if answer else {}
    return None, kind


def _refuse_unknown(given: Iterable[str], subject: str, questions: Iterable[str]) -> None:
    known = ["name", "description", *questions, "plugin_repo"]
    if unknown := sorted(set(given) - set(known)):
        raise InputError(f"{subject} has no question {unknown[0]!r}; it has {', '.join(known)}")


def _create_offline(target: Path, kind: str, given: dict[str, str], defaults: bool, sdk_source: str | None) -> Scaffold:
    _refuse_unknown(given, kind, KINDS[kind])
    # The command has a guess to fall back on, so it is asked for only along with others.
    questions = ("name", "description", *(each for each in KINDS[kind] if each != "command"))
    missing = [question for question in questions if question not in given]
    must_ask = bool(missing) and not defaults
    if must_ask and not terminal.has_terminal():
        raise InputError(f"there is no terminal to ask for {', '.join(missing)}; use --data KEY=VALUE or --defaults")
    data = {**given, "template": kind, "platforms": [], "needs": ["all"]}
    if kind == _GITHUB:
        data |= {"forge": "github", "token_variable": "GITHUB_TOKEN", "listing": "files"}
    with rendered(target.name, data, defaults=not must_ask, sdk_source=sdk_source) as staging:
        return hand_over(staging, target, _placeholder_notes(staging))


def _create_from(
    target: Path,
    upstream: str,
    download: str | None,
    http: "Transport | None",
    given: dict[str, str],
    may_ask: bool,
    sdk_source: str | None,
) -> Scaffold:
    from ..system.system import System
    from .first_snapshot import take_first_snapshot
    from .fitted import describe, template_data
    from .inference.api import open_repository
    from .inference.downloads import Downloads

    if download is None:
        _refuse_unknown(given, "--from", _GUESSES)
    else:
        _refuse_unknown(given, "--download", (each for each in _GUESSES if each != "asset_pattern"))
    hints = {"name": re.sub("^(vfox|mise)-", "", target.name), **given}
    with closing(System(http=http)) as system:
        downloads = Downloads(system)
        api, repository = open_repository(downloads, upstream)
        fit = _fit(downloads, api, repository, download, hints, may_ask)
        data = {**template_data(fit, api.place, given), "template": _GITHUB}
        with rendered(target.name, data, defaults=True, sdk_source=sdk_source) as staging:
            problems = take_first_snapshot(staging, fit, api, downloads)
            notes = [*describe(fit, api.place, given), *problems, *_placeholder_notes(staging)]
            return hand_over(staging, target, notes)


def _fit(
    downloads: "Downloads",
    api: "Api",
    repository: "Repository",
    download: str | None,
    hints: dict[str, str],
    may_ask: bool,
) -> "Fit":
    """Fit the plugin to the releases' files, or else to a link, which is asked for if there are none."""
    from .inference.release_fit import NoFilesError, check_public, fit_releases

    ask = terminal.choose if may_ask else terminal.ask_nobody
    if download is None:
        try:
            fit = fit_releases(downloads, repository, api.read_releases(), hints, ask)
            check_public(downloads, api, fit)
            return fit
        except NoFilesError as error:
            question = f"{error.problem}.\nIf its files are published elsewhere, paste the URL of one"
            download = terminal.ask_text(question) if may_ask else ""
            if not download:
                raise
    from .inference.link_fit import fit_link

    return fit_link(downloads, api, repository, download, hints, ask)


def _placeholder_notes(staging: Path) -> Iterator[str]:
    if read_answers(staging)["plugin_repo"].startswith("YOUR_ACCOUNT/"):
        yield "Before you publish, replace YOUR_ACCOUNT in metadata.lua and README.md."
