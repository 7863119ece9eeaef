"""Repeat the project's measurements: `python benchmarks/run.py [SECTION...] [--cores N]`. It needs Linux.

Run it where vfox-sdk is installed from a wheel. mise and vfox are timed too when they are on the PATH.
"""

import argparse
import hashlib
import os
import random
import shutil
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path
from typing import NamedTuple

from timing import SDK, medians, on_cores, peak_mb, running, seconds
from upstreams import serving
from workloads import index, write_data_table, write_file_writer, write_plugin, write_suite

from vfox_sdk import Request, Response, Router, build_archive, create_workspace, load_plugin, record, replay

SAMPLE = Path(__file__).resolve().parent.parent / "examples" / "plugins" / "sample"


class Bench(NamedTuple):
    """A scratch folder, the URL that serves it, and the source of all that is random."""

    folder: Path
    url: str
    rng: random.Random

    def plugin_on_loopback(self, reader: str, versions: int, *, sorts: bool = True) -> Path:
        name = f"{reader}{versions}{'s' if sorts else ''}"
        (self.folder / f"{name}.txt").write_text(index(reader, versions, self.rng))
        return write_plugin(self.folder / name, reader, f"{self.url}/{name}.txt", sorts=sorts)


def start(bench: Bench) -> None:
    """How long the process takes to start, against importing its libraries alone."""
    tiny = write_suite(bench.folder / "tiny", "json", 2, 5, bench.rng)
    for name, command, imports in (
        ("--help", [SDK, "--help"], "import click"),
        ("two test files", [SDK, "plugin", "test", tiny], "import click, attrs, cattrs, lupa.lua52"),
    ):
        here, bare = medians(running(command), running([sys.executable, "-c", imports]), runs=31)
        print(f"{name}: {here * 1e3:.0f} ms, {here / bare:.2f}x `{imports}`")


def suites(bench: Bench) -> None:
    """`plugin test` on each host, and what coverage adds."""
    for name, reader, files, versions in (
        ("json", "json", 30, 1000),
        ("html", "html", 20, 1000),
        ("patterns", "patterns", 20, 1000),
        ("many", "json", 1000, 5),
    ):
        test = ["plugin", "test", write_suite(bench.folder / name, reader, files, versions, bench.rng)]
        commands = {"here": [SDK, *test], "--coverage": [SDK, *test, "--coverage"]}
        # The page leaves its cells unclosed, as browsers allow and mise does not.
        if reader != "html":
            commands["--host mise"] = [SDK, *test, "--host", "mise"]
        if vfox := shutil.which("vfox"):
            commands["vfox"] = [vfox, *test]
        times = medians(*map(running, commands.values()))
        print(f"{name}:", ", ".join(f"{label} {time:.2f} s" for label, time in zip(commands, times, strict=True)))


def warm(bench: Bench) -> None:
    """The library in a process that has started."""
    for host in ("vfox", "mise"):

        def load(host: str = host):
            return load_plugin(SAMPLE, host=host, env={}, http=lambda _: Response(200, '{"versions": ["1.2.3"]}'))

        def load_and_call() -> None:
            with load() as plugin:
                plugin.available()

        first, further = medians(load_and_call, load().available, runs=501)
        print(f"{host}: load and one call {first * 1e3:.2f} ms, each further call {further * 1e3:.2f} ms")
    script = "import sys, vfox_sdk\nfor _ in range(int(sys.argv[2])): vfox_sdk.load_plugin(sys.argv[1]).close()"
    few, many = (peak_mb([sys.executable, "-c", script, SAMPLE, loads]) for loads in ("100", "10000"))
    print(f"peak memory: {few:.0f} MB after 100 loads, {many:.0f} MB after 10,000")


def mise(bench: Bench) -> None:
    """A warm `load_plugin(host="mise")` and `available()`, against `mise ls-remote`."""
    if not shutil.which("mise"):
        print("mise is not on the PATH")
        return
    folders = ("HOME", "MISE_DATA_DIR", "MISE_CACHE_DIR", "MISE_CONFIG_DIR", "MISE_STATE_DIR")
    env = {"PATH": os.environ["PATH"], **{name: str(bench.folder / name) for name in folders}}
    env |= {"CI": "1", "MISE_USE_VERSIONS_HOST": "0", "MISE_FETCH_REMOTE_VERSIONS_CACHE": "0s"}
    for versions, sorts in ((100, False), (100, True), (10_000, False), (10_000, True)):
        plugin = bench.plugin_on_loopback("json", versions, sorts=sorts)
        running(["mise", "plugins", "link", plugin.name, plugin], env=env, cwd=bench.folder)()
        list_on_mise = running(["mise", "ls-remote", plugin.name], env=env, cwd=bench.folder)

        def list_here(plugin: Path = plugin) -> int:
            with load_plugin(plugin, host="mise") as loaded:
                return len(loaded.available())

        assert list_here() == len(list_on_mise().stdout.split()) == versions
        here, peer = medians(list_here, list_on_mise, runs=31 if versions == 100 else 7)
        label = f"{versions:,} versions{', sorted in Lua' if sorts else ''}"
        print(f"{label}: {here * 1e3:.1f} ms, mise {peer * 1e3:.0f} ms, speed-up {peer / here:.1f}")


def run(bench: Bench) -> None:
    """`plugin run Available`, on ten times the input."""
    for reader in ("json", "html", "patterns"):
        for versions in (2000, 20_000):
            command = [SDK, "plugin", "run", bench.plugin_on_loopback(reader, versions), "Available", "--json"]
            (time,) = medians(running(command), runs=3)
            print(f"{reader}, {versions:,} versions: {time:.2f} s in {peak_mb(command):.0f} MB")


def check(bench: Bench) -> None:
    """`plugin check`. These plugins have faults, so it exits with 1."""
    for versions in (50, 5000):
        plugin = bench.plugin_on_loopback("json", versions)
        listing = running([SDK, "plugin", "run", plugin, "Available", "--json"])
        checked, listed = medians(running([SDK, "plugin", "check", plugin], check=False), listing)
        print(f"{versions:,} versions: {checked:.2f} s, {checked / listed:.1f} times `plugin run Available`")
    writers = (write_file_writer(bench.folder / f"writer{files}", files) for files in (300, 3000))
    few, many = medians(
        *(running([SDK, "plugin", "check", each, "--offline"], check=False) for each in writers), runs=3
    )
    print(f"a hook that writes 300 and 3,000 files: {few:.2f} and {many:.2f} s, {many / few:.1f}x")


def mutate(bench: Bench) -> None:
    """`plugin test --mutate` on a large file, which is compiled anew for each of its mutants."""
    tables = (write_data_table(bench.folder / f"table{lines}", lines) for lines in (100, 300))
    few, many = medians(*(running([SDK, "plugin", "test", each, "--mutate"]) for each in tables), runs=3)
    print(f"a data table of 100 and 300 lines: {few:.2f} and {many:.2f} s, {many / few:.1f}x")


def scaffold(bench: Bench) -> None:
    """`new` with no upstream, and `init`. `waits.py` times the commands on a plugin from a repository."""
    folders = (bench.folder / f"new{number}" / "vfox-tool" for number in count())
    (time,) = medians(lambda: running([SDK, "new", next(folders), "--defaults"])(), runs=3)
    print(f"new: {time:.2f} s")
    print(f"init: {seconds(running([SDK, 'init', write_plugin(bench.folder / 'old')])):.2f} s")


def recordings(bench: Bench) -> None:
    """`record` and `replay`, of many requests and of a large install."""
    for size in (1000, 10_000):
        requests, file = (
            [Request("GET", f"https://example.com/{n}") for n in range(size)],
            bench.folder / f"{size}.json",
        )

        def write(requests: list[Request] = requests, file: Path = file) -> None:
            with record(file, Router({"*": "a line of a body\n" * 100})) as http:
                for request in requests:
                    http(request).read()

        def read(requests: list[Request] = requests, file: Path = file) -> None:
            for response in map(replay(file), requests):
                response.read()

        print(f"{size:,} exchanges: recorded in {seconds(write):.2f} s, replayed in {seconds(read):.2f} s")

    # Eight files to a folder, three levels deep, with names of 8 to 20 characters.
    names = (bench.rng.randbytes(bench.rng.randint(3, 9)).hex() for _ in range(10_000))
    files = {f"tool/lib/package-{n // 200}/part-{n // 8}/{name}.h": name * 100 for n, name in enumerate(names)}
    packed = build_archive("tool.tar.gz", {**files, "tool/0": "#!/bin/sh\n"})
    (bench.folder / "tool.tar.gz").write_bytes(packed.data)
    (bench.folder / "index.json").write_text('[{"version": "1.0.0"}]')
    package = f'url = "{bench.url}/tool.tar.gz", sha256 = "{packed.sha256}"'
    plugin = write_plugin(bench.folder / "many", url=f"{bench.url}/index.json", package=package)
    smoke, file = [SDK, "plugin", "smoke", plugin], bench.folder / "install.json"
    running([*smoke, "--record", file])()
    real, replayed = medians(running(smoke), running([*smoke, "--replay", file]))
    print(f"10,000 files: {file.stat().st_size // 1000} KB, smoke {real:.2f} s, its replay {replayed:.2f} s")


def installs(bench: Bench) -> None:
    """A large download, and many small files in each format."""
    folder, url, rng = bench
    (tree := folder / "tree" / "tool").mkdir(parents=True)
    for number in range(1000):
        (tree / str(number)).write_bytes(rng.randbytes(1 << 20))
    (tree / "0").write_text("#!/bin/sh\n")
    (tree / "0").chmod(0o755)
    subprocess.run("tar c -C tree tool | gzip -1 > big.tar.gz && rm -r tree", shell=True, cwd=folder, check=True)
    with open(folder / "big.tar.gz", "rb") as archive:
        package = f'url = "{url}/big.tar.gz", sha256 = "{hashlib.file_digest(archive, "sha256").hexdigest()}"'
    (folder / "index.json").write_text('[{"version": "1.0.0"}]')
    smoke = [SDK, "plugin", "smoke", write_plugin(folder / "big", url=f"{url}/index.json", package=package)]
    by_hand = f"mkdir o && curl -so o/a {url}/big.tar.gz && sha256sum o/a && tar xzf o/a -C o && rm -r o"
    here, tools = medians(running(smoke), running(["sh", "-c", by_hand], cwd=folder), runs=3)
    print(f"1 GB: {here:.1f} s in {peak_mb(smoke):.0f} MB, {here / tools:.2f}x curl, sha256sum and tar")

    files = {f"top/{number % 50}/{number}": rng.randbytes(2000).hex() for number in range(5000)}
    versions = map(str, count())
    for suffix in (".tar.gz", ".tar.xz", ".tar.bz2", ".tar.zst", ".zip", ".7z"):
        packed = build_archive("a" + suffix, files)
        plugin = write_plugin(folder / suffix, package=f'url = "{url}/a{suffix}", sha256 = "{packed.sha256}"')
        with create_workspace(plugin, http=Router({"*": packed})) as workspace:
            (time,) = medians(lambda workspace=workspace: workspace.install(next(versions)), runs=3)
        print(f"5,000 files in {suffix}: {time:.2f} s")


SECTIONS = {
    each.__name__: each for each in (start, suites, warm, mise, run, check, mutate, scaffold, recordings, installs)
}


def main() -> None:
    """Run the sections that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", default=list(SECTIONS), help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    for name in options.sections:
        print(f"\n## {name}", flush=True)
        with on_cores(options.cores), tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as url:
            SECTIONS[name](Bench(Path(folder), url, random.Random(options.seed)))


if __name__ == "__main__":
    main()
