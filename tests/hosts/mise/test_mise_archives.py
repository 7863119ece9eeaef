"""What an install on mise makes of a download."""

import pytest
from support import read_tree, write_tree

from vfox_sdk import ArchiveError, build_archive
from vfox_sdk.hosts.mise.archives import unpack_if_archive
from vfox_sdk.system.deadline import Deadline


@pytest.fixture
def unpack(tmp_path):
    """Gives the files of the install folder, or None if mise would not unpack the archive."""

    def run(name, files, links=None):
        write_tree(tmp_path, {name: build_archive(name, files, links=links).data})
        if unpack_if_archive(str(tmp_path / name), str(tmp_path / "out"), Deadline()):
            return read_tree(tmp_path / "out")
        return None

    return run


@pytest.mark.parametrize("suffix", [".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tbz", ".zip"])
def test_a_lone_top_folder_becomes_the_install_folder(unpack, suffix):
    assert unpack("a" + suffix, {"./bin/tool": "x"}) == {"tool": b"x"}


@pytest.mark.parametrize("beside", [".DS_Store", "__MACOSX/top", "other/file"])
def test_anything_beside_the_top_folder_keeps_it(unpack, beside):
    assert set(unpack("a.zip", {"top/file": "", beside: ""})) == {"top/file", beside}


@pytest.mark.parametrize("suffix", [".tar.zst", ".tzst", ".7z"])
def test_other_formats_stay_packed(unpack, suffix):
    assert unpack("a" + suffix, {"file": ""}) is None


def test_a_zips_symlink_becomes_a_file_that_holds_its_target(unpack):
    assert unpack("a.zip", {"file": "content"}, {"link": "file"}) == {"file": b"content", "link": b"file"}


@pytest.mark.parametrize("name", ["../escaped", "top/../../escaped"])
def test_a_zip_entry_outside_the_folder_is_refused(unpack, tmp_path, name):
    with pytest.raises(ArchiveError, match="outside the destination"):
        unpack("a.zip", {"file": "", name: ""})
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]
