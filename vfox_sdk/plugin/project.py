"""The copy of a project that a plugin works in, so that no hook changes the author's own."""

import os
import shutil
from pathlib import Path

from ..model.errors import InputError, os_cause


def copy_project(project: str, target: str) -> None:
    """Copy the files, folders and links of a folder into `target`, which may exist."""
    source, copy = Path(project).resolve(), Path(target)
    try:
        for link in _copy_tree(source, copy):
            _detach_link(link, copy / link.relative_to(source), source)
        _detach_worktree(copy / ".git")
    except shutil.Error as error:
        _, _, cause = error.args[0][0]
        raise InputError(f"cannot copy the project {project}: {cause}") from None
    except OSError as error:
        raise InputError(f"cannot copy the project {project}: {os_cause(error)}") from None


def _copy_tree(source: Path, copy: Path) -> list[Path]:
    """Gives the links that it met. A socket or a pipe, such as a running server's, is left out."""
    links: list[Path] = []
    real_copy = copy.resolve()

    def left_out(folder: str, names: list[str]) -> list[str]:
        paths = [Path(folder, name) for name in names]
        links.extend(path for path in paths if path.is_symlink())
        return [path.name for path in paths if path == real_copy or path.is_socket() or path.is_fifo()]

    shutil.copytree(source, copy, symlinks=True, ignore=left_out, dirs_exist_ok=True)
    return links


def _detach_link(link: Path, copy: Path, project: Path) -> None:
    """Make the copy of a link lead to a copy too. An absolute link to a program or a folder elsewhere stays."""
    target = Path(os.path.realpath(link))
    is_absolute = link.readlink().is_absolute()
    if target.is_relative_to(project):
        if is_absolute:
            copy.unlink(missing_ok=True)
            copy.symlink_to(os.path.relpath(target, link.parent), target.is_dir())
    elif target.is_file() and not target.stat().st_mode & 0o100:
        copy.unlink()
        shutil.copy2(target, copy)
    elif target.is_file():
        copy.unlink()
        copy.symlink_to(target)
    elif target.is_dir() and not is_absolute and not project.is_relative_to(target):
        copy.unlink()
        _copy_tree(target, copy)


def _detach_worktree(git: Path) -> None:
    """In a linked worktree, `.git` is a file that leads to the author's repository. The copy gets its own."""
    if git.is_file():
        own = git.parent / os.fsdecode(git.read_bytes().removeprefix(b"gitdir:").strip())
        if (own / "commondir").is_file():
            git.unlink()
            shutil.copytree(own.parent.parent, git, ignore=shutil.ignore_patterns("worktrees", "*.ipc"))
            shutil.copytree(own, git, ignore=shutil.ignore_patterns("commondir", "gitdir", "*.ipc"), dirs_exist_ok=True)
