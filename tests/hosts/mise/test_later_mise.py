"""What mise has added since the release that is reproduced. The expected values follow from mise's source."""

import hashlib
import os

import pytest
from support import read_tree, write_tree

from vfox_sdk import LuaError, load_plugin, unreachable

CONTENT = b"one\xff"
SHA256 = hashlib.sha256(CONTENT).hexdigest()
OPENING = 'local file, checksum, folder = require("file"), require("checksum"), ctx.config_root'


def plugin_files(body):
    hook = f"function PLUGIN:MisePath(ctx) {OPENING} return {{ tostring((function() {body} end)() or 'done') }} end"
    return {"metadata.lua": 'PLUGIN = { name = "a", version = "1" }', "hooks/mise_path.lua": hook}


@pytest.fixture
def folder(tmp_path):
    return write_tree(tmp_path / "project", {"data": CONTENT, "tree/leaf": ""})


@pytest.fixture
def run(tmp_path, folder):
    """Runs Lua that knows `file`, `checksum` and `folder`, and gives what it returns as text."""

    def run_body(body, files=None):
        with load_plugin(
            write_tree(tmp_path / "plugin", plugin_files(body) | (files or {})), http=unreachable
        ) as plugin:
            return plugin.mise_path(config_root=folder)[0]

    return run_body


@pytest.mark.parametrize(
    ("given", "name"), [("nil", "sha256"), ('"SHA512"', "sha512"), ('"sha1"', "sha1"), ('"md5"', "md5")]
)
def test_a_digest(run, given, name):
    assert run(f'return checksum.digest(folder .. "/data", {given})') == hashlib.new(name, CONTENT).hexdigest()


def test_verify_takes_any_letter_case_and_space_around(run):
    assert run(f'return require("vfox.checksum").verify(folder .. "/data", " SHA256:{SHA256.upper()}\\n")') == "true"


REFUSALS = {
    "a mismatch": ('checksum.verify(folder .. "/data", "sha256:00")', f"(?s)Checksum mismatch for file.*{SHA256}"),
    "no algorithm": (f'checksum.verify(folder .. "/data", "{SHA256}")', "invalid checksum"),
    "no hex": ('checksum.verify(folder .. "/data", "sha256:xyz")', "invalid checksum"),
    "another algorithm": ('checksum.digest(folder .. "/data", "crc32")', "unsupported checksum algorithm"),
    "hashing a missing file": ('checksum.digest(folder .. "/none")', "os error 2"),
    "a folder over a file": ('file.mkdir(folder .. "/data")', "os error"),
    "removing a missing file": ('file.remove(folder .. "/none", { recursive = true })', "os error 2"),
    "removing a folder unasked": ('file.remove(folder .. "/tree")', "is a directory.*recursive"),
    "watching one path": ('require("mise.cache").watch_files("Pipfile")', "expected a table"),
}


@pytest.mark.parametrize(("body", "words"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal(run, body, words):
    with pytest.raises(LuaError, match=words):
        run(body)


def test_mkdir_makes_parents_and_may_be_repeated(run, folder):
    run('file.mkdir(folder .. "/a/b") file.mkdir(folder .. "/a/b")')
    assert (folder / "a" / "b").is_dir()


def test_remove_takes_a_file_and_a_tree(run, folder):
    run('file.remove(folder .. "/data") file.remove(folder .. "/tree", { recursive = true })')
    assert os.listdir(folder) == []


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_remove_follows_no_link(run, folder):
    before = read_tree(folder)
    run('file.symlink("tree", folder .. "/link") file.remove(folder .. "/link", { recursive = true })')
    assert read_tree(folder) == before


def test_a_plugins_own_module_comes_first(run):
    assert run("return checksum", {"lib/checksum.lua": 'return "own"'}) == "own"


def test_all_hooks_share_a_cache_folder_that_goes_with_the_plugin(tmp_path):
    body = 'assert(io.open(RUNTIME.cacheDirPath .. "/calls", "a")):write("x") return RUNTIME.cacheDirPath'
    with load_plugin(write_tree(tmp_path, plugin_files(body))) as plugin:
        plugin.mise_path()
        (cache,) = plugin.mise_path()
        assert os.path.getsize(os.path.join(cache, "calls")) == 2
    assert not os.path.exists(cache)


LACKS = {
    "an unknown field": "return RUNTIME.libc",
    "a module of vfox": 'require("fs")',
    "goto": "goto on ::on::",
    "a request under pcall": 'assert(pcall(require("http").get, { url = "https://a.test" }))',
    "a crash": 'require("cmd").exec("ls", nil)',
}


@pytest.mark.parametrize("body", LACKS.values(), ids=LACKS)
def test_a_message_about_what_mise_lacks_names_the_version(run, body):
    with pytest.raises(LuaError, match=r"mise 2026\.9\.15"):
        run(body)
