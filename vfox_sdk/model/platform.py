"""Platforms, by Go's names."""

import os
import sys
from functools import cache
from typing import NamedTuple

from .errors import InputError


class Platform(NamedTuple):
    os: str
    arch: str

    def __str__(self) -> str:
        return f"{self.os}/{self.arch}"


COMMON_PLATFORMS = tuple(
    Platform(system, arch) for system in ("linux", "darwin", "windows") for arch in ("amd64", "arm64")
)


def parse_platform(text: str) -> Platform:
    system, _, arch = text.lower().partition("/")
    if not (system and arch):
        raise InputError(f"{text!r} is not a platform such as linux/amd64")
    return Platform(system, arch)


@cache
def native_platform() -> Platform:
    if sys.platform == "win32":
        machine = os.environ.get("PROCESSOR_ARCHITECTURE", "amd64").lower()
    else:
        machine = os.uname().machine.lower()
    names = {"x86_64": "amd64", "aarch64": "arm64", "i386": "386", "i686": "386", "x86": "386", "armv7l": "arm"}
    system = "windows" if sys.platform == "win32" else sys.platform.rstrip("0123456789")
    return Platform(system, names.get(machine, machine))
