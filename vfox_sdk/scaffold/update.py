"""`update`: bring later templates into a generated plugin."""

from pathlib import Path

from ..model.errors import InputError
from ..model.text import StrPath
from ..plugin.folders import plugin_directory
from .rendering import ANSWERS_FILE, copier_errors, find_origin, read_answers


def update_plugin(path: StrPath = ".", *, sdk_source: str | None = None) -> tuple[str, ...]:
    """Bring in the templates of this SDK's revision, or of `sdk_source`'s. Gives the files that have conflicts."""
    import copier
    from plumbum import local

    directory = Path(plugin_directory(path))
    answers, origin = read_answers(directory), find_origin(sdk_source)
    for key, meaning in (("_src_path", "the SDK's git URL"), ("_commit", "the SDK's revision that made this plugin")):
        if not answers.get(key):
            raise InputError(f"{directory / ANSWERS_FILE} has no {key}; set it to {meaning}, commit, and try again")
    with copier_errors():
        copier.run_update(
            directory,
            {"sdk_source": origin.requirement} if origin.requirement else {},
            vcs_ref=origin.revision or "HEAD",
            defaults=True,
            overwrite=True,
            skip_answered=True,
            quiet=True,
        )
        conflicts: str = local["git"]("-C", directory, "diff", "--name-only", "--relative", "--diff-filter=U")
    return tuple(conflicts.splitlines())
