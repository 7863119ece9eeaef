"""`new`: generate a plugin."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from ..model.errors import InputError
from ..model.text import StrPath
from .rendering import Scaffold, generate

# The question that names each kind's upstream.
KINDS = {"github-releases": "repo", "json-index": "index_url", "html-index": "index_url"}


def create_plugin(
    path: StrPath,
    *,
    template: str = "github-releases",
    data: Mapping[str, str] | None = None,
    defaults: bool = True,
    sdk_source: str | None = None,
) -> Scaffold:
    """Generate a plugin in a new or empty folder. Without `defaults`, it asks on the terminal for what `data` lacks."""
    target, answers = Path(os.path.abspath(path)), dict(data or {})
    if template not in KINDS:
        raise InputError(f"unknown template {template!r}; the kinds are {', '.join(KINDS)}")
    if os.path.lexists(target) and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is {'not empty' if target.is_dir() else 'not a folder'}")
    questions = ["name", "description", KINDS[template], "asset_pattern", "executable"]
    if unknown := sorted(answers.keys() - questions):
        raise InputError(f"{template} has no question {unknown[0]!r}; it has {', '.join(questions)}")
    missing = [question for question in questions if question not in answers]
    if missing and not defaults and not (sys.stdin and sys.stdin.isatty()):
        raise InputError(f"there is no terminal to ask for {', '.join(missing)}; use --data KEY=VALUE or --defaults")
    return generate(target, {**answers, "template": template}, defaults, sdk_source)
