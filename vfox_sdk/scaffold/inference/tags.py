"""Split a tag into a version and the text before it."""

import re

from attrs import frozen

from .builds import CHANGING_PART, squash
from .vocabulary import PRERELEASE_WORDS

# Tried in turn. In each, the version is what the generated Lua takes for {version}.
_FORMS = [
    re.compile(rf"(?P<prefix>{prefix})(?P<version>{start}[\w.+-]*)", re.ASCII)
    for prefix, start in (
        (r"[vV]?", r"\d(?!\d*[a-zA-Z]{2,}[-_/@]v?\d+\.)"),
        (r"[^*{}]*?", r"\d+\.\d"),
        (r"[^*{}]*?[-_/@.][vV]?", r"\d"),
        (r"[a-zA-Z]+", r"\d"),
    )
]


@frozen
class Tag:
    """A tag that has a version."""

    prefix: str
    version: str

    @property
    def pattern(self) -> str:
        """Its entry in the config's `tags`."""
        return self.prefix + "{version}"

    @property
    def series(self) -> str:
        """What the prefix names, such as "cli" in cli/v1.0 and @scope/cli@1.0. It is empty for 1.0, v1.0 and r27."""
        name = squash(re.sub(r"^@[^/]*/|(^|[-_/@.])[vV]\.?$", "", self.prefix))
        return "" if len(name) == 1 or name in ("release", "rel", "version", "ver", "stable", "build") else name

    @property
    def first_number(self) -> float:
        """The number that its version starts with. `int` would refuse one of thousands of digits."""
        return float(re.split(r"\D", self.version)[0])

    @property
    def has_prerelease_prefix(self) -> bool:
        """Whether it starts as nightly-2024.01.01 does."""
        return _has_prerelease_word(re.findall(r"[a-z]{2,}", self.prefix.lower()))

    @property
    def words(self) -> list[str]:
        """The words in its version that could make it a prerelease, as the generated Lua finds them."""
        return re.findall(r"[a-z]+", re.sub(r"\dz?[a-z]$", "", self.version.lower().partition("+")[0]))

    @property
    def is_prerelease(self) -> bool:
        """Whether the tag itself says that it is one, or names a commit."""
        has_commit = any(re.search("[a-z]", part) for part in CHANGING_PART.findall(self.version.partition("+")[0]))
        return self.has_prerelease_prefix or has_commit or _has_prerelease_word(self.words)


def _has_prerelease_word(words: list[str]) -> bool:
    return any(re.fullmatch(PRERELEASE_WORDS, word) for word in words)


def read_tag(text: str) -> Tag | None:
    """The parts of a tag, or None if it has no version, like "nightly"."""
    for form in _FORMS:
        if found := form.fullmatch(text):
            return Tag(found["prefix"], found["version"])
    return None
