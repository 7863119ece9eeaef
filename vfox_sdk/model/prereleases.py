"""Which versions are surely prereleases.

A generated plugin is stricter: it takes any word that it does not know as stable for a prerelease's. `new` tells it
of more stable words, but never of one of these, so `check` agrees with what it lists first.
"""

import re

PRERELEASE_WORDS = frozenset(
    {
        *("alpha", "beta", "rc", "cr", "ea", "pre", "preview", "prerelease", "milestone", "dev", "devel", "snapshot"),
        *("nightly", "daily", "weekly", "canary", "edge", "next", "test", "experimental", "insider", "insiders"),
        *("unstable", "master", "main", "head", "tip"),
    }
)
# As in 3.13.0a1, 1.0b2 and 9.0.0-M9. Elsewhere such a letter may be a build's, as in 8u392-b08.
_NUMBERED_LETTER = re.compile(r"\d[ab]\d|[.-]m\d")


def version_words(version: str) -> list[str]:
    """Its words, in lower case. Neither the text after a + counts, nor a last letter as in 1.1.1w and 1.0.2zb."""
    return re.findall(r"[a-z]+", re.sub(r"\dz?[a-z]$", "", version.lower().partition("+")[0]))


def is_prerelease(version: str) -> bool:
    """Whether it has one of the usual marks, such as `rc` or `nightly`."""
    has_word = not PRERELEASE_WORDS.isdisjoint(version_words(version))
    return has_word or bool(_NUMBERED_LETTER.search(version.lower().partition("+")[0]))
