"""What the owner of a new scaffold does next, as lines to type."""

from collections.abc import Container, Iterator
from pathlib import Path

from ..hosts import find_kind
from ..plugin.settings import SETTINGS_FILE, read_settings
from ..system.programs.commands import quote_command


def next_steps(plugin: Path, written: Container[str]) -> Iterator[str]:
    """The commands, with comments where something must be edited first. They are those that the workflow runs."""
    if plugin != Path.cwd():
        yield quote_command(["cd", str(plugin.relative_to(Path.cwd()) if Path.cwd() in plugin.parents else plugin)])
    yield "vfox-sdk plugin test"

    is_new, settings = "metadata.lua" in written, read_settings(str(plugin))
    if "tests/fixtures/recording.json" in written:
        yield from ("# Fit lib/config.lua to your upstream, and then:", "vfox-sdk plugin snapshot")
    elif not is_new:
        if find_kind(str(plugin)) == "backend" and not settings.tools:
            yield f"# In {SETTINGS_FILE}, set `tools` to a tool that it installs, and then:"
        yield from ("vfox-sdk plugin snapshot", "vfox-sdk plugin check")

    if settings.command:
        yield f"# This runs `{quote_command(list(settings.command))}`, the `command` in {SETTINGS_FILE}:"
    yield "vfox-sdk plugin smoke"
    if is_new:
        yield 'git init && git add . && git commit -m "Start the plugin"'
