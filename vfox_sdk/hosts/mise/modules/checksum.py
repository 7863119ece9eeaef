"""The Python side of the `checksum` module."""

import re

from ....lua.vm import PartServices, Raise
from .file import failing_as_mise

_ALGORITHMS = ("sha256", "sha512", "sha1", "md5")


class Services(PartServices):
    """What `checksum.lua` asks of Python."""

    def digest(self, path: str, algorithm: str) -> str:
        """A file's digest, in lower-case hex."""
        algorithm = algorithm.lower()
        if algorithm not in _ALGORITHMS:
            raise Raise(f'unsupported checksum algorithm "{algorithm}": mise has {", ".join(_ALGORITHMS)}', "module")
        with failing_as_mise(path):
            return self.system.digest(path, algorithm)

    def verify(self, path: str, expected: str) -> bool:
        """True if a file has the digest that `ALGORITHM:HEX` gives. It raises if not."""
        algorithm, _, wanted = expected.strip().lower().partition(":")
        if not re.fullmatch("[0-9a-f]+", wanted):
            raise Raise(f'invalid checksum "{expected}": write the algorithm, a colon, and the digest in hex', "module")
        actual = self.digest(path, algorithm)
        if actual != wanted:
            both = f"Expected: {algorithm}:{wanted}\nActual:   {algorithm}:{actual}"
            raise Raise(f"Checksum mismatch for file {path}:\n{both}", "module")
        return True
