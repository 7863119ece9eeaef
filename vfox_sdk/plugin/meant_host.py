"""The host that a plugin's author means, where no setting names one."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from ..hosts import find_kind
from ..lua.syntax.tokens import Tokens

_LONGEST_READ = 1 << 20
# What shows a host in use. The words "mise plugin" alone are prose more often than a command.
_MISE_PLUGIN_COMMANDS = r"install|add|link|ls|list|update|upgrade|uninstall|remove|rm|i|a|ln|-+\w+"
_COMMANDS = {
    "vfox": r"add|install|i|use|u",
    "mise": rf"install|i|use|u|(?:plugins?|p)[ \t]+(?:{_MISE_PLUGIN_COMMANDS})",
}
_MANIFEST_URL = r"""\bmanifestUrl(?:["'] \])? = (?!""|''|nil\b)"""


class MeantHost(NamedTuple):
    """A host's name, and why it is taken, in words that follow "since"."""

    name: str
    reason: str
    # No other host could load the plugin; or the plugin shows this one; or it shows none.
    basis: Literal["forced", "shown", "default"] = "shown"


def find_meant_host(directory: str) -> MeantHost:
    """What the plugin requires is no sign: one for vfox that requires `cmd` by mistake must fail there."""
    if (kind := find_kind(directory)) != "tool":
        return MeantHost("mise", f"only mise has {kind} plugins", "forced")
    if not os.path.exists(os.path.join(directory, "metadata.lua")):
        return MeantHost("vfox", "mise does not load a plugin with these files", "forced")
    shown = documented_hosts(directory)
    if "vfox" in shown:
        return MeantHost("vfox", shown["vfox"])
    if _has_manifest_url(directory):
        return MeantHost("vfox", "the metadata has a manifestUrl")
    if "mise" in shown:
        return MeantHost("mise", shown["mise"])
    text = " ".join(_readme_text(directory, name) for name in _readmes(directory)).lower()
    if re.search(r"\bmise[ -]plugin", text) and "vfox" not in text:
        return MeantHost("mise", "the README speaks of a mise plugin, and never of vfox")
    return MeantHost("vfox", "no README shows a mise command", "default")


def documented_hosts(directory: str) -> dict[str, str]:
    """Each host that a README shows a command of, with words that say where."""
    found: dict[str, str] = {}
    for name in _readmes(directory):
        text = _readme_text(directory, name)
        for host in _COMMANDS.keys() - found.keys():
            if command := re.search(rf"(?<![\w-]){host}(?:\.exe)?[ \t]+(?:{_COMMANDS[host]})(?![\w-])", text, re.ASCII):
                found[host] = f"{name} shows `{' '.join(command[0].split())}`"
    return found


def _readmes(directory: str) -> list[str]:
    """All at the top, translations too, or else those where GitHub looks as well."""
    for folder in ("", ".github/", "docs/"):
        if names := sorted(_readme_names(os.path.join(directory, folder)), key=lambda name: (len(name), name)):
            return [folder + name for name in names]
    return []


def _readme_names(folder: str) -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from (entry.name for entry in entries if re.match("read.?me", entry.name, re.I) and entry.is_file())


def _readme_text(directory: str, name: str) -> str:
    # All that we look for is ASCII, which without NULs reads the same in UTF-16.
    text = _read(directory, name).replace("\0", "")
    # A command that was copied from a web page has no-break spaces.
    return re.sub("\xc2?\xa0|&nbsp;", " ", text)


def _has_manifest_url(directory: str) -> bool:
    """Whether the code sets one. Templates leave it empty, or in a comment."""
    sources = (_read(directory, name) for name in ("metadata.lua", "main.lua"))
    codes = (
        " ".join(Tokens(source.removeprefix("\xef\xbb\xbf")).texts) for source in sources if "manifestUrl" in source
    )
    return any(re.search(_MANIFEST_URL, code) for code in codes)


def _read(directory: str, name: str) -> str:
    """The start of a file, a character for each byte, or nothing."""
    with suppress(OSError), open(os.path.join(directory, name), encoding="latin-1") as file:
        return file.read(_LONGEST_READ)
    return ""
