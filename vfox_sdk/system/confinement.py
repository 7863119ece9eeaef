"""A view of the file system in which a plugin can change nothing."""

import os

from ..model.text import for_system
from .files import Files, is_inside


class ConfinedFiles(Files):
    """Reads go anywhere, and every change outside `root` lands in a shadow copy inside it."""

    def __init__(self, root: str) -> None:
        self._root = os.path.realpath(root)
        self._shadow_root = os.path.join(self._root, "shadow")
        self._shadowed: set[str] = set()
        temp_dir = os.path.join(self._root, "tmp")
        os.makedirs(temp_dir, exist_ok=True)
        super().__init__(temp_dir)

    def _shadow(self, real: str) -> str:
        drive, rest = os.path.splitdrive(real)
        return os.path.join(self._shadow_root, drive.strip(":\\/?"), rest.lstrip("\\/"))

    def _is_replaced(self, real: str) -> bool:
        """Whether the plugin wrote this path, or removed it or a folder above it."""
        shadow = self._shadow(real)
        if os.path.isdir(real) and os.path.isdir(shadow):
            return False
        return os.path.exists(shadow) or any(
            is_inside(real, path) and not os.path.lexists(self._shadow(path)) for path in self._shadowed
        )

    def for_reading(self, path: str) -> str:
        path = for_system(path)
        if not self._shadowed or not path:
            return path
        real = os.path.realpath(path)
        return self._shadow(real) if not is_inside(real, self._root) and self._is_replaced(real) else path

    def for_writing(self, path: str, *, follow: bool = True) -> str:
        if not (path := for_system(path)):
            return path
        # A shadow can be a link that leads outside again.
        for _ in range(40):
            parent, name = os.path.split(os.path.abspath(path))
            real = os.path.realpath(path) if follow else os.path.join(os.path.realpath(parent), name)
            if is_inside(real, self._root) and real != self._root:
                return real
            path = self._copy_up(real)
        raise OSError("too many levels of symbolic links")

    def _copy_up(self, real: str) -> str:
        import shutil

        shadow = self._shadow(real)
        # Below a link that the plugin made, the next round finds the true place.
        if os.path.realpath(shadow) == os.path.normpath(shadow) and not self._is_replaced(real):
            if os.path.isdir(os.path.dirname(real)):
                os.makedirs(os.path.dirname(shadow), exist_ok=True)
            if os.path.isdir(real):
                os.makedirs(shadow, exist_ok=True)
            elif os.path.isfile(real):
                shutil.copy(real, shadow)
        self._shadowed.add(real)
        return shadow
