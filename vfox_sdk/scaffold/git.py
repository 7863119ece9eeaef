"""What `update` asks of git."""

import os
import subprocess
from collections.abc import Container
from pathlib import Path

from ..model.errors import VfoxSdkError
from ..system.disk.folders import temporary_folder

# git sets these for a hook or an alias. With them, a command in a scratch folder would change the user's repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def git(folder: Path, *args: str, stdin: bytes = b"", statuses: Container[int] = (0,)) -> bytes:
    """Run git on the repository that holds a folder, and give its output. Any other exit status is a failure."""
    env = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(["git", "-C", folder, *args], input=stdin, capture_output=True, env=env)
    except FileNotFoundError:
        raise VfoxSdkError("git is needed, and is not on the PATH") from None
    if done.returncode not in statuses:
        raise VfoxSdkError(f"git failed: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def git_records(folder: Path, command: str, *args: str) -> list[str]:
    """The output of a command that lists paths, which are then neither quoted nor escaped."""
    return os.fsdecode(git(folder, command, "-z", *args)).split("\0")[:-1]


def restorable_files(folder: Path, names: list[str]) -> set[str]:
    """Those of the named files whose content git has stored.

    `git status` is no proof of that: it is silent on files that are ignored or assumed to be unchanged.
    """
    stored = {}
    for record in git_records(folder, "ls-files", "--stage"):
        details, name = record.split("\t", 1)
        _mode, stored[name], _stage = details.split()
    tracked = [name for name in names if name in stored]
    hashes = git(folder, "hash-object", "--", *tracked).decode().split()
    return {name for name, current in zip(tracked, hashes, strict=True) if current == stored[name]}


def merge_file(base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, bool]:
    """A text with the changes of both sides, and whether some of them stand in conflict markers."""
    sides = {"before updating": ours, "last update": base, "after updating": theirs}
    with temporary_folder() as scratch:
        for label, content in sides.items():
            Path(scratch, label).write_bytes(content)
        # Its exit status counts the conflicts, up to 127.
        merged = git(Path(scratch), "merge-file", "--stdout", *sides, statuses=range(128))
    return merged, b"<<<<<<< before updating" in merged


def mark_unmerged(folder: Path, name: str, base: bytes | None, ours: bytes, theirs: bytes | None) -> None:
    """Put the sides of a conflict into the index, so that git won't commit its markers. None is a side without it."""
    path = os.fsdecode(git(folder, "rev-parse", "--show-prefix")).strip("\r\n") + name
    entries = []
    for stage, content in enumerate((base, ours, theirs), 1):
        if content is not None:
            blob = git(folder, "hash-object", "-w", "--stdin", stdin=content).decode().strip()
            entries.append(f"100644 {blob} {stage}\t{path}\0")
    git(folder, "update-index", "--force-remove", "--", name)
    git(folder, "update-index", "-z", "--index-info", stdin=os.fsencode("".join(entries)))
