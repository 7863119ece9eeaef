"""Undo a body's `Content-Encoding` piece by piece, so that a small body can't fill the memory in one step."""

import zlib
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

from ...model import limits
from .http import FinalRefusal

CUT_OFF = "unexpected EOF: the body was cut off"

Decoder = Callable[[Iterator[bytes]], Iterator[bytes]]


def _inflate(window_bits: int, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A body may be several compressed streams, one after another."""
    stream = None
    for data in chunks:
        while data:
            if stream is None or stream.eof:
                stream = zlib.decompressobj(window_bits)
            try:
                yield stream.decompress(data, limits.MIB)
            except zlib.error as error:
                raise _damaged(error) from None
            data = stream.unused_data if stream.eof else stream.unconsumed_tail
    if stream is not None:
        yield stream.flush()
        _check_finished(stream.eof)


def _undo_zstd(chunks: Iterator[bytes]) -> Iterator[bytes]:
    from ..archives.readers import ZSTD_MODULE

    zstd = import_module(ZSTD_MODULE)
    stream = None
    for data in chunks:
        while data or (stream is not None and not stream.eof and not stream.needs_input):
            if stream is None or stream.eof:
                stream = zstd.ZstdDecompressor()
            try:
                yield stream.decompress(data, limits.MIB)
            except zstd.ZstdError as error:
                raise _damaged(error) from None
            data = stream.unused_data
    _check_finished(stream is None or stream.eof)


def _undo_brotli(chunks: Iterator[bytes]) -> Iterator[bytes]:
    brotli = import_module("brotli")
    stream = None
    for data in filter(None, chunks):
        stream = stream or brotli.Decompressor()
        try:
            piece = stream.process(data, output_buffer_limit=limits.MIB)
            while piece:
                yield piece
                piece = b"" if stream.is_finished() else stream.process(b"", output_buffer_limit=limits.MIB)
        except brotli.error as error:
            raise _damaged(error) from None
    _check_finished(stream is None or stream.is_finished())


def _damaged(error: Exception) -> FinalRefusal:
    return FinalRefusal(f"the compressed body is damaged: {error}")


def _check_finished(is_finished: bool) -> None:
    if not is_finished:
        raise FinalRefusal(CUT_OFF)


# Each raises a `TransportError` for a body that is damaged or cut off.
DECODERS: dict[str, Decoder] = {
    "gzip": partial(_inflate, 16 + zlib.MAX_WBITS),
    "deflate": partial(_inflate, zlib.MAX_WBITS),
    "zstd": _undo_zstd,
    "br": _undo_brotli,
}
