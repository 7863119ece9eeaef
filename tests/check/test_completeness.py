"""A check passes only if it has tried all that the caller did not turn off."""

import tarfile

import pytest
from faulty import ROUTES, available, hook, package, upstream
from support import KINDS, ROOT, write_tree
from twins import faulty_files

from vfox_sdk import Response, Router, check_plugin, load_plugin, record, unreachable

# A plugin of each kind as version 0.1.0 generated it, with the recording that its CI replays.
FIRST_RELEASE = ROOT / "tests" / "check" / "golden" / "plugins-0.1.0.tar.xz"
WITH_CHECKSUM = package(before='up.get("/sum") assert(#ctx.version < 7, "no such version")')


def test_a_timeout_that_leaves_no_time_fails_and_accuses_nothing(check):
    report = check({}, timeout=0.001)
    assert not report.passed
    assert report.findings == ()
    assert report.incomplete == ("the timeout of 0.001s ran out",)


@pytest.mark.parametrize(("host", "version"), [("vfox", "1@2"), ("mise", "../1.0")])
def test_a_version_that_the_host_refuses_before_any_hook_fails_with_the_cause(check, host, version):
    report = check(hook("Available", f'return up.rows({{ "{version}" }})'), hosts=[host], select="hook-error")
    assert not report.passed
    assert f"{host} stops before any hook: " in str(report)
    assert version in str(report)


def test_a_slow_listing_is_tried_on_every_platform_or_fails(check):
    slow = available("local started = os.clock() while os.clock() - started < 0.05 do end")
    assert all(len(cells) == 6 for cells in check(slow, select="not-installable", versions=1).grid.values())
    report = check(available("local started = os.time() while os.time() - started < 3 do end"), timeout=1)
    assert not report.passed
    assert "the timeout of 1s ran out" in report.incomplete


@pytest.mark.parametrize("rule", ["unquoted-path", "exit-status"])
def test_a_plugin_that_does_not_load_fails_whichever_rule_is_selected(check, rule):
    report = check({"hooks/env_keys.lua": "x = = 1"}, select=rule)
    assert not report.passed
    assert "since the plugin does not load (hooks/env_keys.lua:1: " in str(report)


def test_a_module_that_does_not_parse_fails_a_rule_that_reads_the_source(check):
    report = check({"lib/late.lua": "x = = 1", **hook("PostInstall", 'require("late")')}, select="exit-status")
    assert report.incomplete == ("lib/late.lua does not parse",)


@pytest.mark.parametrize("http", [unreachable, Router({"*": Response(503)}), Router({"*": Response(404)})])
def test_an_outage_is_not_the_plugins_fault(check, http):
    report = check(faulty_files("crash-on-fault", "the error is nil"), http=http)
    assert report.findings == ()
    assert not report.passed
    assert report.skipped["crash-on-fault"] == "the upstream is down"
    assert report.upstream_error.startswith("https://a.test/index: ")


def test_an_outage_of_the_checksums_alone_fails(check):
    report = check(WITH_CHECKSUM, http=Router({"*/sum": Response(503), "*": upstream()}))
    assert not report.passed
    assert report.upstream_error == "https://a.test/sum: HTTP 503"


def test_a_platform_whose_list_is_missing_does_not_pass_in_silence(check):
    asks = 'local r = require("http").get({ url = up.url .. (RUNTIME.osType == "darwin" and "/gone" or "/index") }) '
    (finding,) = check(available(asks + 'print(r.body:match("versions"):upper())'), select="hook-error")
    assert finding.platforms == ("darwin/amd64", "darwin/arm64")


def test_a_list_that_only_a_command_gives_fails_unless_offline(check):
    changes = hook("Available", 'return up.rows({ io.popen("git ls-remote"):read("*l") })')
    (reason,) = check(changes).incomplete
    assert reason == "Available stops at lib/up.lua:15 for want of the output of `git ls-remote`: pass --run-commands"
    assert check(changes, offline=True).passed


def test_offline_skips_and_still_finds_the_rest(check):
    report = check(
        faulty_files("request-in-env-keys", "through a library"), offline=True, http=Router({"*": AssertionError()})
    )
    assert [finding.rule for finding in report] == ["request-in-env-keys"]
    assert set(report.skipped.values()) == {"the check is offline"}
    assert report.incomplete == ()


@pytest.fixture
def recording_of_the_list(plugin, tmp_path):
    with record(tmp_path / "list.json", upstream()) as http, load_plugin(plugin({}), http=http) as loaded:
        loaded.available()
    return tmp_path / "list.json"


def test_a_replay_miss_fails_and_is_no_outage(check, recording_of_the_list):
    report = check(WITH_CHECKSUM, replay=recording_of_the_list)
    assert not report.passed
    assert report.findings == ()
    assert report.upstream_error is None
    assert report.incomplete == ("the recording has no answer to GET https://a.test/sum",)


def test_a_replay_miss_does_not_turn_a_refused_platform_into_a_fault(check, recording_of_the_list):
    changes = package(before='assert(RUNTIME.osType ~= "windows", "no build") up.get("/sum")')
    assert check(changes, replay=recording_of_the_list).findings == ()


def test_a_replay_miss_of_an_extra_call_is_only_noted(check, recording_of_the_list):
    asks_for_others = package(before='if not ctx.version:find("^%d+%.%d+%.0$") then up.get("/sum") error("no") end')
    report = check(asks_for_others, replay=recording_of_the_list)
    assert report.passed
    assert report.unrecorded == ("GET https://a.test/sum",)
    assert "--record" in str(report)


def test_mise_retries_from_the_start_of_a_recording_in_each_call(plugin, tmp_path):
    flaky = Router().get("*/index", Response(503), ROUTES["/index"])
    with record(tmp_path / "r.json", flaky) as http, load_plugin(plugin({}), host="mise", http=http) as loaded:
        loaded.available()
    assert check_plugin(plugin({}), hosts="mise", replay=tmp_path / "r.json", select="not-installable").passed


@pytest.mark.parametrize("kind", KINDS)
def test_the_ci_of_a_plugin_that_the_first_release_generated_still_passes(tmp_path, kind):
    with tarfile.open(FIRST_RELEASE) as archive:
        files = {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}
    folder = write_tree(tmp_path, files) / kind
    report = check_plugin(folder, mise=True, replay=folder / "tests" / "fixtures" / "recording.json", strict=True)
    assert report.passed, report
