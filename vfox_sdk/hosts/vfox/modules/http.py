"""The Python side of the `http` module."""

from contextlib import closing
from typing import Any

from ....lua.vm import PartServices
from ....model.errors import TransportError, os_cause
from ....system.web.client import note_broken_body, save
from ....system.web.http import canonical_headers, cause_of
from ..http_client import fetch


def _headers(agent: str | bool, names_and_values: tuple[str, ...]) -> dict[str, str]:
    headers = canonical_headers(zip(names_and_values[::2], names_and_values[1::2], strict=True))
    if isinstance(agent, str) and not headers.get("User-Agent"):
        headers["User-Agent"] = agent
    return headers


class Services(PartServices):
    """What `http.lua` asks of Python."""

    def request(self, method: str, url: str, agent: str | bool, *headers: str) -> tuple[Any, ...]:
        """The status, the headers, the length and the body, or nil and why there are none."""
        try:
            final_url, response = fetch(self.system, method, url, _headers(agent, headers))
        except TransportError as error:
            return None, cause_of(error)
        try:
            body = response.read()
        except TransportError as error:
            return None, note_broken_body(self.system, final_url, error)
        # Go keeps this one to itself.
        received = {name: value for name, value in response.headers.items() if name != "Transfer-Encoding"}
        return response.status_code, received, response.content_length, None if method == "HEAD" else body

    def download(self, path: str, url: str, agent: str | bool, *headers: str) -> bool | tuple[None, str]:
        """Save the body of any status but 404."""
        try:
            final_url, response = fetch(self.system, "GET", url, _headers(agent, headers), download=True)
        except TransportError as error:
            return None, cause_of(error)
        with closing(response):
            if response.status_code == 404:
                return None, "file not found"
            try:
                save(self.system, response, self.system.files.for_writing(path))
            except TransportError as error:
                return None, note_broken_body(self.system, final_url, error)
            except (OSError, ValueError) as error:
                return None, f"open {path}: {os_cause(error)}"
        return True
