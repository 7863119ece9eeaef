"""Time an author's own loop, on a plugin that is generated from 900 releases over loopback. It needs Linux.

    python benchmarks/waits.py [COMMAND...] --old PATH/TO/ANOTHER/vfox-sdk

Each program generates a plugin of its own, and takes its snapshot again. Then the programs take turns at each command.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from itertools import count
from pathlib import Path

from timing import SDK, medians, on_cores, running
from upstreams import serving

COMMANDS = ("test", "snapshot", "mutate", "new", "check", "smoke")


def prepare(program: Path, folder: Path, url: str, releases: int) -> dict[str, Callable[[], object]]:
    """Generate a plugin in `folder`, and give an action for each of the commands."""
    env = {**os.environ, "GITHUB_API_URL": url, "GITHUB_TOKEN": "", "GH_TOKEN": ""}
    upstream, plugin = f"acme/tool{releases}", folder / "vfox-tool"
    other_plugins = (folder / str(number) / "vfox-tool" for number in count())

    def command(*arguments: str | Path) -> Callable[[], object]:
        return running([program, *arguments], env=env)

    actions = {
        "test": command("plugin", "test", plugin),
        "snapshot": command("plugin", "snapshot", plugin, "--env", "GITHUB_API_URL"),
        "mutate": command("plugin", "test", plugin, "--mutate"),
        "new": lambda: command("new", next(other_plugins), "--from", upstream)(),
        "check": command("plugin", "check", plugin, "--env", "GITHUB_API_URL"),
        "smoke": command("plugin", "smoke", plugin),
    }
    command("new", plugin, "--from", upstream)()
    actions["snapshot"]()
    return actions


def main() -> None:
    """Print a row for each command that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commands", nargs="*", metavar="COMMAND", default=COMMANDS, help=", ".join(COMMANDS))
    parser.add_argument("--old", type=Path, help="another build of vfox-sdk to compare with")
    parser.add_argument("--releases", type=int, default=900)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    if unknown := set(options.commands) - set(COMMANDS):
        parser.error(f"no such command: {', '.join(sorted(unknown))}")

    programs = [SDK, options.old] if options.old else [SDK]
    with on_cores(options.cores), tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as url:
        actions = [
            prepare(program, Path(scratch, str(number)), url, options.releases)
            for number, program in enumerate(programs)
        ]
        for name in options.commands:
            here, *old = medians(*(each[name] for each in actions), runs=options.runs)
            comparison = f"  old {old[0]:6.2f} s  speed-up {old[0] / here:.2f}" if old else ""
            print(f"{name:9} {here:6.2f} s{comparison}", flush=True)


if __name__ == "__main__":
    main()
