"""The rule `next-page`."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlsplit

from ...observe import Call
from ..evidence import Evidence, Problem
from ..paging import NextPage, next_page
from ..rule import INSTALLING_KINDS, rule


@rule(
    "next-page",
    "warning",
    why="The older versions are missing from the list, and more of them with each release.",
    fix='Request each next page until the upstream names none. GitHub names it in the `Link` header, as rel="next".',
    wrong="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local releases = require("releases")
            local page = releases.request("https://example.com/pages?page=1")
            return releases.entries(require("json").decode(page.body))
        end
    """,
    right="""
        -- hooks/available.lua
        function PLUGIN:Available()
            local releases, names = require("releases"), {}
            local url = "https://example.com/pages?page=1"
            while url do
                local page = releases.request(url)
                for _, name in ipairs(require("json").decode(page.body)) do
                    table.insert(names, name)
                end
                url = (page.headers.Link or page.headers.link or ""):match('<([^>]+)>; rel="next"')
            end
            return releases.entries(names)
        end
    """,
    needs=("listing",),
    needs_upstream=True,
    kinds=INSTALLING_KINDS,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """The upstream names a next page of versions, and the hook never asks for it.

    It may do so in the header `Link` or `X-Next-Page`, in a field such as `next`, `nextPageToken`, `has_more` or
    `IsTruncated`, or in an HTML link with `rel="next"`. Asking for the page by its number counts as following a link.
    A page with no version on it ends the list.
    """
    for call in evidence.listings:
        for position, exchange in enumerate(call.exchanges):
            page = next_page(exchange)
            if page and _has_versions(call, position) and not _is_read(call, position, page):
                where = page.url or f"`{page.mark}` in the answer from {exchange.request.url}"
                yield Problem(f"it never asks for the next page ({where})", call, exchange.place)
                break


def _has_versions(call: Call, position: int) -> bool:
    response = call.exchanges[position].response
    body = response.read() if response else b""
    return bool(re.search(rb"\d\.\d", body)) or any(each.encode(errors="replace") in body for each in call.versions)


def _is_read(call: Call, position: int, page: NextPage) -> bool:
    """Whether the hook asks for the next page, by the upstream's URL or by one of its own making."""
    urls = [each.request.url for each in call.exchanges]
    if page.url in urls:
        return True
    # A token or a flag leaves the form of the next request open.
    own, *following = call.exchanges[position:]
    if page.mark and any(each.place == own.place and each.request.url != own.request.url for each in following):
        return True
    # After a redirect, the hook knows the list by the URL that it asked for.
    asked = next(each for each in reversed(call.exchanges[: position + 1]) if not each.follows_redirect)
    own_urls = (asked.request.url, own.request.url)
    paths = {_path(url) for url in (*own_urls, page.url) if url}
    number = dict(parse_qsl(urlsplit(page.url).query)).get("page")
    later = (url for url in urls[position + 1 :] if not any(_is_same(url, each) for each in own_urls))
    return any(_path(url) in paths or _path(url).rpartition("/")[2] == number for url in later)


def _path(url: str) -> str:
    return urlsplit(url).path.rstrip("/")


def _is_same(url: str, other: str) -> bool:
    """The order of a query does not count."""
    return _path(url) == _path(other) and set(parse_qsl(urlsplit(url).query)) == set(parse_qsl(urlsplit(other).query))
