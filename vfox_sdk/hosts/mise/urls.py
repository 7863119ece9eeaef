"""URLs as mise reads them, which is by the WHATWG's standard: white space, dots and the default port go."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote

from ...model.text import to_bytes
from ...system.web.urls import DEFAULT_PORTS, Url, merge_paths, split_url

_SPACE_AND_CONTROLS = "".join(map(chr, range(0x21)))
# What is escaped in each part, besides white space, control characters and all that is not ASCII.
_ESCAPED_IN_QUERY = "\"<>'"
_ESCAPED_IN_PATH = '"<>`{}'
_ESCAPED_IN_LOGIN = '"<>`{};=@[]^|'


@lru_cache(maxsize=256)
def tidy_url(text: str, base: Url | None = None) -> Url | None:
    """The URL that `text` names, as seen from `base`, without its fragment. None if it names none."""
    text = re.sub(r"[\t\n\r]", "", text.strip(_SPACE_AND_CONTROLS)).partition("#")[0]
    url = split_url(text)
    scheme = url.scheme or (base.scheme if base else "")
    if scheme not in DEFAULT_PORTS:
        return url if url.scheme else None

    address = text.partition("?")[0].replace("\\", "/")
    if url.scheme:
        address = address.partition(":")[2]
    query = _escape(url.query, _ESCAPED_IN_QUERY)
    if base and scheme == base.scheme and not address.startswith("//"):
        path = _tidy_path(merge_paths(base.path, address))
        return base._replace(path=path, query=query if address or query else base.query)

    # Any number of slashes may come before the host.
    url = split_url(f"{scheme}://{address.lstrip('/')}")
    host = _tidy_host(url)
    if host is None:
        return None
    login = _escape(url.user_info or "", _ESCAPED_IN_LOGIN).removesuffix(":")
    return Url(scheme, login or None, host, _tidy_path(url.path), query, "")


def _escape(part: str, escaped: str) -> str:
    return re.sub(rf"[^!-~]+|[{re.escape(escaped)}]", lambda found: quote(to_bytes(found[0]), safe=""), part)


def _tidy_path(path: str) -> str:
    with_plain_dots = re.sub(r"(?i)(?<=/)(?:\.|%2e){1,2}(?=/|$)", lambda found: unquote(found[0]), path)
    return _escape(_remove_dot_segments(with_plain_dots), _ESCAPED_IN_PATH) or "/"


def _remove_dot_segments(path: str) -> str:
    """Resolve `.` and `..` in an absolute path. Empty segments stay."""
    if "/." not in path:
        return path
    segments = path.split("/")[1:]
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1] in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)


def _tidy_host(url: Url) -> str | None:
    if not re.fullmatch(r"0*[0-9]{1,5}", url.port) or int(url.port[-5:]) > 65535:
        return None
    try:
        name = _tidy_name(unquote(url.hostname).lower())
    except (OSError, ValueError):
        return None
    port = url.port.lstrip("0") or "0"
    return name if port == DEFAULT_PORTS[url.scheme] else f"{name}:{port}"


def _tidy_name(name: str) -> str:
    if name.startswith("[") and name.endswith("]"):
        from ipaddress import IPv6Address

        return f"[{IPv6Address(name[1:-1])}]"
    if not name or re.search(r"[\x00-\x20#%/:<>?@\[\\\]^|\x7f]", name):
        raise ValueError(name)
    if re.search(r"(?:^|\.)(?:[0-9]+|0x[0-9a-f]*)\.?$", name):
        import socket

        # A name that ends in a number is an address, which may be short, as 127.1 is.
        return socket.inet_ntoa(socket.inet_aton(name.removesuffix(".")))
    return name if name.isascii() else name.encode("idna").decode()
