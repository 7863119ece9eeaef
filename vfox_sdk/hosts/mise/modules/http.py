"""The Python side of the `http` module. A failure that `try_get` and its like return is given as nil and a message."""

import os
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import closing
from http import HTTPStatus
from importlib import import_module
from typing import Any

from ....lua.vm import PartServices, Raise
from ....model.errors import TransportError, os_cause
from ....system.web.client import note_broken_body, save
from ....system.web.http import Response, cause_of
from ....system.web.urls import Url
from ..http_client import fetch, sendable_url, shown
from .file import make_parents

_CHARSET = r'(?i)[\w!#$%&\'*+.^`|~-]+/[\w!#$%&\'*+.^`|~-]+(?:;[^;]*)*?; *charset="?([^";]+)'


class Services(PartServices):
    """What `http.lua` asks of Python."""

    def url_problem(self, url: str) -> str | None:
        """Why a request to this URL fails before it is sent, if it does."""
        try:
            sendable_url(url)
        except TransportError as error:
            return cause_of(error)
        return None

    def request(self, method: str, url: str, headers: dict[str, str]) -> tuple[Any, ...]:
        """The status, the headers and the body."""
        try:
            final_url, response = fetch(self.system, method, url, headers)
        except TransportError as error:
            return None, cause_of(error)
        with closing(response):
            received = _last_values(response)
            if method == "HEAD":
                return response.status_code, received
            try:
                body = response.read()
            except TransportError as error:
                return self._body_failure(final_url, error)
        text = _as_utf8(body, received.get("content-type", ""))
        self.system.note_fetched(text)
        return response.status_code, received, text

    def download(self, path: str, url: str, headers: dict[str, str]) -> bool | tuple[None, str]:
        """Save the body as it is, and make the folder for it."""
        try:
            final_url, response = fetch(self.system, "GET", url, headers, download=True)
        except TransportError as error:
            return None, cause_of(error)
        with closing(response):
            if 400 <= response.status_code < 600:
                return None, f"{_status_error(response.status_code)} {shown(final_url)}"
            try:
                make_parents(self.vm, path)
                save(self.system, response, self.system.files.for_writing(path))
            except TransportError as error:
                return self._body_failure(final_url, error)
            except (OSError, ValueError) as error:
                return None, _file_error(error)
        return True

    def _body_failure(self, url: Url, error: TransportError) -> tuple[None, str]:
        return None, f"error decoding response body {shown(url)}: {note_broken_body(self.system, url, error)}"


def _last_values(response: Response) -> dict[str, str]:
    headers = {}
    for name, value in response.headers.lines():
        if not (value.isascii() and value.replace("\t", "").isprintable()):
            raise Raise(f"failed to convert header to a str: the value of {name} is not ASCII", "module")
        headers[name.lower()] = value
    return headers


def _as_utf8(body: bytes, content_type: str) -> bytes:
    """Decode a body as a browser does: by its byte-order mark, or else by its charset."""
    charset = re.match(_CHARSET, content_type)
    label = charset[1].lower() if charset else "utf-8"
    if label == "utf-8" and not body.startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)):
        return body if body.isascii() else body.decode(errors="replace").encode()
    webencodings = import_module("webencodings")
    text: str = webencodings.decode(body, webencodings.lookup(label) or "utf-8")[0]
    return text.encode()


def _status_error(status: int) -> str:
    side = "client" if status < 500 else "server"
    phrase = next((known.phrase for known in HTTPStatus if known == status), "<unknown status code>")
    return f"HTTP status {side} error ({status} {phrase})"


def _file_error(error: OSError | ValueError) -> str:
    if isinstance(error, OSError) and error.errno:
        return f"{os.strerror(error.errno)} (os error {error.errno})"
    return os_cause(error)
