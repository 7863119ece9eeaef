"""What differs between the APIs of GitHub, GitLab and Forgejo, and which of them an address may belong to."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from attrs import frozen

from ...model.errors import InputError
from .downloads import file_name
from .repositories import Asset, Release

_NAME = r"(?!\.+(?:/|$))[\w.-]+"
_PLAIN_ADDRESS = re.compile(rf"([a-z0-9][\w-]*/{_NAME})/?", re.ASCII | re.IGNORECASE)
_HOST = r"[a-z0-9.-]+|\[[0-9a-f:]+\]"
# A web address, one for ssh, or either without its scheme.
_FULL_ADDRESS = re.compile(
    rf"(?:(?P<scheme>https?)://(?:[^/@]+@)?(?P<authority>(?:{_HOST})(?::\d+)?)/"
    rf"|(?:ssh://)?(?:[^/@]+@)?(?P<host>{_HOST})(?::\d+/|[:/]))(?P<path>{_NAME}(?:/{_NAME})+)(?:[/?#].*)?",
    re.ASCII | re.IGNORECASE,
)


def text(value: object) -> str:
    """A field of an answer that must be text."""
    if not isinstance(value, str):
        raise TypeError
    return value


def _github_release(entry: Any) -> Release | None:
    if entry.get("draft"):
        return None
    assets = [
        Asset(text(each["name"]), text(each["browser_download_url"]), int(each.get("size") or 0), each.get("digest"))
        for each in entry["assets"]
    ]
    return Release(text(entry["tag_name"]), entry.get("prerelease") is True, {asset.name: asset for asset in assets})


def _gitlab_release(entry: Any) -> Release | None:
    if entry.get("upcoming_release"):
        return None
    assets = {}
    for link in entry["assets"]["links"]:
        url = text(link.get("direct_asset_url") or link["url"])
        # A link's name is only a label, so it counts where the address tells nothing.
        name = file_name(url) if re.search("[._-]", file_name(url)) else re.sub(r"[/\\]", "-", text(link["name"]))
        assets[name] = Asset(name, url)
    return Release(text(entry["tag_name"]), False, assets)


@frozen
class Forge:
    """One kind of server."""

    # As the templates know it.
    name: str
    title: str
    # The public server, and the variable for its token.
    home: str
    token_variable: str
    api_path: str
    # The API's path for a repository, and the field in which that gives its full name.
    repository_path: Callable[[str], str]
    name_field: str
    # The parameter for a page's size, and the largest size.
    size_parameter: str
    page_size: int
    # The paths below a repository's that may list its tags.
    tag_paths: tuple[str, ...]
    read_release: Callable[[Any], Release | None]
    accept: str = "application/json"


GITHUB = Forge(
    name="github",
    title="GitHub",
    home="github.com",
    token_variable="GITHUB_TOKEN",
    api_path="/api/v3",
    repository_path="/repos/{}".format,
    name_field="full_name",
    size_parameter="per_page",
    page_size=100,
    # The first gives them all at once.
    tag_paths=("/git/matching-refs/tags", "/tags?per_page=100"),
    read_release=_github_release,
    accept="application/vnd.github+json",
)
GITLAB = Forge(
    name="gitlab",
    title="GitLab",
    home="gitlab.com",
    token_variable="GITLAB_TOKEN",
    api_path="/api/v4",
    repository_path=lambda name: "/projects/" + quote(name, safe=""),
    name_field="path_with_namespace",
    size_parameter="per_page",
    page_size=100,
    tag_paths=("/repository/tags?per_page=100",),
    read_release=_gitlab_release,
)
FORGEJO = Forge(
    name="forgejo",
    title="Forgejo",
    home="codeberg.org",
    token_variable="CODEBERG_TOKEN",
    api_path="/api/v1",
    repository_path="/repos/{}".format,
    name_field="full_name",
    size_parameter="limit",
    page_size=50,
    tag_paths=("/tags?limit=50",),
    read_release=_github_release,
)
_FORGES = (GITLAB, FORGEJO, GITHUB)
GITHUB_API = "https://api.github.com"


class Place(NamedTuple):
    """Where a repository may be."""

    forge: Forge
    api: str
    name: str
    token_variable: str
    # Whether GITHUB_API_URL, or its absence, says that GITHUB_TOKEN is this server's.
    owns_github_token: bool = False


def _token_variable(url: str) -> str:
    """The token of a public server must not go to another, so each has a variable that is named after it."""
    return "FORGE_TOKEN_" + re.sub("[.:]", "_", (urlsplit(url).hostname or "").upper().replace("-", "__"))


def places_of(address: str, github_api: str = "") -> list[Place]:
    """The ways to read OWNER/NAME or a repository's URL. There are several for a server that is not known.

    `github_api` is the value of GITHUB_API_URL, which says whose token GITHUB_TOKEN is.
    """
    named_api = github_api.strip().rstrip("/") or GITHUB_API

    def on_github(name: str) -> Place:
        variable = GITHUB.token_variable if named_api == GITHUB_API else _token_variable(named_api)
        return Place(GITHUB, named_api, name, variable, owns_github_token=True)

    if plain := _PLAIN_ADDRESS.fullmatch(address.strip()):
        return [on_github(plain[1].removesuffix(".git"))]
    found = _FULL_ADDRESS.fullmatch(address.strip())
    if not found or not (found["scheme"] or "." in found["host"]):
        raise InputError(
            f"{re.sub('//[^/]*@', '//', address)!r} is no GitHub repository as OWNER/NAME, "
            "nor the URL of a repository on GitHub, GitLab, Codeberg or another Forgejo"
        )
    authority = (found["authority"] or found["host"]).lower()
    origin = f"{(found['scheme'] or 'https').lower()}://{authority}"
    # What follows /-/ is a page of a project on GitLab.
    parts = [part.removesuffix(".git") for part in f"{found['path']}/".partition("/-/")[0].strip("/").split("/")]

    def name_on(forge: Forge) -> str:
        return "/".join(parts if forge is GITLAB else parts[:2])

    for forge in _FORGES:
        if authority.removeprefix("www.") == forge.home:
            if forge is GITHUB:
                return [on_github(name_on(forge))]
            return [Place(forge, f"https://{forge.home}{forge.api_path}", name_on(forge), forge.token_variable)]

    variable = _token_variable(origin)
    places = [Place(forge, origin + forge.api_path, name_on(forge), variable) for forge in _FORGES]
    if len(parts) > 2:
        # The server itself may lie in a folder.
        places += [
            Place(forge, f"{origin}/{parts[0]}{forge.api_path}", "/".join(parts[1:end]), variable)
            for forge, end in ((GITLAB, None), (FORGEJO, 3))
        ]
    if urlsplit(named_api).netloc.lower() in (authority, f"api.{authority}"):
        places = [on_github(name_on(GITHUB)), *places]
    return places


def is_on_known_forge(address: str) -> bool:
    """Whether text is surely a repository's address, and not that of some other page."""
    try:
        return len(places_of(address)) == 1
    except InputError:
        return False
