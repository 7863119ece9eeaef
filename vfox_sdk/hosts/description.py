"""All that the layers below need to know about a host. None of them asks for a host's name to decide anything."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..lua.chunks import Compiler
from ..lua.edits import TokenEdits
from ..lua.engines import Engine
from ..lua.vm import PartServices, Vm
from ..model.hooks import Hook
from ..model.results import Package, Sdk

if TYPE_CHECKING:
    from ..system.system import System
    from ..system.web.http import Response
    from ..system.web.urls import Url


class Layout(NamedTuple):
    """How a host loads the plugin in one folder. Paths are relative to it, with forward slashes."""

    # The files that run when it loads, in order.
    entry_files: tuple[str, ...]
    # Where `require` looks, with `?` for the module's name.
    module_patterns: tuple[str, ...]
    # Why the host refuses the folder before any Lua runs, if it does.
    problem: str = ""

    def absolute(self, directory: str) -> tuple[list[str], list[str]]:
        """The entry files and the module patterns, as this system's paths."""
        inside = os.path.join(directory, "")
        return (
            [inside + name.replace("/", os.sep) for name in self.entry_files],
            [inside + pattern.replace("/", os.sep) for pattern in self.module_patterns],
        )


class HttpClient(Protocol):
    """A host's policy above any transport: redirects, credentials, retries and time limits."""

    def __call__(
        self, system: "System", method: str, url: str, headers: Mapping[str, str], *, download: bool = False
    ) -> "tuple[Url, Response]":
        """Give the final URL and its unread response, or raise a `TransportError`."""


class TimeLimit(NamedTuple):
    """The time that a host gives a call, and the words that say so."""

    seconds: float
    reason: str


class LoaderServices(PartServices):
    """The Python side of a host's loader."""

    # Gives a VM like this one, for a hook that the host calls apart from the running one. `start_vm` sets it.
    start_another_vm: Callable[[], Vm]
    # The context of the call that Python makes. Lua's copy has lost the order of keys, and the point of 2.0.
    exact_context: Mapping[str, Any] | None = None


class Host(NamedTuple):
    """A program that runs plugins.

    `language` and `loader` name Lua parts. The first sets a new VM up, as `lua/runtime.lua` describes. The second has:

        load(directory, os, arch, ...) gives the metadata; the hook and context of the coming call may follow
        call(hook, context, for_lua)   gives the checked result, with blank fields filled in if it is `for_lua`
        definition(hook)               gives the hook's file and line, or nothing if the plugin lacks it
        prepare_test(env, directory)   readies the VM for a test file, whose `os.getenv` sees only the table `env`
        hooks                          the names of the hooks
        host_name_in_tests             `require("vfox.test").host`

    `load` and `call` give nil and a failure when they fail.
    """

    name: str
    # The release that we reproduce.
    version: str
    engine: Engine
    language: str
    loader: str
    # Turns source into the engine's Lua. `translate` does the same as edits of tokens, to which probes can be added.
    compile: Compiler
    translate: Callable[[str, bytes], TokenEdits]
    # The part behind each name that `require` knows without a file.
    modules: Mapping[str, str]
    # The same for those that came after `version`. A plugin's own file of such a name comes first.
    later_modules: Mapping[str, str]
    hooks: Mapping[str, Hook]
    # The fields of `Metadata` that it does not read.
    metadata_without: tuple[str, ...]
    layout: Callable[[str], Layout]
    # Takes the hook that ran last in a VM ("" for none), the next hook and its context. Whether that VM serves.
    shares_vm: Callable[[str, str, Mapping[str, Any]], bool]
    # Takes a hook's name and the environment. Gives the host's own limit for that call, if it has one.
    time_limit: Callable[[str, Mapping[str, str]], TimeLimit | None]
    # The folder that PostInstall gets as `rootPath`.
    root_of: Callable[[Sdk], str]
    fetch: HttpClient
    # The part whose `reverse_order` turns round what the host leaves to chance, or "" if it leaves nothing to chance.
    reverse_order: str
    # Takes what a user typed and the listed versions, newest first. Gives what the install hook is asked for.
    resolve_version: Callable[[str, Sequence[str]], str]
    # Takes a site's root, the plugin's name, a backend's tool and a version. Gives the SDK and its download folder.
    place_version: Callable[[str, str, str | None, str], tuple[Sdk, str]]
    # Takes the main SDK and its additions. Gives the additions as the hooks see them once the install is over.
    additions_in_use: Callable[[Sdk, Iterable[Sdk]], tuple[Sdk, ...]]
    # Each algorithm and digest that a download is compared with.
    checksums: Callable[[Package], list[tuple[str, str]]]
    # Takes the message of a failure on another host, and the plugin's folder. Names the feature of ours that it lacked.
    missed_feature: Callable[[str, str], str | None]
