import json
import shlex
import shutil
from collections import Counter

import pytest
from faulty import CASES, GET, ROUTES, SOUND, available, hook, package, upstream
from support import ROOT, SAMPLE, cli, posix_only, read_tree, write_tree

from vfox_sdk import InputError, Response, Router, build_archive, check_plugin, unreachable
from vfox_sdk.check.rules import RULES
from vfox_sdk.model.text import lua_string


@pytest.fixture
def check(tmp_path):
    def run(changes, **options):
        return check_plugin(write_tree(tmp_path / "plugin", SOUND | changes), **{"http": upstream(), **options})

    return run


@pytest.mark.parametrize(
    ("rule", "changes", "fires"),
    [
        pytest.param(rule, changes, fires, id=f"{rule}-{'fires' if fires else 'near-miss'}-{number}")
        for rule in CASES
        for fires, group in zip((True, False), CASES[rule], strict=True)
        for number, changes in enumerate(group)
    ],
)
def test_rule(check, rule, changes, fires):
    report = check(changes, select=[rule], versions=3, timeout=2 if "while true" in str(changes) else 40)
    assert (bool(report.findings), report.skipped) == (fires, {}), report.findings


def test_a_sound_plugin_and_the_sample_have_no_finding(check):
    report = check({}, mise=True, probe=True)
    assert (report.findings, report.skipped, report.passed, list(report.grid)) == (
        (),
        {},
        True,
        ["2.0.0", "1.10.0", "1.9.0"],
    )
    http = Router({"https://example.com/releases": SAMPLE / "tests" / "fixtures" / "releases.json"})
    assert list(check_plugin(SAMPLE, http=http, mise=True)) == []


def test_a_finding_stands_once_and_each_url_is_asked_for_once(check):
    asked, router = Counter(), upstream()
    changes = package(
        'sha256 = ("A"):rep(64)', 'up.get("/sum") assert(RUNTIME.osType ~= "windows" and #ctx.version < 7)'
    )
    report = check(changes, http=lambda request: asked.update([request.url]) or router(request))
    (finding,) = report
    assert (finding.rule, finding.severity, finding.hook, finding.location) == (
        "bad-checksum",
        "error",
        "PreInstall",
        "hooks/pre_install.lua:2",
    )
    assert finding.platform == "linux/amd64, linux/arm64, darwin/amd64, darwin/arm64"
    assert list(report.grid["2.0.0"].values()) == ["fault"] * 4 + ["refused"] * 2
    assert asked == {"https://a.test/index": 1, "https://a.test/sum": 1}


@pytest.mark.parametrize(
    ("rule", "number"),
    [
        ("crash-on-fault", 0),
        ("empty-on-fault", 0),
        ("unquoted-path", 0),
        ("wrong-version", 0),
        ("crash-on-fault", None),
    ],
)
def test_reproductions_reproduce(check, tmp_path, server, rule, number):
    server.routes |= {path: response.read() for path, response in ROUTES.items()}
    second_request = available('up.get("/sum") ' + GET + "local _ = r.body")
    changes = {
        "lib/up.lua": SOUND["lib/up.lua"].replace("https://a.test", server.url),
        **(second_request if number is None else CASES[rule][0][number]),
    }
    (finding, *_) = check(changes, select=[rule], http=None)
    (tmp_path / "plugin" / "repro.lua").write_text(finding.reproduction)
    done = cli(*shlex.split(finding.reproduction.splitlines()[0].removeprefix("-- "))[1:], cwd=tmp_path / "plugin")
    shown = {
        "crash-on-fault": "attempt to index",
        "empty-on-fault": "should have raised",
        "unquoted-path": "chmod +x with space/demo",
        "wrong-version": '"version": "1.10.0"',
    }
    assert shown[rule] in done.stdout + done.stderr


@pytest.mark.parametrize("http", [unreachable, Router({"*": Response(503)})])
def test_an_outage_is_not_the_plugins_fault(check, http):
    report = check(CASES["crash-on-fault"][0][1], http=http)
    assert (report.findings, report.passed, report.skipped["crash-on-fault"]) == ((), False, "the upstream is down")
    assert report.upstream_error.startswith("https://a.test/index: ")


def test_offline_skips_and_still_finds_the_rest(check):
    report = check(CASES["unquoted-path"][0][0], offline=True, http=Router({"*": AssertionError()}))
    assert [finding.rule for finding in report] == ["unix-command", "unquoted-path"]
    assert set(report.skipped) == {
        rule.id for rule in RULES.values() if rule.needs_upstream and not rule.needs_probes and "mise" not in rule.hosts
    }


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


def test_a_huge_list(check):
    report = check(
        hook("Available", "local rows = {} for i = 1, 1e5 do rows[i] = { version = '1.' .. i } end return rows"),
        timeout=8,
    )
    assert "`1.1` comes before the newest version, `1.100000`" in [finding.message for finding in report]


@posix_only
def test_the_plugin_changes_nothing_and_sees_only_what_is_passed_on(check, tmp_path, monkeypatch):
    outside = write_tree(
        tmp_path / "outside", {"a": "1", "b": "2", "d/c": "3", "z.zip": build_archive("z.zip", {"x": "4"}).data}
    )
    (outside / "link").symlink_to(outside / "d")
    monkeypatch.chdir(outside)
    monkeypatch.setenv("PASSED_TOKEN", "s3cret-value")
    before = read_tree(outside)
    code = f"""local fs, here, home = require("fs"), {lua_string(str(outside))}, os.getenv("HOME")
        local function read(path) local f = io.open(path) return f and f:read("*a") or "-" end
        io.open("a", "a"):write("+") os.rename("b", "moved") fs.copy("d", "copy") io.open("link/new", "w"):write("n")
        fs.symlink(here, home .. "/out") io.open(home .. "/out/through", "w"):write("t")
        fs.symlink(here .. "/d", "alias") io.open("alias/c", "w"):write("w")
        require("vfox.archiver").decompress("z.zip", here) require("http").download_file({{ url = up.url .. "/sum" }}, "z.zip")
        local seen = read("a") .. read("b") .. read("moved") .. read("copy/c") .. read("d/new") .. read("through") .. read("d/c") .. read("x")
        fs.remove("d") os.execute("rm a") os.remove(RUNTIME.pluginDirPath .. "/metadata.lua")
        return {{ [seen .. read("d/c") .. tostring(os.getenv("PATH")) .. os.getenv("PASSED_TOKEN")] = 1 }}"""
    (finding,) = check(hook("Available", code), select=["hook-error"], env=["PASSED_TOKEN"])
    assert finding.message.endswith("got 1+-23ntw4-nilREDACTED")
    assert (read_tree(outside), (tmp_path / "plugin" / "metadata.lua").exists()) == (before, True)


def test_the_command(check, tmp_path):
    check(
        {"metadata.lua": SOUND["metadata.lua"].replace("MIT", ""), **CASES["crash-on-fault"][0][0]},
        record=tmp_path / "r.json",
    )
    run = ["plugin", "check", tmp_path / "plugin", "--replay", tmp_path / "r.json"]
    done = cli(*run)
    assert (
        done.returncode,
        done.stdout.startswith("Version  linux/amd64"),
        done.stdout.endswith("1 error, 1 warning\n"),
    ) == (1, True, True)
    for words in ("error[crash-on-fault] hooks/available.lua:3 in Available", "Why: ", "Fix: ", "Reproduce:"):
        assert words in done.stdout
    lenient = cli(*run, "--ignore", "crash-on-fault,os-exit", "--json")
    assert (lenient.returncode, [finding["rule"] for finding in json.loads(lenient.stdout)["findings"]]) == (
        0,
        ["publishing"],
    )
    assert cli(*run, "--select", "publishing", "--strict").returncode == 1
    assert "Skipped, since the check is offline: bad-checksum, crash-on-fault" in cli(*run[:3], "--offline").stdout
    shutil.copy(ROOT / "tests" / "golden" / "recording-1.json", tmp_path / "r.json")
    assert "the recording has no answer to GET https://a.test/index" in cli(*run).stdout
    with pytest.raises(InputError, match="unknown rule 'typo'"):
        check({}, ignore=["typo"])
