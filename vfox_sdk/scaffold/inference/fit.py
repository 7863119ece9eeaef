"""What was made of an upstream: the data of a config, and what the author is told."""

from collections.abc import Mapping

from attrs import field, frozen

from ...model.platform import Platform
from .checksum_files import ChecksumSource
from .layout import Layout
from .repositories import Listing, Release, Repository


@frozen
class PlatformFit:
    """What was chosen for one platform."""

    # The config's patterns.
    assets: tuple[str, ...]
    paths: tuple[str, ...]
    checksums: ChecksumSource
    # The file in the newest release, or "" if it has none.
    file: str
    # The patterns that come first where the host names the C library: "gnu" or "musl".
    by_libc: Mapping[str, tuple[str, ...]] = field(factory=dict)
    # The ending that says how the download is packed, if its URL lacks it.
    ending: str = ""
    # Why the file may not run here. The platform is then not among those that must work.
    doubt: str = ""


@frozen
class Server:
    """How the server behaves that has the downloads, where the config has their URLs."""

    # Whether HEAD tells a file that it has from one that it lacks.
    answers_head: bool
    # The oldest version that it has, if older ones are listed.
    oldest: str
    # The oldest version that has a checksum file, if older ones are listed.
    checksums_since: str
    # As many of the newest releases as there are requests left to try.
    sample: tuple[Release, ...]


@frozen
class Fit:
    """What `new --from` made of a repository."""

    repository: Repository
    listing: Listing
    # The tool's releases that some platform can install, with the stable ones first.
    releases: tuple[Release, ...]
    # The one whose files were looked at.
    newest: Release
    tags: tuple[str, ...]
    prerelease_tags: tuple[str, ...]
    stable_words: tuple[str, ...]
    layout: Layout
    # The parts of the library that unpack the downloads.
    needs: frozenset[str]
    platforms: Mapping[Platform, PlatformFit]
    # Why the newest release gives a platform no file.
    left_out: Mapping[Platform, str]
    # None if the files are the releases' own.
    server: Server | None = None
    notes: tuple[str, ...] = ()
