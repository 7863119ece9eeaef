"""Repeat the project's measurements: `python benchmarks/run.py [SECTION...]`. It needs a POSIX system.

Run it where vfox-sdk is installed from a wheel. mise and vfox are timed too when they are on the PATH.
"""

import argparse
import hashlib
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from workloads import index, write_plugin, write_suite

from vfox_sdk import Request, Response, Router, build_archive, create_workspace, load_plugin, record, replay

SDK = str(Path(sys.executable).with_name("vfox-sdk"))
SAMPLE = Path(__file__).resolve().parent.parent / "examples" / "plugins" / "sample"
# A child inherits its parent's peak memory, so a small process in between does the measuring.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))"""


def race(*commands: list, runs: int = 5, **options) -> list[float]:
    """The median time of each command, run in turn."""

    def once(command: list) -> float:
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, **options)
        return time.perf_counter() - started

    return list(map(statistics.median, zip(*([once(each) for each in commands] for _ in range(runs)), strict=True)))


def peak_mb(command: list) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PEAK, *command]))


def best(action: Callable[[], object], number: int = 1) -> float:
    return min(timeit.repeat(action, number=number, repeat=3)) / number


def start(folder: Path, url: str, rng: random.Random) -> None:
    tiny, python = write_suite(folder / "tiny", "json", 2, 5, rng), [sys.executable, "-c"]
    for name, ours, floor in (
        ("--help", [SDK, "--help"], "import click"),
        ("two test files", [SDK, "plugin", "test", tiny], "import click, attrs, cattrs, lupa.lua52"),
    ):
        here, imports = race(ours, [*python, floor], runs=21)
        print(f"{name}: {here * 1e3:.0f} ms, {here / imports:.2f}x `{floor}`")


def warm(folder: Path, url: str, rng: random.Random) -> None:
    load = partial(load_plugin, SAMPLE, env={}, http=lambda _: Response(200, '{"versions": ["1.2.3", "1.2.0"]}'))

    def load_and_call() -> None:
        with load() as plugin:
            plugin.available()

    print(f"load and one call: {best(load_and_call, 500) * 1e6:.0f} us")
    print(f"each further call: {best(load().available, 2000) * 1e6:.0f} us")
    script = "import sys, vfox_sdk\nfor _ in range(int(sys.argv[2])): vfox_sdk.load_plugin(sys.argv[1]).close()"
    few, many = (peak_mb([sys.executable, "-c", script, SAMPLE, loads]) for loads in ("100", "10000"))
    print(f"peak memory: {few:.0f} MB after 100 loads, {many:.0f} MB after 10,000")


def suites(folder: Path, url: str, rng: random.Random) -> None:
    vfox = shutil.which("vfox")
    for name, reader, files, versions in (
        ("json", "json", 30, 1000),
        ("html", "html", 20, 1000),
        ("patterns", "patterns", 20, 1000),
        ("many", "json", 1000, 5),
    ):
        test = ["plugin", "test", write_suite(folder / name, reader, files, versions, rng)]
        plain, covered, *peer = race([SDK, *test], [SDK, *test, "--coverage"], *([[vfox, *test]] if vfox else []))
        print(f"{name}: {plain:.2f} s, --coverage {covered / plain:.2f}x", *(f"vfox {each:.2f} s" for each in peer))
    test = [SDK, "plugin", "test", write_suite(folder / "long", "json", 240, 2000, rng)]
    serial, parallel = race(test, [*test, "--jobs", "2"], runs=3)
    print(f"--jobs 2: {serial / parallel:.2f}x a serial run of {serial:.1f} s")


def scaling(folder: Path, url: str, rng: random.Random) -> None:
    for reader in ("json", "html", "patterns"):
        costs = []
        for count in (2000, 20_000):
            (folder / f"{reader}{count}.txt").write_text(index(reader, count, rng))
            plugin = write_plugin(folder / f"{reader}{count}", reader, f"{url}/{reader}{count}.txt")
            run = [SDK, "plugin", "run", plugin, "Available", "--json"]
            costs.append((race(run, runs=3)[0], peak_mb(run)))
        print(f"{reader}, 2,000 and 20,000 versions:", ", ".join(f"{s:.2f} s in {mb:.0f} MB" for s, mb in costs))


def mise(folder: Path, url: str, rng: random.Random) -> None:
    if not shutil.which("mise"):
        print("mise is not on the PATH")
        return
    env = {**os.environ, "CI": "1", "MISE_USE_VERSIONS_HOST": "0", "MISE_FETCH_REMOTE_VERSIONS_CACHE": "0s"}
    env |= {name: str(folder) for name in ("HOME", *(f"MISE_{x}_DIR" for x in ("DATA", "CACHE", "CONFIG", "STATE")))}
    for reader, count in (("json", 100), ("json", 10_000), ("patterns", 10_000)):
        name = f"{reader}{count}"
        (folder / f"{name}.txt").write_text(index(reader, count, rng))
        plugin = write_plugin(folder / "linked" / name, reader, f"{url}/{name}.txt")
        subprocess.run(["mise", "plugins", "link", name, plugin], env=env, cwd=folder, check=True, capture_output=True)
        commands = [SDK, "plugin", "run", plugin, "Available", "--json"], ["mise", "ls-remote", name]
        listed = subprocess.run(commands[1], env=env, cwd=folder, capture_output=True).stdout.split()
        assert len(listed) == count, f"mise listed {len(listed)} of {count} versions"
        here, peer = race(*commands, env=env, cwd=folder)
        print(f"{reader}, {count:,} versions: {here:.2f} s, mise {peer:.2f} s, speed-up {peer / here:.1f}")


def installs(folder: Path, url: str, rng: random.Random) -> None:
    (tree := folder / "tree" / "tool").mkdir(parents=True)
    for number in range(1000):
        (tree / str(number)).write_bytes(rng.randbytes(1 << 20))
    subprocess.run("tar c -C tree tool | gzip -1 > big.tar.gz && rm -r tree", shell=True, cwd=folder, check=True)
    with open(folder / "big.tar.gz", "rb") as archive:
        package = f'url = "{url}/big.tar.gz", sha256 = "{hashlib.file_digest(archive, "sha256").hexdigest()}"'
    (folder / "index.json").write_text('[{"version": "1.0.0"}]')
    smoke = [SDK, "plugin", "smoke", write_plugin(folder / "big", url=f"{url}/index.json", package=package)]
    by_hand = f"mkdir o && curl -so o/a {url}/big.tar.gz && sha256sum o/a && tar xzf o/a -C o && rm -r o"
    here, tools = race(smoke, ["sh", "-c", by_hand], runs=3, cwd=folder)
    print(f"1 GB: {here:.1f} s in {peak_mb(smoke):.0f} MB, {here / tools:.2f}x curl, sha256sum and tar")

    files = {f"top/{number % 50}/{number}": rng.randbytes(2000).hex() for number in range(5000)}
    for suffix in (".tar.gz", ".tar.xz", ".tar.bz2", ".tar.zst", ".zip", ".7z"):
        archive = build_archive("a" + suffix, files)
        plugin = write_plugin(folder / suffix, package=f'url = "{url}/a{suffix}", sha256 = "{archive.sha256}"')
        with create_workspace(plugin, http=Router({"*": archive})) as workspace:
            versions = map(str, range(9))
            print(f"5,000 files in {suffix}: {best(lambda: workspace.install(next(versions))):.2f} s")  # noqa: B023


def commands(folder: Path, url: str, rng: random.Random) -> None:
    plugin = folder / "vfox-demo"
    print(f"new: {race([SDK, 'new', plugin, '--defaults'], runs=1)[0]:.2f} s")
    recording = plugin / "tests" / "fixtures" / "recording.json"
    for name, args in (("test", []), ("test", ["--mutate"]), ("check", ["--mise", "--replay", recording])):
        print(name, *args[:1], f"on it: {race([SDK, 'plugin', name, plugin, *args], runs=3)[0]:.2f} s")
    requests = [Request("GET", f"https://example.com/{number}") for number in range(10_000)]
    with record(folder / "large.json", Router({"*": "a line of a body\n" * 100})) as http:
        list(map(http, requests))
    seconds = best(lambda: [response.read() for response in map(replay(folder / "large.json"), requests)])
    print(f"replay of 10,000 exchanges: {seconds:.2f} s")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def main() -> None:
    sections = {each.__name__: each for each in (start, warm, suites, scaling, mise, installs, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", default=list(sections), help=", ".join(sections))
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for name in options.sections:
        print(f"\n## {name}")
        with (
            tempfile.TemporaryDirectory() as folder,
            ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server,
        ):
            threading.Thread(target=server.serve_forever, daemon=True).start()
            sections[name](Path(folder), f"http://127.0.0.1:{server.server_port}", random.Random(options.seed))
            server.shutdown()


if __name__ == "__main__":
    main()
