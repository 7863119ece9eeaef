"""Mask a body in whatever form it came: as text in some encoding, compressed for the transfer, or binary."""

import gzip
import hashlib
import json
import mmap
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...model import limits
from ...model.credentials import MASK
from ...model.errors import VfoxSdkError
from ...model.secrets import Secrets
from ...model.text import to_bytes
from ..web.compression import DECODERS
from ..web.http import Request, Response, learn_credentials
from .answers import Answer, Spool

# This much of a download says whether it is text.
_SAMPLE_SIZE = 4096


class Text(NamedTuple):
    """A body as text, and how to make bytes of it again."""

    text: str
    encoding: str
    is_gzipped: bool

    def encode(self, text: str) -> bytes:
        """Another text, in the form that this one came in."""
        data = text.encode(self.encoding, "surrogateescape")
        return gzip.compress(data, mtime=0) if self.is_gzipped else data


def _decode(data: bytes, is_gzipped: bool) -> Text | None:
    """None for binary data. Bytes that are not UTF-8 survive, so text in Latin-1 and its like is searched too."""
    try:
        if is_gzipped:
            data = Response(body=DECODERS["gzip"](iter([data]))).read()
        # ASCII in UTF-16 or UTF-32 always comes with zero bytes. Without any, a byte-order mark is only stray bytes.
        encoding = json.detect_encoding(data).removesuffix("-sig") if b"\0" in data else "utf-8"
        text = data.decode(encoding, "surrogateescape")
    except (UnicodeError, VfoxSdkError):
        return None
    return None if "\0" in text else Text(text, encoding, is_gzipped)


def text_of(answer: Answer) -> Text | None:
    """An answer's body, unless it is binary."""
    is_gzipped = answer.headers.get("Content-Encoding", "").lower() == "gzip"
    if isinstance(answer.body, bytes):
        return _decode(answer.body, is_gzipped)
    with answer.body.open("rb") as file:
        sample = file.read(_SAMPLE_SIZE)
    if answer.body.stat().st_size > limits.BODY_SIZE or not (is_gzipped or _decode(sample, False)):
        return None
    return _decode(answer.body.read_bytes(), is_gzipped)


class Bodies:
    """The bodies of a run's answers."""

    def __init__(self, spool: Spool, answers: list[Answer]) -> None:
        self._spool = spool
        self._texts = {id(answer): text_of(answer) for answer in answers}

    def texts(self) -> Iterator[str]:
        """The bodies that are text."""
        return (body.text for body in self._texts.values() if body)

    def stored(self, answer: Answer, request: Request, mask: Callable[[str], str]) -> tuple[str, str]:
        """A masked body: its text if that can stand in the recording itself, or else the name of its side file."""
        # What an env hook got is made up by now, and a mask would only keep the plugin from parsing it.
        body = text_of(answer) if request.origin else self._texts[id(answer)]
        if body and isinstance(answer.body, bytes) and _is_plain_utf8(body):
            return body.text if request.origin else mask(body.text), ""
        file = answer.body if isinstance(answer.body, Path) else self._spool.add([answer.body])
        if request.origin:
            return "", file.name
        if body and (masked := mask(body.text)) != body.text and not self._is_published(file):
            file = self._spool.add([body.encode(masked)])
        return "", self._without_credentials_of(request, file).name

    def _is_published(self, file: Path) -> bool:
        """Whether an answer gives the file's checksum. Then it is the same for everyone, and must stay as it is."""
        data = file.read_bytes()
        digests = (hashlib.new(name, data, usedforsecurity=False) for name in ("sha256", "sha512", "sha1", "md5"))
        return any(digest.hexdigest() in self._checksums for digest in digests)

    @cached_property
    def _checksums(self) -> set[str]:
        return {found.lower() for text in self.texts() for found in re.findall(r"[0-9a-fA-F]{32,}", text)}

    def _without_credentials_of(self, request: Request, file: Path) -> Path:
        """Overwrite the request's own credentials with as many bytes, which keeps an archive's structure."""
        values = sorted(map(to_bytes, learn_credentials(Secrets(), request).certain), key=len, reverse=True)
        if not values or not file.stat().st_size:
            return file
        with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_COPY) as data:
            is_changed = False
            for value in values:
                start = data.find(value, 0)
                while start >= 0:
                    data[start : start + len(value)] = MASK.encode().ljust(len(value), b"*")
                    is_changed = True
                    start = data.find(value, start + len(value))
            return self._spool.add(iter(lambda: data.read(limits.MIB), b"")) if is_changed else file


def _is_plain_utf8(body: Text) -> bool:
    has_stray_bytes = not body.text.isascii() and re.search("[\udc80-\udcff]", body.text)
    return body.encoding == "utf-8" and not body.is_gzipped and not has_stray_bytes
