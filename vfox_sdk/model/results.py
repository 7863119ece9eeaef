"""What a plugin returns. Field names are the hosts', in snake case."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import field, frozen

from .secrets import redact, redact_headers

# Marks a field that a strict host refuses a result without.
REQUIRED = {"required": True}


def _path_text(path: str | os.PathLike[str]) -> str:
    return os.fspath(path)


@frozen
class Sdk:
    """An installed version of a tool, or one of its additions."""

    name: str = ""
    version: str = ""
    path: str = field(default="", converter=_path_text)
    note: str = ""


def sdk_fields(main: Sdk, additions: Iterable[Sdk] = ()) -> dict[str, Any]:
    """The fields by which the contexts of hooks describe a version."""
    sdk_info = {sdk.name: sdk for sdk in (main, *additions)}
    return {"main": main, "path": main.path, "version": main.version, "sdk_info": sdk_info}


@frozen
class Package:
    """Something to download and install."""

    name: str = ""
    version: str = field(default="", metadata=REQUIRED)
    url: str = field(default="", metadata={"go_name": "Path"}, repr=lambda url: repr(redact(url)))
    headers: Mapping[str, str] = field(factory=dict, hash=False, repr=lambda headers: repr(redact_headers(headers)))
    note: str = ""
    sha256: str = field(default="", metadata={"checksum": True})
    sha512: str = field(default="", metadata={"checksum": True})
    sha1: str = field(default="", metadata={"checksum": True})
    md5: str = field(default="", metadata={"checksum": True})
    addition: tuple["Package", ...] = field(default=(), metadata={"without": ("Package.addition",)})

    # How mise verifies the download's origin.
    attestation: Mapping[str, str] = field(factory=dict, hash=False)

    @property
    def checksum(self) -> tuple[str, str] | None:
        """The algorithm and digest that vfox verifies, if the package has any."""
        digests = (("sha256", self.sha256), ("md5", self.md5), ("sha1", self.sha1), ("sha512", self.sha512))
        return next((pair for pair in digests if pair[1]), None)


@frozen
class Release:
    """A version that can be installed."""

    version: str = field(default="", metadata=REQUIRED)
    note: str = ""
    addition: tuple[Package, ...] = field(default=(), metadata={"without": ("Package.addition",)})
    # On mise: a version such as `nightly` that changes, and the checksum that tells when it has.
    rolling: bool = False
    checksum: str = ""


@frozen(repr=False)
class EnvVar:
    """A variable that using a version sets."""

    key: str = field(default="", metadata=REQUIRED)
    value: str = field(default="", metadata=REQUIRED)

    def __repr__(self) -> str:
        return f"EnvVar(key={self.key!r}, value={redact_headers({self.key: self.value})[self.key]!r})"


@frozen(slots=False, eq=False, repr=False)
class VersionChoice:
    """The version that a hook picks."""

    version: str = ""


@frozen(slots=False, eq=False, repr=False)
class Fingerprint:
    """Facts about an installed version."""

    facts: Mapping[str, str] = field(factory=dict)


@frozen
class ShadowHint:
    """What vfox tells a user whose `PATH` finds another copy of the tool first."""

    match: str = ""
    message: str = ""
    url: str = ""


@frozen
class Metadata:
    """The `PLUGIN` table. A field that the host does not read stays empty."""

    name: str = field(default="", metadata=REQUIRED)
    version: str = field(default="", metadata=REQUIRED)
    description: str = ""
    update_url: str = ""
    manifest_url: str = ""
    homepage: str = ""
    license: str = ""
    min_runtime_version: str = ""
    notes: tuple[str, ...] = ()
    legacy_filenames: tuple[str, ...] = ()
    shadow_hints: tuple[ShadowHint, ...] = ()
    author: str = ""
    depends: tuple[str, ...] = ()
    system_dependencies: tuple[Mapping[str, Any], ...] = field(default=(), hash=False)
