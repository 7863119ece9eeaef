"""What the HTTP clients of all hosts share."""

import os
from collections.abc import Callable

from ..model.errors import InputError, VfoxSdkError
from .http import Request, Response
from .outputs import replacing
from .progress import download_progress
from .system import System, discard


def send(system: System, request: Request) -> Response:
    """Log one request, and give the transport's answer."""
    system.requests.append(request)
    asked = f"{request.method} {request.url}"
    try:
        response: object = system.http(request)
    except VfoxSdkError as error:
        system.note_failure(asked, error)
        raise
    if not isinstance(response, Response):
        raise InputError(f"the HTTP handler must return a Response, not {type(response).__name__}")
    system.note_activity(asked, str(response.status_code))
    return response


def save(system: System, response: Response, path: str, observe: Callable[[bytes], object] = discard) -> None:
    """Stream a body into a file, which appears whole or not at all."""
    with replacing(path) as file, download_progress(os.path.basename(path), response.content_length) as advance:
        for chunk in response.chunks():
            system.deadline.check()
            file.write(chunk)
            observe(chunk)
            advance(len(chunk))
