"""Bring one package into its folder: download, verify and unpack it, or copy it."""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from urllib.parse import unquote

from ..hosts.vfox.http_client import fetch
from ..model.errors import PluginError, TransportError
from ..model.results import Package
from ..system.archive_formats import format_of
from ..system.archives import unpack
from ..system.client import save
from ..system.folders import remove_tree
from ..system.system import System, discard
from ..system.urls import Url, parse_url

# Takes a step's name and its subject.
Step = Callable[[str, str], AbstractContextManager[None]]


def bring_in(system: System, package: Package, folder: str, step: Step) -> None:
    if package.url.startswith(("http://", "https://")):
        downloads = folder + ".download"
        try:
            _download_into(system, package, folder, downloads, step)
        finally:
            remove_tree(downloads)
        return
    with step("copy", package.url or "nothing, since the package has no URL"):
        os.makedirs(folder, exist_ok=True)
        if os.path.isdir(package.url):
            shutil.copytree(package.url, folder, symlinks=True, dirs_exist_ok=True)
        elif package.url:
            shutil.copy(package.url, folder)


def _download_into(system: System, package: Package, folder: str, downloads: str, step: Step) -> None:
    algorithm, expected = package.checksum or ("", "")
    digest = hashlib.new(algorithm) if algorithm else None
    with step("download", package.url):
        final_url, response = fetch(system, "GET", package.url, package.headers, download=True)
        with closing(response):
            if response.status_code != 200:
                raise TransportError(f"the server answered HTTP {response.status_code}")
            name = _file_name(parse_url(package.url), final_url)
            os.makedirs(downloads)
            save(system, response, file := os.path.join(downloads, name), digest.update if digest else discard)
    if digest:
        with step("verify", f"the {algorithm} of {name}"):
            if digest.hexdigest() != expected:
                raise PluginError(
                    f"checksum error: the plugin gave {expected!r}, and the file has {digest.hexdigest()!r}"
                )
    else:
        system.output(b"warning: the plugin gave no checksum, so the download is not verified\n")
    with step("unpack", name):
        os.makedirs(folder, exist_ok=True)
        if format_of(name):
            unpack(file, folder, system.deadline)
        else:
            # As on vfox, it is not made executable: that is for PostInstall.
            shutil.move(file, folder)


def _file_name(url: Url, final_url: Url) -> str:
    def last_segment(path: str) -> str:
        return unquote(path).replace("\\", "/").rstrip("/").rpartition("/")[2]

    if url.fragment.startswith("/") and "." in url.fragment:
        name = last_segment(url.fragment)
    else:
        name = last_segment(url.path if "." in last_segment(url.path) else final_url.path)
    if name in ("", ".", "..") or os.path.splitdrive(name)[0]:
        raise PluginError("the URL names no file; end it with #/name.ext")
    return name
