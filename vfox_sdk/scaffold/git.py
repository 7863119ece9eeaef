"""What `update` asks of git."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..model.errors import VfoxSdkError

# git sets these for a hook or an alias. With them, a command in a scratch folder would change the user's repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


@contextmanager
def copier_finding_repositories() -> Iterator[None]:
    """Let copier's git, too, go by the folder that it runs in."""
    from plumbum import local

    with local.env():
        for name in _REPOSITORY_VARIABLES:
            local.env.pop(name, "")
        yield


def git(folder: Path, *args: str, stdin: bytes = b"") -> bytes:
    """Run git on the repository that holds a folder, and give its output."""
    env = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(["git", "-C", folder, *args], input=stdin, capture_output=True, env=env)
    except FileNotFoundError:
        raise VfoxSdkError("git is needed, and is not on the PATH") from None
    if done.returncode != 0:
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


def commit_everything(folder: Path) -> None:
    """Make a scratch folder a repository that holds all its files, whatever the user's settings."""
    git(folder, "init", "--template=")
    git(folder, "config", "core.autocrlf", "false")
    git(folder, "add", "--all", "--force")
    settings = ["-c", "user.name=vfox-sdk", "-c", "user.email=", "-c", f"core.hooksPath={os.devnull}"]
    git(folder, *settings, "commit", "--no-gpg-sign", "--message=Before the update")


def copy_conflict(source: Path, target: Path, name: str) -> None:
    """Mark a file as unmerged in `target` as it is in `source`, so that git won't commit its conflict markers."""
    path = os.fsdecode(git(target, "rev-parse", "--show-prefix")).strip("\r\n") + name
    entries = []
    for record in git_records(source, "ls-files", "--unmerged", "--", name):
        mode, blob, stage = record.partition("\t")[0].split()
        content = git(source, "cat-file", "blob", blob)
        copied = git(target, "hash-object", "-w", "--stdin", stdin=content).decode().strip()
        entries.append(f"{mode} {copied} {stage}\t{path}\0")
    git(target, "update-index", "--force-remove", "--", name)
    git(target, "update-index", "-z", "--index-info", stdin=os.fsencode("".join(entries)))
