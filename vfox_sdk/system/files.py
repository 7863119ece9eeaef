"""The file seam: where the paths that a plugin names really lead."""

import os

from ..model.text import for_system


class Files:
    """The real file system: every path is itself."""

    def __init__(self, temp_dir: str | None = None) -> None:
        self.temp_dir = temp_dir

    def for_reading(self, path: str) -> str:
        return for_system(path)

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        """The path to change. Without `follow`, a link stands for itself."""
        return for_system(path)

    def rename(self, source: str, target: str) -> None:
        """As in Go, this replaces a file but never a folder."""
        source, target = self.for_writing(source, follow=False), self.for_writing(target, follow=False)
        if (
            os.path.isdir(target)
            and not os.path.islink(target)
            and os.path.lexists(source)
            and not os.path.samefile(source, target)
        ):
            raise FileExistsError("file exists")
        os.replace(source, target)


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Both are absolute and normal."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))
