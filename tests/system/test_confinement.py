"""Under confinement a plugin sees what it would see on the real file system, and the real one stays as it is."""

import io
import os
import random
import stat
import sys
from pathlib import Path

import pytest
from support import cli, needs_symlinks, read_tree, write_tree

from vfox_sdk import LuaError
from vfox_sdk.hosts import find_host
from vfox_sdk.model.platform import native_platform
from vfox_sdk.plugin.plugin import Plugin
from vfox_sdk.system.disk.confinement import ConfinedFiles
from vfox_sdk.system.disk.files import Files
from vfox_sdk.system.disk.folders import is_link
from vfox_sdk.system.system import System

TREE = {"a/a": "1", "a/b/a": "2", "a/b/c": "3", "b/a/b": "4", "c": "5"}


def seen_through(files, folder):
    """Each entry below a folder: its bytes, its target, or what it holds."""
    entries = {}
    for name in files.list_folder(str(folder)):
        path = str(folder / name)
        status = files.link_status(path)
        if is_link(status):
            entries[name] = files.read_link(path)
        elif stat.S_ISDIR(status.st_mode):
            entries[name] = seen_through(files, folder / name)
        else:
            entries[name] = Path(files.for_reading(path)).read_bytes()
    return entries


def append(files, path, _):
    with open(files.for_writing(path), "ab") as file:
        file.write(b"+")


OPERATIONS = {
    "append": append,
    "read": lambda files, path, _: Path(files.for_reading(path)).read_bytes(),
    "list": lambda files, path, _: files.list_folder(path),
    "make_folders": lambda files, path, _: files.make_folders(path),
    "remove": lambda files, path, _: files.remove(path),
    "remove_tree": lambda files, path, _: files.remove_tree(path),
    "rename": lambda files, path, other: files.rename(path, other),
    "replace": lambda files, path, other: files.replace(path, other),
}


def outcome(operation, files, folder, names):
    try:
        return operation(files, *(str(folder / name) for name in names))
    except OSError:
        return "failed"


def link_to_sibling(files, path, other):
    files.symlink(os.path.basename(other), path)


@pytest.mark.parametrize("with_links", [False, pytest.param(True, marks=needs_symlinks)])
@pytest.mark.parametrize("seed", range(5))
def test_any_changes_look_as_they_would_without_confinement(tmp_path, seed, with_links):
    real, kept = write_tree(tmp_path / "real", TREE), write_tree(tmp_path / "kept", TREE)
    before = seen_through(Files(), kept)
    confined = ConfinedFiles(str(tmp_path / "root"))
    operations = OPERATIONS | ({"link": link_to_sibling} if with_links else {})
    chance = random.Random(seed)
    for _ in range(60):
        name = chance.choice(list(operations))
        paths = ["/".join(chance.choices("abc", k=chance.choice([1, 2, 2, 3]))) for _ in range(2)]
        expected = outcome(operations[name], Files(), real, paths)
        if with_links and expected == "failed" and name == "make_folders":
            # Through a link that leads nowhere, the system fails and confinement makes the target.
            continue
        assert outcome(operations[name], confined, kept, paths) == expected, (name, paths)
        assert seen_through(confined, kept) == seen_through(Files(), real), (name, paths)
    assert seen_through(Files(), kept) == before


@pytest.mark.parametrize("function", ["os.rename", "fs.move"])
@pytest.mark.parametrize("destination", ["moved", "root/moved"])
def test_a_moved_folder_keeps_its_contents(make_plugin, tmp_path, function, destination):
    source = write_tree(tmp_path / "source", {"old": "old", "gone": "", "deep/file": "deep"})
    path = make_plugin(f"""function PLUGIN:PreUse()
        local fs, source, moved = require("fs"), [[{source}]], [[{tmp_path / destination}]]
        local new = assert(io.open(source .. "/new", "w"))
        new:write("new")
        new:close()
        assert(os.remove(source .. "/gone"))
        assert({function}(source, moved))
        fs.copy(moved, moved .. "-copy")
        return {{ version = tostring(io.open(source .. "/old")) }}
    end""")
    files = ConfinedFiles(str(tmp_path / "root"))
    with Plugin(path, find_host("vfox"), System(files=files), native_platform(), 60) as plugin:
        assert plugin.pre_use("") == "nil"
    expected = {"old": b"old", "new": b"new", "deep": {"file": b"deep"}}
    assert seen_through(files, tmp_path / destination) == expected
    assert seen_through(files, tmp_path / f"{destination}-copy") == expected
    assert read_tree(source) == {"old": b"old", "gone": b"", "deep/file": b"deep"}


@needs_symlinks
@pytest.mark.parametrize("link", ["link", "root/link"])
def test_a_write_through_a_link_stays_confined(tmp_path, link):
    outside = write_tree(tmp_path / "outside", {"file": "real"})
    files = ConfinedFiles(str(tmp_path / "root"))
    files.symlink(str(outside), str(tmp_path / link))
    append(files, str(tmp_path / link / "file"), None)
    assert seen_through(files, outside) == {"file": b"real+"}
    assert read_tree(outside) == {"file": b"real"}


def test_only_a_write_makes_the_root(tmp_path):
    write_tree(tmp_path, TREE)
    files = ConfinedFiles(str(tmp_path / "root"))
    assert seen_through(files, tmp_path / "b") == {"a": {"b": b"4"}}
    assert not (tmp_path / "root").exists()


def test_an_operation_costs_no_more_after_many_changes(tmp_path, monkeypatch):
    files = ConfinedFiles(str(tmp_path / "root"))
    looks, lstat = [], os.lstat
    monkeypatch.setattr(os, "lstat", lambda *args, **options: looks.append(1) or lstat(*args, **options))
    costs = []
    for number in range(100):
        looks.clear()
        append(files, str(tmp_path / f"file{number}"), None)
        files.remove(str(tmp_path / f"file{number}"))
        costs.append(len(looks))
    assert 0 < costs[-1] <= costs[1]


@pytest.mark.parametrize("host", ["vfox", "mise"])
def test_a_confined_plugin_has_an_empty_input(tmp_path, monkeypatch, host):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"typed")))
    code = 'error("read: " .. tostring(io.read()))'
    path = write_tree(tmp_path / "plugin", {"main.lua": code, "metadata.lua": code})
    system = System(files=ConfinedFiles(str(tmp_path / "root")))
    with pytest.raises(LuaError, match="read: nil"):
        Plugin(path, find_host(host), system, native_platform(), 60)


def test_a_check_never_waits_for_input(make_plugin):
    path = make_plugin("""
        local terminal = io.open("/dev/stdin")
        error("read: " .. tostring(io.read()) .. io.stdin:read("*a") .. tostring(terminal and terminal:read()))
    """)
    # Nobody writes to this pipe or closes it, as with a terminal.
    silent, held_open = os.pipe()
    try:
        done = cli("plugin", "check", "--offline", path, "--timeout", "20s", stdin=silent)
    finally:
        os.close(silent)
        os.close(held_open)
    assert "read: nilnil" in done.stdout
