"""A repository and its releases, whichever forge has them."""

from collections.abc import Mapping
from typing import Literal

from attrs import field, frozen


@frozen
class Asset:
    """A file of a release."""

    name: str
    url: str
    size: int = 0
    # GitHub's own checksum, which only newer files have.
    digest: str | None = None


@frozen(eq=False)
class Release:
    """A published release, or a bare tag."""

    tag: str
    is_prerelease: bool = False
    assets: Mapping[str, Asset] = field(factory=dict, repr=False)


@frozen
class Listing:
    """Where a plugin reads the versions, and what was there: releases from the newest to the oldest, or tags."""

    kind: Literal["releases", "tags"]
    url: str
    releases: tuple[Release, ...]
    # How many releases to ask for at once, if the server can't give a page of the usual size.
    page_size: int | None = None


@frozen
class Repository:
    """What a forge says of a repository."""

    # OWNER/NAME as the forge spells it today. On GitLab the owner may be a group with subgroups.
    full_name: str
    description: str
    is_private: bool
