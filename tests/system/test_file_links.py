"""Links, also where Windows withholds the privilege to make them."""

import os

import pytest
from support import not_on_wine, read_tree, write_tree

from vfox_sdk.system.disk.files import link_folder, make_link
from vfox_sdk.system.disk.folders import remove_tree


@pytest.fixture(autouse=True)
def without_the_privilege(monkeypatch):
    def refuse(*args, **options):
        raise OSError("a required privilege is not held by the client")

    if os.name == "nt":
        monkeypatch.setattr(os, "symlink", refuse)


def test_removing_a_link_keeps_its_folder(tmp_path):
    folder = write_tree(tmp_path / "100% & more", {"bin/tool": "x"})
    link_folder(str(folder), str(tmp_path / "link"))
    assert (tmp_path / "link/bin/tool").read_text() == "x"
    remove_tree(tmp_path / "link")
    assert not os.path.lexists(tmp_path / "link")
    assert read_tree(folder) == {"bin/tool": b"x"}


@not_on_wine("junctions")
def test_a_linked_folder_is_no_copy(tmp_path):
    folder = write_tree(tmp_path / "%PATH% & more", {})
    link_folder(str(folder), str(tmp_path / "link"))
    assert (tmp_path / "link").samefile(folder)


def test_a_folder_is_reached_where_the_shell_does_not_start(tmp_path, monkeypatch):
    monkeypatch.setenv("COMSPEC", str(tmp_path / "absent.exe"))
    link_folder(str(write_tree(tmp_path / "folder", {"tool": "x"})), str(tmp_path / "link"))
    assert (tmp_path / "link/tool").read_text() == "x"


def test_movable_links_move_with_their_targets(tmp_path):
    staged = write_tree(tmp_path / "staged", {"lib/tool": "x", "bin/other": ""})
    make_link("../lib/tool", str(staged / "bin/tool"), movable=True)
    make_link("lib", str(staged / "lib64"), movable=True)
    final = staged.rename(tmp_path / "final")
    assert (final / "bin/tool").read_text() == "x"
    assert (final / "lib64/tool").read_text() == "x"


def test_a_link_replaces_nothing(tmp_path):
    write_tree(tmp_path, {"target": "a", "taken": "b"})
    with pytest.raises(FileExistsError):
        make_link("target", str(tmp_path / "taken"))
    assert (tmp_path / "taken").read_text() == "b"


def test_read_only_files_are_removed(tmp_path):
    write_tree(tmp_path, {"alone": "", "tree/folder/file": ""})
    for name in ("alone", "tree/folder/file", "tree/folder"):
        (tmp_path / name).chmod(0o500)
    remove_tree(tmp_path / "alone")
    remove_tree(tmp_path / "tree")
    assert list(tmp_path.iterdir()) == []
