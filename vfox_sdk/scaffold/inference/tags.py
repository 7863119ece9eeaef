"""Split a tag into a version and the text before it."""

import re

from attrs import frozen

from ...model.prereleases import PRERELEASE_WORDS, is_prerelease, version_words
from .builds import CHANGING_PART, squash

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
        return not (PRERELEASE_WORDS | {"latest"}).isdisjoint(re.findall(r"[a-z]+", self.prefix.lower()))

    @property
    def is_prerelease(self) -> bool:
        """Whether the tag itself says that it is one, or names a commit."""
        has_commit = any(re.search("[a-z]", part) for part in CHANGING_PART.findall(self.version.partition("+")[0]))
        # A plugin that took these for stable would take 3.13.0a1 and a rolling 2.0-latest too.
        has_doubtful_word = not {"a", "b", "m", "latest"}.isdisjoint(version_words(self.version))
        return self.has_prerelease_prefix or has_commit or has_doubtful_word or is_prerelease(self.version)


def sort_key(version: str) -> str:
    """Text that sorts as the versions do in a generated plugin."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), version)


def read_tag(text: str) -> Tag | None:
    """The parts of a tag, or None if it has no version, like "nightly"."""
    for form in _FORMS:
        if found := form.fullmatch(text):
            return Tag(found["prefix"], found["version"])
    return None
