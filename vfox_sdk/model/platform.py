"""Platforms, by Go's names."""

import os
import sys
from functools import cache
from typing import NamedTuple

from .errors import InputError


class Platform(NamedTuple):
    """A system and an architecture."""

    os: str
    arch: str

    def __str__(self) -> str:
        return f"{self.os}/{self.arch}"


SYSTEMS = (
    "linux",
    "darwin",
    "windows",
    "freebsd",
    "netbsd",
    "openbsd",
    "dragonfly",
    "solaris",
    "illumos",
    "aix",
    "android",
)
ARCHITECTURES = (
    *("amd64", "arm64", "386", "arm", "loong64", "ppc64", "ppc64le", "riscv64", "s390x"),
    *("mips", "mipsle", "mips64", "mips64le"),
)
COMMON_PLATFORMS = tuple(
    Platform(system, arch) for system in ("linux", "darwin", "windows") for arch in ("amd64", "arm64")
)


def parse_platform(text: str) -> Platform:
    """Read `linux/amd64`, in any letter case."""
    system, _, arch = text.lower().partition("/")
    if not (system and arch):
        raise InputError(f"{text!r} is not a platform such as linux/amd64")
    return Platform(system, arch)


@cache
def native_platform() -> Platform:
    """The platform of this machine."""
    if sys.platform == "win32":
        machine = os.environ.get("PROCESSOR_ARCHITECTURE", "amd64").lower()
    else:
        machine = os.uname().machine.lower()
    names = {"x86_64": "amd64", "aarch64": "arm64", "i386": "386", "i686": "386", "x86": "386", "armv7l": "arm"}
    system = "windows" if sys.platform == "win32" else sys.platform.rstrip("0123456789")
    return Platform(system, names.get(machine, machine))


def choose_platform(system: str | None, arch: str | None) -> Platform:
    """The platform to pose as. What is left out is this machine's."""
    return Platform(system or native_platform().os, arch or native_platform().arch)
