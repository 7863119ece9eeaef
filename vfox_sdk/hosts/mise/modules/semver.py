"""The Python side of the `semver` module."""

import re

from ....lua.vm import PartServices

_LARGEST = 2**63 - 1
_WIDTH = len(str(_LARGEST))
_DIGITS = re.compile("[0-9]+")


def _numbers(version: str) -> list[int]:
    """Each run of digits. One that does not fit in 64 bits is left out."""
    runs = [run.lstrip("0") or "0" for run in _DIGITS.findall(version)]
    return [number for run in runs if len(run) <= _WIDTH and (number := int(run)) <= _LARGEST]


def _sort_key(version: str) -> str:
    """Digits that sort as the version does. With no zeros at their end, `1.2` and `1.2.0` are equal."""
    return "".join(str(number).zfill(_WIDTH) for number in _numbers(version)).rstrip("0")


class Services(PartServices):
    """What `semver.lua` asks of Python."""

    parse = staticmethod(_numbers)
    sort_key = staticmethod(_sort_key)

    def ascending_indexes(self, versions: list[str]) -> list[int]:
        """The versions' indexes in Lua, from the lowest version up. Equal ones keep their order."""
        keys = {index: _sort_key(version) for index, version in enumerate(versions, start=1)}
        return sorted(keys, key=keys.__getitem__)
