"""Names that vfox does not know, and that are close to one that it does."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from ...hosts.vfox.hooks import HOOKS
from ..report import Finding
from ..sources import HOOK_FILES
from ..subject import Subject

# Hooks of mise, and of vfox releases that we don't reproduce yet.
_OTHER_HOOKS = ("MiseEnv", "MisePath", "BackendInstall", "BackendListVersions", "BackendExecEnv", "Paths", "PostUse")
# Words that authors guess, and that no spelling distance would find.
_GUESSES = {
    "checksum": "sha256",
    "hash": "sha256",
    "sha": "sha256",
    "digest": "sha256",
    "download_url": "url",
    "downloadUrl": "url",
}


def _closest(name: str, known: Iterable[str]) -> str | None:
    plain = {re.sub("[_-]", "", each).lower(): each for each in known}
    found = get_close_matches(re.sub("[_-]", "", name).lower(), plain, n=1, cutoff=0.82)
    return plain[found[0]] if found else None


def find(subject: Subject) -> Iterator[Finding]:
    yield from _hooks(subject)
    yield from _keys(subject)


def _hooks(subject: Subject) -> Iterator[Finding]:
    defined = {file.plugin_function(node) for file in subject.sources for node in file.nodes("namedfunction", "assign")}
    texts = [text for file in subject.sources for text in file.tree.tokens.texts]
    for file in subject.all_sources:
        for node in file.nodes("namedfunction", "assign"):
            name = file.plugin_function(node)
            if name is None or (name in defined and name in HOOKS) or name in _OTHER_HOOKS:
                continue
            if file in subject.sources:
                # A function that the plugin calls itself is a helper.
                if texts.count(name) == 1 and (meant := _closest(name, HOOKS.keys() - defined)):
                    yield file.finding("misspelt-name", node, f"vfox never calls `{name}`; the hook is {meant}")
            elif (
                name in HOOKS
                and file.name.startswith("hooks/")
                and file.name not in HOOK_FILES
                and not subject.has_main
            ):
                yield file.finding(
                    "misspelt-name",
                    node,
                    f"vfox never loads this file; it reads {name} from hooks/{HOOKS[name].file}.lua",
                )


def _keys(subject: Subject) -> Iterator[Finding]:
    seen = set()
    for trial in (subject.loading, *subject.lab.trials):
        for key, lacking in trial.unknown_keys.items():
            if (trial.hook, key) in seen:
                continue
            seen.add((trial.hook, key))
            meant = _closest(key, lacking)
            if trial.hook == "PreInstall" and trial.result and not meant and _GUESSES.get(key) in lacking:
                meant = _GUESSES[key] if _GUESSES[key] == "url" or not trial.result.checksum else None
            if not meant:
                continue
            places = [
                (file, node)
                for file in subject.sources
                for node in file.nodes("named", "field")
                if key == file.tree.tokens.texts[node.first if node.kind == "named" else node.last]
            ]
            # Available may carry keys of its own, for the plugin's PreInstall to read.
            is_read = trial.hook == "Available" and any(
                node.kind == "field" and file.parents[node].kind != "list" for file, node in places
            )
            if not is_read:
                message = f"vfox drops the key `{key}`; it reads {meant}"
                file, node = next(
                    (place for place in places if place[0].hook_around(place[1]) == (trial.hook or None)), (None, None)
                )
                if file and node:
                    yield file.finding("misspelt-name", node, message)
                else:
                    yield Finding("misspelt-name", message, trial.hook or None, *trial.definition or (None, None))
