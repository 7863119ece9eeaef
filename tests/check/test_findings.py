"""What a finding says."""

import os
import subprocess
from collections import Counter

import pytest
from faulty import GET, METADATA, available, command, hook, package, upstream
from support import CLI, environment, needs_symlinks, not_on_wine, read_tree, write_tree
from twins import faulty_files

from vfox_sdk import build_archive, check_plugin
from vfox_sdk.model.text import lua_string
from vfox_sdk.system.programs.commands import quote_command


def test_a_sound_plugin_passes_every_rule_on_both_hosts(check):
    report = check({}, mise=True, probe=True, strict=True)
    assert report.passed
    assert report.skipped == {}
    assert list(report.grid) == ["2.0.0", "1.10.0", "1.9.0"]


def test_a_finding_stands_once_and_each_url_is_asked_for_once(check):
    asked, router = Counter(), upstream()
    refusing = 'up.get("/sum") assert(RUNTIME.osType ~= "windows" and #ctx.version < 7)'
    changes = package('sha256 = ("A"):rep(64)', refusing)
    report = check(changes, mise=True, http=lambda request: asked.update([request.url]) or router(request))
    (finding,) = report
    assert finding.rule == "bad-checksum"
    assert finding.hook == "PreInstall"
    assert finding.location == "hooks/pre_install.lua:2"
    assert finding.platform == "linux/amd64, linux/arm64, darwin/amd64, darwin/arm64"
    assert finding.hosts == ("vfox", "mise")
    assert list(report.grid["2.0.0"].values()) == ["fault"] * 4 + ["refused"] * 2
    assert asked == {"https://a.test/index": 1, "https://a.test/sum": 1}


@pytest.mark.parametrize(
    ("changes", "host", "location", "advice"),
    [
        ({"hooks/env_keys.lua": "\n\nx = = 1"}, "vfox", "hooks/env_keys.lua:3", "Correct the line"),
        ({"hooks/env_keys.lua": "\ngoto on ::on::"}, "mise", "hooks/env_keys.lua:2", "Correct the line"),
        ({"hooks/env_keys.lua": '\nrequire("cmd")'}, "vfox", "hooks/env_keys.lua:2", "--host mise"),
        ({"hooks/env_keys.lua": '\nrequire("nothing")'}, "mise", "hooks/env_keys.lua:2", "lib/?.lua"),
        ({"hooks/env_keys.lua": ""}, "vfox", "hooks/env_keys.lua:1", "EnvKeys in hooks/env_keys.lua"),
        ({"metadata.lua": METADATA + 'PLUGIN.notes = "a"'}, "vfox", "metadata.lua:3", "notes"),
        ({"metadata.lua": METADATA + 'PLUGIN.minRuntimeVersion = "9"'}, "vfox", "metadata.lua:3", "minRuntimeVersion"),
        ({"metadata.lua": 'PLUGIN = {}\nPLUGIN.name = "a b"'}, "vfox", "metadata.lua:2", "name"),
        ({"lib/late.lua": "\nx = = 1", **hook("PostInstall", 'require("late")')}, "vfox", "lib/late.lua:2", "Correct"),
    ],
)
def test_a_load_error_has_a_line_and_advice_of_its_own(check, changes, host, location, advice):
    (finding,) = check(changes, select="load-error", hosts=host)
    assert finding.location == location
    assert advice in finding.fix


def test_a_command_is_placed_where_it_is_written_and_not_where_it_is_run(check):
    runner = "\nlocal function run(line) assert(os.execute(line) == 0) end"
    (finding,) = check(hook("PostInstall", '\nrun("ls " .. ctx.rootPath)', runner), select="unquoted-path")
    assert finding.location == "hooks/post_install.lua:5"


@pytest.mark.parametrize(("program", "where"), [("sh", "the script of a second shell"), ("gzip", "a command")])
def test_only_a_shell_takes_a_script_after_its_c_option(check, program, where):
    (finding,) = check(command(f'"{program} -c " .. path'), select="unquoted-path")
    assert finding.message.startswith(where)


def test_a_secret_at_the_cut_of_a_long_command_is_masked(check):
    code = 'os.execute("ls " .. ctx.rootPath .. " " .. ("x"):rep(110) .. os.getenv("A_TOKEN"))'
    report = check(hook("PostInstall", code), select="unquoted-path", env={"A_TOKEN": "s3cret" + "value" * 20})
    assert report.findings
    assert "s3cret" not in str(report)


SECOND_REQUEST_CRASHES = available('up.get("/sum") ' + GET + "local _ = r.body")
JSON_NULL_IS_TRUE = faulty_files("mise-differs", "a JSON null is tested for truth")


@pytest.mark.parametrize(
    ("rule", "changes", "shown"),
    [
        ("crash-on-fault", faulty_files("crash-on-fault", "the response is nil"), "attempt to index"),
        ("crash-on-fault", SECOND_REQUEST_CRASHES, "attempt to index"),
        (
            "empty-on-fault",
            faulty_files("empty-on-fault", "an empty list for a refused connection"),
            "should have raised",
        ),
        ("unquoted-path", faulty_files("unquoted-path", "the SDK's folder"), f"chmod +x with space{os.sep}sdks"),
        ("wrong-version", faulty_files("wrong-version", "another version than the listed one"), '"version": "1.10.0"'),
        ("hook-error", hook("PreUse", "print(ctx.installedSdks[ctx.version].path)"), "attempt to index"),
        ("mirror-slash", available('up.url = os.getenv("MIRROR") or up.url'), "dist//index"),
        ("mise-differs", JSON_NULL_IS_TRUE, "yanked"),
    ],
)
def test_a_reproduction_shows_the_fault_from_the_same_recording(plugin, tmp_path, rule, changes, shown):
    folder, recording = plugin(changes), tmp_path / "a recording.json"
    check_plugin(folder, http=upstream(), record=recording, select=rule, versions=3)
    finding, *_ = check_plugin(folder, replay=recording, select=rule, versions=3)
    (folder / "repro.lua").write_text(finding.reproduction)
    # As a person would paste it into this system's shell.
    line = finding.reproduction.splitlines()[0].removeprefix("-- ").replace("vfox-sdk", quote_command(CLI), 1)
    done = subprocess.run(line, shell=True, cwd=folder, env=environment(), capture_output=True, encoding="utf-8")
    assert "Traceback (most recent call last)" not in done.stderr
    assert shown in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("table.unpack({}) -- vfox-sdk: ignore os-exit, unsupported-idiom", 0),
        ("-- vfox-sdk: ignore unsupported-idiom\ntable.unpack({})\ntable.pack()", 1),
        ("table.unpack({}) -- vfox-sdk: ignore os-exit", 1),
    ],
)
def test_a_comment_silences_one_rule_on_one_line(check, code, found):
    assert len(check(hook("PostInstall", code), select="unsupported-idiom").findings) == found


@not_on_wine("a quick way to add a file to a large folder")
def test_a_hook_that_writes_thousands_of_files(check):
    code = 'for i = 1, 3000 do local f = assert(io.open(RUNTIME.pluginDirPath .. "/f" .. i, "w")) f:close() end'
    changes = hook("PostInstall", code) | {"vfox-sdk.toml": 'platforms = ["linux/amd64"]'}
    assert check(changes, versions=1, timeout=200).passed


@needs_symlinks
def test_the_plugin_changes_nothing_and_sees_only_what_is_passed_on(check, tmp_path, monkeypatch):
    outside = write_tree(
        tmp_path / "outside", {"a": "1", "b": "2", "d/c": "3", "z.zip": build_archive("z.zip", {"x": "4"}).data}
    )
    (outside / "link").symlink_to(outside / "d")
    monkeypatch.setenv("PASSED_TOKEN", "s3cret-value")
    monkeypatch.setenv("LANG", "C")
    before = read_tree(outside)
    code = f"""local fs, here, home = require("fs"), {lua_string(str(outside))}, os.getenv("HOME")
        local function at(name) return here .. "/" .. name end
        local function read(name) local f = io.open(at(name)) return f and f:read("*a") or "-" end
        io.open(at("a"), "a"):write("+") os.rename(at("b"), at("moved")) fs.copy(at("d"), at("copy")) io.open(at("link/new"), "w"):write("n")
        fs.symlink(here, home .. "/out") io.open(home .. "/out/through", "w"):write("t")
        fs.symlink(here .. "/d", at("alias")) io.open(at("alias/c"), "w"):write("w")
        require("vfox.archiver").decompress(at("z.zip"), here) require("http").download_file({{ url = up.url .. "/sum" }}, at("z.zip"))
        local seen = read("a") .. read("b") .. read("moved") .. read("copy/c") .. read("d/new") .. read("through") .. read("d/c") .. read("x")
        fs.remove(at("d")) os.execute("rm a") os.remove(RUNTIME.pluginDirPath .. "/metadata.lua")
        return {{ [seen .. read("d/c") .. tostring(os.getenv("LANG")) .. os.getenv("PASSED_TOKEN")] = 1 }}"""
    (finding,) = check(hook("Available", code), select=["hook-error"], env=["PASSED_TOKEN"])
    assert finding.message.endswith("got 1+-23ntw4-nilREDACTED")
    assert read_tree(outside) == before
    assert (tmp_path / "plugin" / "metadata.lua").exists()


def test_a_long_command_is_shown_where_its_path_is_unquoted(check):
    (finding,) = check(command("""'cc ' .. ('"' .. path .. '" '):rep(9) .. '-o ' .. path"""), select="unquoted-path")
    assert "-o /with space/" in finding.message.replace("\\", "/")


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        (hook("PreUse", "print(#nil)"), "hook-error"),
        (hook("PostInstall", "print(ctx.nothing)"), "unknown-field"),
        (hook("PostInstall", 'require("cmd")'), "missing-module"),
    ],
)
def test_one_fault_is_one_finding_whatever_the_input_and_the_host(check, changes, rule):
    report = check(changes, mise=True, offline=True, ignore=["mise-ignored"])
    assert [finding.rule for finding in report] == [rule]
