"""The Python side of `loader.lua`."""

from ...model.text import for_system
from ..description import LoaderServices
from .description import HOST
from .versions import dotted_version


class Services(LoaderServices):
    """Looks at the plugin's folder, and compares versions."""

    def layout(self, directory: str) -> tuple[list[str], str] | tuple[None, None, str]:
        """The files to run and `package.path`, or else why the plugin is refused."""
        layout = HOST.layout(for_system(directory))
        if layout.problem:
            return None, None, layout.problem
        files, patterns = layout.absolute(for_system(directory))
        return files, ";".join(patterns)

    def is_newer_than_ours(self, version: str) -> bool:
        """Whether a plugin's `minRuntimeVersion` rules our release of vfox out."""
        return dotted_version(version) > dotted_version(HOST.version)
