"""How mise turns what a user typed into one of the listed versions. It never sorts them."""

import re
from collections.abc import Sequence

from ...model.errors import InputError, PluginError
from .release import RELEASE

_PRERELEASE = (
    r"(?i)[-.](dev|rc|pre)|-(src|latest|stm|milestone|alpha|beta|next|test|nightly|canary|experimental|insider|edge)"
    r"|snapshot|master|\d(alpha|beta|rc)\d*\b"
)
_GIT_REF = r"(ref|tag|branch|rev)[:-](.+)"


def is_prerelease(version: str) -> bool:
    """Whether only its whole name finds this version."""
    return re.search(_PRERELEASE, version) is not None


def git_ref(typed: str) -> str | None:
    """`ref:main` and its like as a hook gets them. mise installs these without asking for the list."""
    found = re.fullmatch(_GIT_REF, typed)
    return f"{found[1]}:{found[2]}" if found else None


def check_typed(typed: str) -> None:
    """Raise an `InputError` for what mise refuses as a version, before it asks the plugin anything."""
    if re.search(r"""^-|\.\.|[\x00-\x1f\x7f"'`\\$]""", typed):
        raise InputError(f"{RELEASE} refuses the version {typed!r}: it has a leading `-`, `..`, a quote, `\\` or `$`")
    if ":" in typed and not (git_ref(typed) or re.match(r"(prefix|sub-[0-9]+(\.[0-9]+)*):.", typed)):
        raise InputError(f"{typed!r} is no version; before a colon may stand ref, tag, branch, rev, prefix or sub-N")


def _pattern(typed: str) -> str:
    """Matches the versions that start with `typed` and then a separator. A `v` before a number does not count."""
    if typed == "latest":
        return r"v?[0-9].*"
    start = re.escape(typed)
    if typed[:1].isdigit():
        start = f"v?{start}"
    elif typed[:1] in ("v", "V"):
        start = f"{typed[0]}?{re.escape(typed[1:])}"
    is_number = re.match(r"[vV]?[0-9]", typed)
    return start + (".*" if typed.endswith("-") else "([-.+].+)?" if is_number else "([-.].+)?")


def _newest_match(typed: str, newest_first: Sequence[str], prereleases: bool) -> str | None:
    matching = filter(re.compile(_pattern(typed)).fullmatch, newest_first)
    return next(
        (version for version in matching if prereleases or version == typed or not is_prerelease(version)), None
    )


def find_version(typed: str, newest_first: Sequence[str], *, prereleases: bool = False) -> str | None:
    """The version that `typed` stands for, if it stands for any of these."""
    if typed in newest_first:
        return typed
    form, _, rest = typed.partition(":")
    if form == "prefix" and rest:
        return _newest_match(rest, newest_first, prereleases)
    found = _newest_match(typed, newest_first, prereleases)
    if found is None and typed == "latest":
        return next((version for version in newest_first if prereleases or not is_prerelease(version)), None)
    return found


def resolve_version(typed: str, newest_first: Sequence[str], *, prereleases: bool = False) -> str:
    """What the install hook is asked for. Text that matches nothing goes on unchanged."""
    if earlier := re.fullmatch(r"sub-([0-9.]+):(.+)", typed):
        distance, base = earlier.groups()
        base = resolve_version(base, newest_first, prereleases=prereleases) if base == "latest" else base
        typed = _subtract(base, distance)
    found = find_version(typed, newest_first, prereleases=prereleases)
    if found is None and typed == "latest":
        raise PluginError("the plugin lists only prereleases" if newest_first else "the plugin lists no version")
    if found is None and typed.startswith("prefix:"):
        raise PluginError(f"the plugin lists no version for {typed}")
    return found or typed


def _subtract(version: str, distance: str) -> str:
    """The prefix that `sub-<distance>:<version>` asks for: 3.1.4 less 0.1 is 3.0, and less 0.2 it is 2."""
    numbers: list[int] = []
    for part, less in zip(version.split("."), distance.split("."), strict=False):
        if not re.fullmatch(r"[0-9]{1,18}", part):
            raise PluginError(f"cannot subtract {distance} from {version}, which is not a number")
        if int(part) < int(less):
            # Borrow from the nearest number before it that is not 0, and end there.
            while numbers and numbers[-1] == 0:
                numbers.pop()
            return ".".join(map(str, [*numbers[:-1], numbers[-1] - 1] if numbers else [0]))
        numbers.append(int(part) - int(less))
    return ".".join(map(str, numbers))


def by_number(version: str) -> list[int]:
    """A sort key for installed versions, which have no list to give them an order."""
    return [int(digits) for digits in re.findall(r"[0-9]{1,18}", version)]
