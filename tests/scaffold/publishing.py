"""A git repository with the templates, as `update` needs one."""

import shutil

from support import ROOT, commit_all, read_tree


def copy_templates(sdk):
    shutil.copytree(ROOT / "templates", sdk / "templates")


def publish(sdk):
    """Commits the SDK, and gives it as a source."""
    return f"git+{sdk.as_uri()}@{commit_all(sdk)}"


def append(path, text):
    path.write_bytes(path.read_bytes() + text)


def files_of(plugin):
    return {name: content for name, content in read_tree(plugin).items() if not name.startswith(".git/")}
