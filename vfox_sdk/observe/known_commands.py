"""The true answers to the commonest questions that plugins ask about the machine."""

import re

from ..model.platform import Platform
from ..system.programs.commands import CommandResult

_MACHINES = {"amd64": "x86_64", "arm64": "aarch64", "386": "i686", "arm": "armv7l"}
OS_RELEASE = 'NAME="Ubuntu"\nID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\nVERSION_CODENAME=noble'
_FACTS = {
    "linux": {
        "ldd --version": "ldd (GNU libc) 2.39",
        "getconf GNU_LIBC_VERSION": "glibc 2.39",
        "cat /etc/os-release": OS_RELEASE,
    },
    "darwin": {"sw_vers -productVersion": "15.0"},
}


def known_result(line: str, platform: Platform) -> CommandResult | None:
    """What the command gives on a platform, or None if it is no such question."""
    question = re.split(r" 2>| \| head\b", line, maxsplit=1)[0].strip()
    system = platform.os.capitalize()
    machine = "arm64" if platform == ("darwin", "arm64") else _MACHINES.get(platform.arch, platform.arch)
    facts = {"uname": system, "uname -s": system, "uname -m": machine, **_FACTS.get(platform.os, {})}
    if question not in facts:
        return None
    return CommandResult(1) if platform.os == "windows" else CommandResult(0, facts[question] + "\n")


def usual_variables(platform: Platform) -> dict[str, str]:
    """Those that every real machine has."""
    if platform.os != "windows":
        return {"PATH": "/usr/bin:/bin", "USER": "user", "SHELL": "/bin/sh"}
    return {
        "PATH": r"C:\Windows\System32",
        "USERNAME": "user",
        "COMSPEC": r"C:\Windows\System32\cmd.exe",
        "SYSTEMROOT": r"C:\Windows",
        "PROCESSOR_ARCHITECTURE": "x86" if platform.arch == "386" else platform.arch.upper(),
    }
