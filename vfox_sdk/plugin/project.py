"""The copy of a project that a plugin works in, so that no hook changes the author's own."""

import os
import shutil

from ..model.errors import InputError, os_cause


def copy_project(project: str, target: str) -> None:
    """Copy all that the folder holds into `target`, which may exist. Links stay links."""

    def holding_the_copy(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if os.path.join(folder, name) == target]

    try:
        shutil.copytree(project, target, symlinks=True, ignore=holding_the_copy, dirs_exist_ok=True)
    except shutil.Error as error:
        _, _, cause = error.args[0][0]
        raise InputError(f"cannot copy the project {project}: {cause}") from None
    except OSError as error:
        raise InputError(f"cannot copy the project {project}: {os_cause(error)}") from None
