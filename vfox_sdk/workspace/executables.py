"""Tell from a file's name, mode and first bytes whether it is a program for a platform."""

import os
import re

from ..model.platform import Platform
from ..system.programs.program_headers import HEAD_SIZE, SCRIPT_STARTS, binary_target

_WINDOWS_SCRIPTS = (".bat", ".cmd", ".ps1")
_WINDOWS_BINARIES = (".exe", ".com")
# Files that often have execute permission, as all do in some archives, and that nobody runs.
_LIBRARY = r"(?i).*\.(so(\.\d+)*|dylib|dll|a)"
_DOCUMENT = (
    r"(?i)(readme|licen[cs]e|copying|notice|changelog|authors|version|makefile)\b.*"
    r"|.*\.(md|txt|rst|json|ya?ml|toml|ini|conf|h|sha\d+|sig|asc|bat|cmd|ps1)"
)
_PACKED_MAGIC = (
    b"\x1f\x8b",
    b"PK\x03\x04",
    b"\xfd7zXZ",
    b"BZh",
    b"\x28\xb5\x2f\xfd",
    b"7z\xbc\xaf",
    b"!<arch>",
    b"xar!",
)

# The other architectures that a platform runs, by itself or under emulation.
_ALSO_RUNS = {
    "linux/amd64": ("386",),
    "linux/arm64": ("arm",),
    "linux/ppc64le": ("ppc64",),
    "darwin/arm64": ("amd64",),
    "windows/amd64": ("386",),
    "windows/arm64": ("amd64", "386"),
}


def why_no_program(path: str, platform: Platform, *, assume_executable: bool = False) -> str | None:
    """Why `platform` could not run this file from the `PATH`, in words that follow its name. None if it could."""
    with open(path, "rb") as file:
        head = file.read(HEAD_SIZE)
    if head.startswith(_PACKED_MAGIC) or head[257:262] == b"ustar":
        return "is still packed"
    if built_for := binary_target(head):
        system, arch = built_for
        is_other_system = system != platform.os and (system != "linux" or platform.os in ("darwin", "windows"))
        if is_other_system or arch not in (None, platform.arch, *_ALSO_RUNS.get(str(platform), ())):
            return f"is built for {system}/{arch}" if arch else f"is built for {system}"
    name = os.path.basename(path)
    if re.match(rb"\s*<[!?A-Za-z]", head):
        # A download that failed with status 200 is such a page.
        return "is no program"
    if platform.os == "windows":
        has_suffix = name.lower().endswith(_WINDOWS_BINARIES + _WINDOWS_SCRIPTS)
        return None if has_suffix else "does not end with .exe, .cmd or .bat"
    if built_for and re.fullmatch(_LIBRARY, name):
        return "is a library"
    if not (built_for or _is_script(name, head)):
        return "is no program"
    # Windows keeps no modes, so there they can't be judged.
    has_permission = assume_executable or os.name == "nt" or os.stat(path).st_mode & 0o111
    return None if has_permission else "has no execute permission"


def _is_script(name: str, head: bytes) -> bool:
    """A shell runs text that has no `#!` too."""
    is_text = b"\0" not in head and not head.lstrip().startswith(b"{")
    return head.startswith(SCRIPT_STARTS) or (is_text and not re.fullmatch(_DOCUMENT, name))
