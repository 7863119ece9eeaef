"""What can be told about a version from its text alone, and which versions are worth trying."""

import re
from collections.abc import Sequence

_NUMBERS = re.compile(r"[0-9]{1,18}(?:\.[0-9]{1,18})*")
_MOST_SUFFIX_FORMS = 12


def numbers(version: str) -> tuple[int, ...]:
    """The first dotted number, so that `v1.10.0+3` gives (1, 10, 0)."""
    found = _NUMBERS.search(version)
    return tuple(map(int, found[0].split("."))) if found else ()


def flavour(version: str) -> str:
    """What is left around that number, without a build number: `-zulu` for `21.0.1+12-zulu`."""
    return re.sub(r"\+[\d.]+|^v", "", _NUMBERS.sub("", version, count=1))


def sample(versions: Sequence[str], size: int) -> list[str]:
    """The newest half of `size`, and an even spread of the older ones that ends with the oldest."""
    unique = list(dict.fromkeys(versions))
    newest_count = (size + 1) // 2
    newest, older = unique[:newest_count], unique[newest_count:]
    spread_count = size - newest_count if older else 0
    spread = [older[(len(older) * step - 1) // spread_count] for step in range(1, spread_count + 1)]
    return list(dict.fromkeys(newest + spread))


def other_forms(versions: Sequence[str], tried: Sequence[str]) -> list[str]:
    """The first version with each form of suffix that none of `tried` has. `-rc1` and `-rc2` are one form."""

    def form(version: str) -> str:
        return _NUMBERS.sub("0", version)

    seen, found = set(map(form, tried)), []
    for version in versions:
        if form(version) not in seen:
            seen.add(form(version))
            found.append(version)
    return found[:_MOST_SUFFIX_FORMS]


def prefixes(versions: Sequence[str]) -> list[str]:
    """What users type for "the newest of a series", and is not listed itself.

    That is the newest plain version without its last number, and its first number alone. A prefix such as `1.1` is
    added if `1.10` is listed before it, since a plugin that compares plain text then picks the wrong series.
    """
    plain = [version for version in versions if "." in version and _NUMBERS.fullmatch(version)]
    series = list(dict.fromkeys(version.rpartition(".")[0] for version in plain))
    found = [*series[:1], *(each.partition(".")[0] for each in series[:1])]
    earlier: set[str] = set()
    for each in series:
        if each in earlier:
            found.append(each)
            break
        earlier.add(each[:-1])
    listed = set(versions)
    return [prefix for prefix in dict.fromkeys(found) if prefix not in listed]
