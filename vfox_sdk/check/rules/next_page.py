"""The rule `next-page`."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, urljoin, urlsplit

from ...observe import Exchange
from ..evidence import Evidence, Problem
from ..rule import INSTALLING_KINDS, rule

_LINK_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*["']?next\b""", re.IGNORECASE)
_JSON_LINK = re.compile(rb'"(?:next|next_?[pP]age(?:_?[uU]rl)?|nextLink)"\s*:\s*"((?:https?:|\\?/|\?)[^"]*)"')
_HTML_TAG = re.compile(rb"""<(?:a|link)\s[^<>]*\brel=["']?next\b[^<>]*>""")
_HREF = re.compile(rb"""\bhref=["']([^"']+)""")
_LEADS_ON = re.compile(r"(?i)page|offset|cursor|after|start|token|^\d+$")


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

    The link may be in the `Link` header, in a JSON field such as `next`, or in an HTML link with `rel="next"`. Asking
    for the page by its number counts as following the link.
    """
    for call in evidence.listings:
        for position, exchange in enumerate(call.exchanges):
            link = _next_link(exchange)
            later_urls = (each.request.url for each in call.exchanges[position + 1 :])
            if link and not any(_is_later_page(url, exchange.request.url, link) for url in later_urls):
                yield Problem(f"it never asks for the next page ({link})", call, exchange.place)
                break


def _next_link(exchange: Exchange) -> str | None:
    url = exchange.request.url
    # A page of one entry is how to ask for the newest alone.
    if not exchange.response or exchange.status != 200 or re.search(r"[?&](per_page|limit|page_size)=1(&|$)", url):
        return None
    if in_header := _LINK_HEADER.search(exchange.response.headers.get("Link", "")):
        return _absolute(url, in_header[1])
    link = _link_in_body(exchange.response.read())
    # A manual's pages are linked as "next" too, so a link in the body must look like one to more of a list.
    return _absolute(url, link) if _LEADS_ON.search(link.rstrip("/").rpartition("/")[2]) else None


def _link_in_body(body: bytes) -> str:
    if body[:200].lstrip().startswith(b"{"):
        found = _JSON_LINK.search(body)
    else:
        tag = _HTML_TAG.search(body)
        found = _HREF.search(tag[0]) if tag else None
    return found[1].decode(errors="replace").replace("\\/", "/").replace("&amp;", "&") if found else ""


def _absolute(url: str, link: str) -> str | None:
    try:
        absolute = urljoin(url, link)
    except ValueError:
        return None
    return absolute if absolute != url else None


def _is_later_page(url: str, page_url: str, link: str) -> bool:
    """Whether a URL is the link, or another page of the list at `page_url`."""
    asked, page, linked = urlsplit(url), urlsplit(page_url), urlsplit(link)
    is_same_list = asked.path.rstrip("/") in (page.path.rstrip("/"), linked.path.rstrip("/"))
    is_same_page = asked.path == page.path and sorted(parse_qsl(asked.query)) == sorted(parse_qsl(page.query))
    return is_same_list and not is_same_page
