"""The templates as a revision of the SDK's repository has them."""

from pathlib import Path

from ..model.errors import InputError, VfoxSdkError
from .git import git


class TemplateRepository:
    """A clone of the SDK's repository, in a scratch folder."""

    def __init__(self, url: str, scratch: Path) -> None:
        self._url, self._scratch, self._clone = url, scratch, scratch / "clone"
        # The user's settings must not change a template's line endings.
        git(scratch, "clone", "--bare", "--config=core.autocrlf=false", "--config=core.eol=lf", "--", url, "clone")

    def commit(self, revision: str) -> str:
        """The full hash of a revision."""
        try:
            found = self._git("rev-parse", "--verify", "--end-of-options", revision + "^{commit}")
        except VfoxSdkError:
            raise InputError(f"{self._url} has no revision {revision}") from None
        return found.decode().strip()

    def is_older(self, commit: str, other: str) -> bool:
        """Whether one commit is in the history of another."""
        return commit != other and not self._git("rev-list", "--max-count=1", commit, f"^{other}")

    def templates(self, commit: str) -> Path:
        """A folder with the templates of a commit."""
        tree = self._scratch / commit
        if not tree.exists():
            tree.mkdir()
            self._git(f"--work-tree={tree}", "read-tree", "--reset", "-u", f"{commit}:templates")
        return tree

    def _git(self, *args: str) -> bytes:
        # `safe.bareRepository` may forbid a bare repository that is not named outright.
        return git(self._scratch, f"--git-dir={self._clone}", *args)
