"""Ask a server for the checksum file that lies beside a link."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urljoin

from ...lua.checksum_files import checksum_in
from .builds import read_name
from .checksum_files import ChecksumSource
from .downloads import file_name
from .link_search import Found, Search
from .link_versions import MAYBE_MAJOR, Version, fill, numbers_of
from .links import ARCH, SYSTEM

# With the commonest first, but the weak algorithms last. {start} is the file's name up to its version, and the _ after
# it stands for the separator that follows there. {up} leads to the version's folder, and {name} starts the file's name.
USUAL_NAMES = """
    {asset}.sha256 {asset}.sha256sum {asset}.sha512 SHA256SUMS {start}_SHA256SUMS checksums.txt SHASUMS256.txt
    {start}_checksums.txt sha256sum.txt {asset}.sha256.txt {asset}.sha512sum sha256sums.txt {stem}.sha256 {start}.sha256
    {up}SHA256SUMS {up}checksums.txt SHA256SUMS.txt SHA512SUMS {asset}.checksum {stem}.sha256sum checksums
    checksums.sha256 sha256.txt {asset}.SHA256 {asset}.sha {asset}.shasum {asset}.sum {start}_sha256sums.txt
    {name}_{version}_checksums.txt {asset}.sha1 {asset}.md5
"""
# These get the requests that the platforms leave.
RARE_NAMES = """
    {name}_checksums.txt checksum.txt CHECKSUMS CHECKSUMS.txt {version}-checksums.txt {start}_SHA-256.txt
    {up}release.sha256 {name}-{version}-checksums.txt {name}_{version}_SHA256SUMS {name}-{version}-SHA256SUMS
    {name}-checksums.txt {name}_v{version}_checksums.txt sha256sums sha256sum SHASUMS256 SHASUMS shasums.txt
    {up}sha256sum.txt {up}SHASUMS256.txt {start}_checksums.sha256 {start}.sha256sum {start}.checksums.txt
    {asset}-sha256 {asset}_checksum.txt {asset}.sha2 {stem}.sha512 sha512sum.txt {asset}.sha1sum {stem}.sha1
    {asset}.md5sum {stem}.md5 MD5SUMS
"""


def find_checksum_file(search: Search, names: str) -> str | None:
    """The pattern of the first of these files that has the link's checksum."""
    own, major = search.own, next(iter(numbers_of(search.version)), "")
    name = re.split(rf"[-_.]?v?[{{{SYSTEM}{ARCH}]", search.link.path.rpartition("/")[2])[0]
    patterns = (each.replace("{name}", name) for each in names.split() if name or "{name}" not in each)
    for pattern in _checksum_patterns(patterns, own.pattern.replace(MAYBE_MAJOR, major), own.build.ending):
        if not search.can_ask():
            break
        url = _url(pattern, own, search.version)
        checksum = _checksum(search.read(url), url, own)
        # A file that is named after the stem may have the checksum of the program inside the archive.
        may_be_inner = not pattern.startswith("{asset}") and _is_own(url, own)
        if checksum and not (may_be_inner and checksum != search.downloads.checksum_of(own.url, len(checksum))):
            return pattern
    return None


def checksums_of(search: Search, file: Found, pattern: str | None) -> ChecksumSource:
    """What the plugin will make of a pattern for one platform's file."""
    url = _url(pattern or "", file, search.version)
    if not pattern or not (content := search.read(url)):
        # The checksum of tool.exe may lie in tool.md5.
        if pattern and pattern.startswith("{asset}") and file.build.ending == ".exe":
            return checksums_of(search, file, pattern.replace("{asset}", "{stem}"))
        return ChecksumSource((), "none published")
    if not _checksum(content, url, file):
        return ChecksumSource((pattern,), f"none: {file_name(url)} lacks it", is_unlisted=True)
    description = "its own " + pattern.removeprefix("{asset}") if pattern.startswith("{asset}") else file_name(url)
    # A list that all versions share may lose the older ones.
    is_shared = "{" not in urljoin(file.pattern, pattern)
    return ChecksumSource((pattern,), description, is_unlisted=is_shared, is_utf16=b"\0" in content)


def has_checksum(search: Search, pattern: str, link_pattern: str, version: Version) -> bool:
    """Whether the server has the checksum of another version of the link's file."""
    file = search.own._replace(url=fill(link_pattern, version.text))
    url = _url(pattern, file, version.text)
    return bool(_checksum(search.read(url), url, file))


def _url(pattern: str, file: Found, version: str) -> str:
    asset = file.url.partition("?")[0].rpartition("/")[2]
    filled = pattern.replace("{asset}", asset).replace("{stem}", asset.removesuffix(file.build.ending))
    return urljoin(file.url, fill(filled, version))


def _checksum(content: bytes, url: str, file: Found) -> str | None:
    return checksum_in(content, file_name(file.url), is_own=_is_own(url, file))


def _is_own(url: str, file: Found) -> bool:
    return file_name(url).startswith(file_name(file.url).removesuffix(file.build.ending) + ".")


def _checksum_patterns(patterns: Iterable[str], link_pattern: str, ending: str) -> Iterator[str]:
    """Those that make sense beside this link."""
    folder, _, name = link_pattern.partition("?")[0].rpartition("/")
    start = re.match(r"(.*\{version\})([-_]?)", name)
    # A list for all platforms lies in the version's folder.
    up = "../" * folder.rpartition("{version}")[2].count("/") if "{version}" in folder else ""
    for pattern in patterns:
        if "{start}" in pattern and start and not read_name(start[1], "{version}", "").os:
            yield pattern.replace("{start}_", start[1] + (start[2] or "_")).replace("{start}", start[1])
        elif "{start}" not in pattern and (up or "{up}" not in pattern) and (ending or "{stem}" not in pattern):
            yield pattern.replace("{up}", up)
