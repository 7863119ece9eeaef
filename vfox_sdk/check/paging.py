"""Whether an answer of the upstream says that its list goes on."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

from ..observe import Exchange

_LINK_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*["']?next\b""", re.IGNORECASE)
_JSON_LINK = re.compile(
    rb'"next(?:_?[pP]age)?(?:_?[uU]rl|_?[lL]ink)?"\s*:\s*(?:\{\s*"href"\s*:\s*)?"([^"/?]*[/?][^"]*)"'
)
# A token or a number for the next request, or only a flag.
_JSON_MARK = re.compile(
    rb'"(next_?(?:[pP]age(?:_?[tT]oken)?|[cC]ursor|[tT]oken|[mM]arker))"\s*:\s*(?:"[^"]|[1-9])'
    rb'|"(more|has_?(?:[mM]ore|[nN]ext(?:_?[pP]age)?))"\s*:\s*true'
)
_XML_MARK = re.compile(rb"<(IsTruncated)>true|<(NextMarker|NextContinuationToken)>[^<]")
_HTML_TAG = re.compile(rb"""<(?:a|link)\s[^<>]*\brel=["']?next\b[^<>]*>""")
_HREF = re.compile(rb"""\bhref=["']([^"']+)""")
_LEADS_ON = re.compile(r"(?i)page|offset|cursor|after|start|token|marker")
_PAGE_NUMBER = re.compile(r"([-_/]\d+)?(\.\w+)?/?$")
_ASKS_FOR_ONE = re.compile(r"[?&](per_page|limit|page_?[sS]ize|max-?[kK]eys|maxResults)=1(&|$)")


class NextPage(NamedTuple):
    """One of the two is set."""

    url: str = ""
    # The header or field that tells of it, where the upstream gives no URL.
    mark: str = ""


def next_page(exchange: Exchange) -> NextPage | None:
    """What the answer says of its next page, if it has one."""
    url = exchange.request.url
    # A page of one entry is how to ask for the newest alone.
    if not exchange.response or exchange.status != 200 or _ASKS_FOR_ONE.search(url):
        return None
    if in_header := _LINK_HEADER.search(exchange.response.headers.get("Link", "")):
        found: NextPage | None = NextPage(in_header[1])
    elif exchange.response.headers.get("X-Next-Page", "").isdigit():
        found = NextPage(mark="X-Next-Page")
    else:
        found = _in_body(exchange.response.read(), url)
    if not found or found.mark:
        return found
    try:
        absolute = urljoin(url, found.url)
    except ValueError:
        return None
    return NextPage(absolute) if absolute != url else None


def is_later_page(url: str, earlier: Exchange) -> bool:
    """Whether a URL goes on with the list of an earlier answer: by that answer's link, or with a page in its name."""
    page, before = next_page(earlier), earlier.request.url
    is_same_list = _PAGE_NUMBER.sub("", url.partition("?")[0]) == _PAGE_NUMBER.sub("", before.partition("?")[0])
    names_a_page = bool(_LEADS_ON.search("/".join(url.split("/")[-2:])) or re.search(r"[?&]p=", url))
    return url != before and ((page is not None and page.url == url) or (is_same_list and (names_a_page or bool(page))))


@lru_cache(maxsize=4)
def _in_body(body: bytes, url: str) -> NextPage | None:
    """Every platform gets the same body, which may be very long."""
    start = body[:200].lstrip()
    if start.startswith(b"{"):
        link, mark = _JSON_LINK.search(body), _JSON_MARK.search(body)
    else:
        tag = _HTML_TAG.search(body)
        link, mark = _HREF.search(tag[0]) if tag else None, _XML_MARK.search(body) if start.startswith(b"<") else None
    target = link[1].decode(errors="replace").replace("\\/", "/").replace("&amp;", "&") if link else ""
    if target and _leads_on(url, target):
        return NextPage(target)
    return NextPage(mark=(mark[1] or mark[2]).decode()) if mark else None


def _leads_on(url: str, link: str) -> bool:
    """A manual's pages are linked as "next" too, so a link in a body must name a page, or number the same URL."""
    if _LEADS_ON.search("/".join(link.rstrip("/").split("/")[-2:])):
        return True
    stem = _PAGE_NUMBER.sub("", link, count=1)
    return bool(stem) and _PAGE_NUMBER.sub("", url, count=1).endswith(stem)
