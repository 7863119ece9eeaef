import gzip
import importlib
import io
import lzma
import os
import tarfile
import zipfile

import pytest
from support import needs_symlinks, read_tree, write_tree

from vfox_sdk import InputError, LimitError, Router, build_archive, create_workspace
from vfox_sdk.model import limits
from vfox_sdk.system.archives.readers import ZSTD_MODULE

SUFFIXES = [".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".tar.zst", ".tzst", ".zip", ".7z"]


@pytest.fixture
def unpack(lua, tmp_path):
    """Unpacks into tmp_path/box/out, and gives the error."""

    def run(name, data):
        write_tree(tmp_path, {name: data})
        (tmp_path / "box").mkdir(exist_ok=True)
        return lua(f'return require("vfox.archiver").decompress([[{tmp_path / name}]], [[{tmp_path / "box" / "out"}]])')

    return run


def tar_of(*members, **options):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w", **options) as archive:
        for name, kind, target in members:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, target
            archive.addfile(info)
    return buffer.getvalue()


def zip_of(*members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, kind, target in members:
            info = zipfile.ZipInfo(name)
            info.create_system, info.external_attr = 3, (0o120777 if kind == tarfile.SYMTYPE else 0o100644) << 16
            archive.writestr(info, target, method)
    return buffer.getvalue()


zstd = importlib.import_module(ZSTD_MODULE).compress
FILE = ("top/name", tarfile.REGTYPE, "")
LINK = ("top/name", tarfile.SYMTYPE, "other")
X86 = [{"id": lzma.FILTER_X86}, {"id": lzma.FILTER_LZMA2, "preset": 0}]
REFUSED_BY_VFOX = {
    "zstd of a folder's content": ("a.tar.zst", zstd(tar_of(("./", tarfile.DIRTYPE, ""), FILE)), "the entry './'"),
    "zstd with a file named as its folder": (
        "a.tar.zst",
        zstd(tar_of(("top", tarfile.DIRTYPE, ""), ("top/top", tarfile.REGTYPE, ""))),
        "a file of its own name",
    ),
    "xz with the x86 filter": ("a.tar.xz", lzma.compress(tar_of(FILE), filters=X86), "with a filter"),
    "the format before xz": ("a.tar.xz", lzma.compress(tar_of(FILE), lzma.FORMAT_ALONE, preset=0), "not in the xz"),
    "zip with bzip2": ("a.zip", zip_of(FILE, method=zipfile.ZIP_BZIP2), "neither stored nor deflated"),
    "zip with LZMA": ("a.zip", zip_of(FILE, method=zipfile.ZIP_LZMA), "neither stored nor deflated"),
    "a link after a file": ("a.tgz", gzip.compress(tar_of(FILE, LINK)), "name is taken"),
    "a link before a file": ("a.tgz", gzip.compress(tar_of(LINK, FILE)), "name is taken"),
    "a link twice": ("a.tar.zst", zstd(tar_of(LINK, LINK)), "name is taken"),
    "a file below a link": ("a.tgz", gzip.compress(tar_of(LINK, ("top/name/x", tarfile.REGTYPE, ""))), "name is taken"),
}


@pytest.mark.parametrize(("name", "data", "words"), REFUSED_BY_VFOX.values(), ids=REFUSED_BY_VFOX)
def test_what_vfox_refuses(unpack, tmp_path, name, data, words):
    assert words in unpack(name, data)
    assert list((tmp_path / "box").iterdir()) == []


def test_a_tars_link_needs_a_name_that_is_free_in_the_destination(unpack, tmp_path):
    out = write_tree(tmp_path / "box" / "out", {"name": "old"})
    assert "name is taken" in unpack("a.tgz", gzip.compress(tar_of(LINK, ("top/other", tarfile.REGTYPE, ""))))
    assert read_tree(out) == {"name": b"old"}


@pytest.mark.parametrize(("name", "pack", "path"), [("a.tzst", zstd, "top/name"), ("a.tgz", gzip.compress, "name")])
def test_a_pax_global_header_keeps_the_top_folder_of_zstd_alone(unpack, tmp_path, name, pack, path):
    assert unpack(name, pack(tar_of(FILE, pax_headers={"comment": "a commit"}))) is None
    assert set(read_tree(tmp_path / "box" / "out")) == {path}


@pytest.mark.parametrize("spoil", [lambda data: data[:-4], lambda data: data + b"junk"], ids=["cut", "with junk"])
def test_the_ending_of_a_gzip_is_not_read(unpack, tmp_path, spoil):
    assert unpack("a.tgz", spoil(gzip.compress(tar_of(FILE)))) is None
    assert set(read_tree(tmp_path / "box" / "out")) == {"name"}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_each_format_keeps_content_modes_and_links(unpack, tmp_path, suffix):
    files = {"top/bin/tool": "#!/bin/sh", "top/empty": "", "top/é/data": b"\0\xff" * 1000}
    assert unpack("a" + suffix, build_archive("a" + suffix, files, links={"top/bin/link": "../é/data"}).data) is None
    out = tmp_path / "box" / "out"
    assert read_tree(out) == {
        "bin/tool": b"#!/bin/sh",
        "empty": b"",
        "é/data": files["top/é/data"],
        "bin/link": files["top/é/data"],
    }
    # Windows has no modes, and may get a copy in the place of a link.
    if os.name == "posix":
        assert os.readlink(out / "bin" / "link") == "../é/data"
        assert [(out / name).stat().st_mode & 0o100 for name in ("bin/tool", "empty")] == [0o100, 0]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_which_formats_need_a_shared_root(unpack, tmp_path, suffix):
    unpack("a" + suffix, build_archive("a" + suffix, {"a/x": "", "b/y": ""}).data)
    assert set(read_tree(tmp_path / "box" / "out")) == ({"x", "y"} if suffix in SUFFIXES[:4] else {"a/x", "b/y"})


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_damaged_archive_leaves_nothing(unpack, tmp_path, suffix):
    data = build_archive("a" + suffix, {"top/first": "1", "top/second": bytes(range(256)) * 500}).data
    assert "cannot unpack" in unpack("a" + suffix, data[:-30])
    assert list((tmp_path / "box").iterdir()) == []


def test_a_damaged_tar_header_is_no_end_of_archive(unpack):
    data = bytearray(tar_of(("r/a", tarfile.REGTYPE, ""), ("r/b", tarfile.REGTYPE, "")))
    data[520] ^= 0xFF
    assert "bad checksum" in unpack("a.tgz", gzip.compress(data))


@pytest.mark.parametrize("suffix", [".tar.gz", ".tar.zst", ".zip"])
@pytest.mark.parametrize("name", ["top/../../escaped", "../escaped", "/escaped", "C:/escaped"])
def test_no_entry_gets_out(unpack, tmp_path, suffix, name):
    assert "outside the destination" in unpack("a" + suffix, build_archive("a" + suffix, {"top/x": "", name: ""}).data)
    assert list((tmp_path / "box").iterdir()) == []


@needs_symlinks
@pytest.mark.parametrize("suffix", [".tar.gz", ".zip", ".7z"])
@pytest.mark.parametrize("target", ["..", "/usr/bin/env", "../top/x"])
def test_a_link_that_leads_outside_is_kept(unpack, tmp_path, suffix, target):
    assert unpack("a" + suffix, build_archive("a" + suffix, {"top/x": ""}, links={"top/l": target}).data) is None
    assert os.readlink(tmp_path / "box" / "out" / "l") == target


@needs_symlinks
@pytest.mark.parametrize("host", ["vfox", "mise"])
def test_an_archive_with_an_absolute_link_installs_and_uninstalls(tmp_path, host):
    outside = write_tree(tmp_path / "outside", {"file": "safe"})
    hooks = {
        "available": 'function PLUGIN:Available() return { { version = "1.0" } } end',
        "pre_install": 'function PLUGIN:PreInstall() return { version = "1.0", url = "https://example.test/a.tgz" } end',
        "env_keys": 'function PLUGIN:EnvKeys(ctx) return { { key = "PATH", value = ctx.path } } end',
    }
    plugin = write_tree(tmp_path / "plugin", {f"hooks/{name}.lua": source for name, source in hooks.items()})
    write_tree(plugin, {"metadata.lua": 'PLUGIN = { name = "tool", version = "1.0.0" }'})
    http = Router()
    http.get("https://example.test/a.tgz", build_archive("a.tgz", {"top/file": ""}, links={"top/link": str(outside)}))
    with create_workspace(plugin, host=host, http=http) as workspace:
        assert os.readlink(os.path.join(workspace.install("1.0").path, "link")) == str(outside)
        workspace.uninstall("1.0")
    assert read_tree(outside) == {"file": b"safe"}


@pytest.mark.parametrize("kind", [tarfile.REGTYPE, tarfile.DIRTYPE, tarfile.SYMTYPE])
@pytest.mark.parametrize("target", ["{outside}", "../../../../outside", "second"])
def test_nothing_is_written_through_a_link_that_leads_outside(unpack, tmp_path, kind, target):
    outside = tmp_path / "outside"
    outside.mkdir()
    data = tar_of(
        ("top/second", tarfile.SYMTYPE, str(outside)),
        ("top/link", tarfile.SYMTYPE, target.format(outside=outside)),
        ("top/link/new", kind, "anywhere"),
    )
    assert "leads outside" in unpack("a.tgz", gzip.compress(data))
    assert list(outside.iterdir()) == []
    assert list((tmp_path / "box").iterdir()) == []


def test_a_file_replaces_an_earlier_link_of_its_name(unpack, tmp_path):
    outside = write_tree(tmp_path / "outside", {"file": "safe"})
    data = zip_of(("top/name", tarfile.SYMTYPE, str(outside / "file")), ("top/./name", tarfile.REGTYPE, ""))
    assert unpack("a.zip", data) is None
    assert read_tree(outside) == {"file": b"safe"}
    assert read_tree(tmp_path / "box" / "out") == {"name": b""}


def test_an_entry_below_a_link_that_stays_inside_goes_where_it_leads(unpack, tmp_path):
    data = zip_of(("top/lib64", tarfile.SYMTYPE, "lib"), ("top/lib64/deep/file", tarfile.REGTYPE, ""))
    assert unpack("a.zip", data) is None
    assert (tmp_path / "box" / "out" / "lib" / "deep" / "file").is_file()


def test_links_lead_to_their_content_on_any_system(unpack, tmp_path):
    links = {"top/first": "second", "top/second": "lib/file", "top/lib64": "lib", "top/broken": "none"}
    assert unpack("a.tgz", build_archive("a.tgz", {"top/lib/file": "content"}, links=links).data) is None
    assert (tmp_path / "box" / "out" / "first").read_text() == "content"
    assert (tmp_path / "box" / "out" / "lib64" / "file").read_text() == "content"


def test_an_entry_below_a_loop_of_links_is_refused(unpack):
    data = tar_of(("top/loop", tarfile.SYMTYPE, "loop"), ("top/loop/file", tarfile.REGTYPE, ""))
    assert "loop of links" in unpack("a.tgz", gzip.compress(data))


@needs_symlinks
def test_a_lone_link_to_a_folder_is_not_stripped(unpack, tmp_path):
    outside = write_tree(tmp_path / "outside", {"file": "safe"})
    assert unpack("a.zip", build_archive("a.zip", {}, links={"top": str(outside)}).data) is None
    assert read_tree(outside) == {"file": b"safe"}
    assert os.readlink(tmp_path / "box" / "out" / "top") == str(outside)


@needs_symlinks
def test_unpacking_merges_and_writes_through_no_link(unpack, tmp_path):
    outside = write_tree(tmp_path / "outside", {"file": "safe"})
    out = write_tree(tmp_path / "box" / "out", {"kept/old": "old"})
    (out / "file").symlink_to(outside / "file")
    (out / "folder").symlink_to(outside)
    unpack("a.zip", build_archive("a.zip", {"file": "1", "folder/file": "2", "kept/new": "3"}).data)
    assert read_tree(outside) == {"file": b"safe"}
    assert read_tree(out) == {"file": b"1", "folder/file": b"2", "kept/new": b"3", "kept/old": b"old"}


def test_hard_links_are_skipped_as_on_vfox(unpack, tmp_path):
    members = ("r", tarfile.DIRTYPE, ""), ("r/d", tarfile.DIRTYPE, ""), ("r/hard", tarfile.LNKTYPE, "../../a.tgz")
    assert unpack("a.tgz", gzip.compress(tar_of(*members))) is None
    assert os.listdir(tmp_path / "box" / "out") == ["d"]


def test_a_zip_with_folder_entries(unpack, tmp_path):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.mkdir("top")
        archive.mkdir("top/empty")
    unpack("a.zip", buffer.getvalue())
    assert os.listdir(tmp_path / "box" / "out") == ["empty"]


@pytest.mark.parametrize("suffix", [".tgz", ".zip", ".7z"])
@pytest.mark.parametrize("limit", ["ARCHIVE_SIZE", "ARCHIVE_ENTRIES"])
def test_limits(unpack, monkeypatch, tmp_path, suffix, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(LimitError, match="the limit of"):
        unpack("a" + suffix, build_archive("a" + suffix, dict.fromkeys("abc", "x")).data)
    assert list((tmp_path / "box").iterdir()) == []


def test_an_unknown_type(unpack):
    assert unpack("a.rar", b"") == "unsupported archive type: .rar"
    with pytest.raises(InputError, match="must end with"):
        build_archive("a.rar", {})
