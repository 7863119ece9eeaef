"""Tell from a program's first bytes which platform it is built for."""

import re
from typing import NamedTuple

# Enough for the header of a PE file, which follows a stub for DOS.
HEAD_SIZE = 4096
# A program of Cosmopolitan's starts as one for Windows does, and is a shell script too.
SCRIPT_STARTS = (b"#!", b"MZqFpD")

# Each format's numbers for Go's architectures.
_ELF_MACHINES = {
    3: "386",
    40: "arm",
    62: "amd64",
    183: "arm64",
    21: "ppc64",
    22: "s390x",
    243: "riscv64",
    258: "loong64",
}
_PE_MACHINES = {0x14C: "386", 0x1C4: "arm", 0x8664: "amd64", 0xAA64: "arm64"}
# The magic for 64 or 32 bits, and the processor's family.
_MACH_O_STARTS = {b"\xcf\xfa\xed\xfe\x07": "amd64", b"\xcf\xfa\xed\xfe\x0c": "arm64", b"\xce\xfa\xed\xfe\x07": "386"}
# A Java class starts with the same four bytes, and has its version where this has its few architectures.
_UNIVERSAL_MAGIC = re.compile(rb"\xca\xfe\xba[\xbe\xbf]\0\0\0[\0-\x08]")


class Target(NamedTuple):
    """What a binary is built for."""

    os: str
    # None for a universal binary, and for a processor that is not known here.
    arch: str | None


def binary_target(head: bytes) -> Target | None:
    """The target of an ELF, Mach-O or PE file. ELF counts as Linux's."""
    if head.startswith(b"\x7fELF"):
        is_big_endian = head[5:6] == b"\2"
        return Target("linux", _ELF_MACHINES.get(int.from_bytes(head[18:20], "big" if is_big_endian else "little")))
    if head[:5] in _MACH_O_STARTS:
        return Target("darwin", _MACH_O_STARTS[head[:5]])
    if _UNIVERSAL_MAGIC.match(head):
        return Target("darwin", None)
    if head.startswith(b"MZ") and not head.startswith(SCRIPT_STARTS):
        header = int.from_bytes(head[0x3C:0x40], "little")
        return Target("windows", _PE_MACHINES.get(int.from_bytes(head[header + 4 : header + 6], "little")))
    return None
