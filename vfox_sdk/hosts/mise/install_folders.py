"""Where mise installs a version, and which of a package's checksums it verifies."""

import os
import re

from ...model.folder_names import folder_name
from ...model.results import Package, Sdk

_ALGORITHMS = ("sha256", "sha512", "sha1", "md5")
_ANY_CASE = ("sha1", "md5")


def tool_folder_name(plugin_name: str, tool: str | None) -> str:
    """The plugin's name, and a backend's tool, in kebab case."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "-", f"{plugin_name}-{tool or ''}")
    return "-".join(re.findall(r"[^\W_]+", words)).lower() or "plugin"


def version_folder_name(version: str) -> str:
    """A version such as `ref:main` has what a folder's name can't."""
    return folder_name(re.sub(r"[:/]", "-", version))


def link_names(version: str) -> list[str]:
    """The links that may lead to a version: `1`, `1.2` and `latest` for `1.2.3`. Words before the number stay."""
    name = version_folder_name(version)
    number = re.search(r"(?<![^-_.vV])[0-9]", name)
    words = name[: number.start()] if number else ""
    parts = name.removeprefix(words).split(".") if number else []
    return [*(words + ".".join(parts[:count]) for count in range(1, len(parts))), f"{words}latest"]


def place_version(root: str, plugin_name: str, tool: str | None, version: str) -> tuple[Sdk, str]:
    """A version in its folder, and the folder for its downloads."""
    names = tool_folder_name(plugin_name, tool), version_folder_name(version)
    return Sdk(plugin_name, version, os.path.join(root, "installs", *names)), os.path.join(root, "downloads", *names)


def checksums(digests: dict[str, str | None]) -> list[tuple[str, str]]:
    """Each digest that is not nil, an empty one too, as mise compares it."""
    given = ((algorithm, digests.get(algorithm)) for algorithm in _ALGORITHMS)
    return [(name, digest.lower() if name in _ANY_CASE else digest) for name, digest in given if digest is not None]


def package_checksums(package: Package) -> list[tuple[str, str]]:
    """The same for a typed package, in which an empty digest can't be told from none."""
    return checksums({algorithm: getattr(package, algorithm) or None for algorithm in _ALGORITHMS})
