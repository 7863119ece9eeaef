"""What a run tells of a failure, on one host and on two, and which cases `-k` runs."""

import pytest
from junitparser import JUnitXml
from support import LOAD, ROOT, cli

from vfox_sdk import InputError, run_tests

HELPER = 'local h = dofile((debug.getinfo(1, "S").source:gsub("[^/\\\\]+$", "helper.lua")))\n'
FIRST_HELPER = (ROOT / "tests" / "golden" / "helper-0.1.0.lua").read_text()
AVAILABLE = """local function fetch()
    local response = require("http").get({ url = "https://a.test/list", headers = { Authorization = os.getenv("TOKEN") } })
    if response.status_code ~= 200 then
        error("no list", 0)
    end
end
function PLUGIN:Available()
    fetch()
end"""
SECRET = "s3cr3t-value-42"
OPENING = (
    HELPER
    + f"""local router = h.router({{ ["https://a.test/list"] = {{ status_code = 404 }} }})
local plugin = require("vfox.test").load({{ http = router.http, env = {{ TOKEN = "{SECRET}" }} }})
"""
)
THREE_FAIL = (
    OPENING
    + """h.cases(function(case)
    case("fine", function() end)
    for i = 1, 3 do
        case("lists " .. i, function() plugin:Available({}) end)
    end
end)"""
)


@pytest.mark.parametrize("helper", [{}, {"tests/helper.lua": FIRST_HELPER}], ids=["helper", "first-helper"])
def test_one_cause_is_told_once(make_hooks_plugin, helper):
    tests = {"tests/a_test.lua": THREE_FAIL, "tests/b_test.lua": THREE_FAIL}
    done = cli("plugin", "test", cwd=make_hooks_plugin({"hooks/available.lua": AVAILABLE, **tests, **helper}))
    assert done.stdout == "FAIL tests/a_test.lua\nFAIL tests/b_test.lua\n"
    assert done.stderr.splitlines() == [
        "tests/a_test.lua: lists 1: tests/a_test.lua:7: Available: no list",
        "  the same error in 2 more cases: lists 2; lists 3",
        "  last requests:",
        "    GET https://a.test/list -> 404",
        '  hooks/available.lua:4: error("no list", 0)',
        "  stack traceback:",
        "    hooks/available.lua:4: in function 'fetch'",
        "    hooks/available.lua:8",
        "tests/b_test.lua: lists 1: tests/b_test.lua:7: Available: no list",
        "  the same error in 2 more cases: lists 2; lists 3",
        "6 of 8 cases failed",
        "2 of 2 test files failed",
    ]


def test_a_later_file_with_the_same_error_shows_a_request_that_went_otherwise(make_hooks_plugin):
    tests = {"tests/a_test.lua": THREE_FAIL, "tests/b_test.lua": THREE_FAIL.replace("404", "500")}
    done = cli("plugin", "test", cwd=make_hooks_plugin({"hooks/available.lua": AVAILABLE, **tests}))
    assert done.stderr.splitlines()[-4:-2] == ["  last requests:", "    GET https://a.test/list -> 500"]


def test_a_case_shows_its_own_requests_and_commands_and_trace_shows_all(make_hooks_plugin):
    test = """h.cases(function(case)
        case("first", function() require("http").get({ url = "https://a.test/list" }) end)
        case("second", function() h.commands(2) h.equal(os.execute("make"), 0) end)
    end)"""
    done = cli("plugin", "test", make_hooks_plugin({"tests/a_test.lua": OPENING + test}), "--trace")
    assert done.stderr.splitlines()[:5] == [
        "trace: GET https://a.test/list -> 404",
        "trace: $ make -> exit status 2",
        "tests/a_test.lua: second: tests/a_test.lua:6: value: expected 0, got 2",
        "  last requests and commands:",
        "    $ make -> exit status 2",
    ]


def test_no_secret_reaches_any_report(make_hooks_plugin, tmp_path):
    test = f"""h.cases(function(case)
        case("passes with {SECRET}", function() end)
        case("passes with https://bob:hunter2hunter2@a.test/", function() end)
        case("fails with other-secret-43", function()
            h.env({{ API_KEY = "other-secret-43" }})
            error("{SECRET} other-secret-43")
        end)
    end)"""
    passing = LOAD + 'package.loaded["vfox-sdk.reporter"]("https://a.test/?access_token=hunter2hunter2")'
    plugin = make_hooks_plugin({"tests/a_test.lua": OPENING + test, "tests/b_test.lua": passing})
    done = cli("plugin", "test", plugin, "--junit", tmp_path / "junit.xml", env={"GITHUB_ACTIONS": "true"})
    told = done.stderr + (tmp_path / "junit.xml").read_text()
    assert "fails with REDACTED" in told
    assert [secret for secret in (SECRET, "hunter2", "other-secret") if secret in told] == []


def test_a_token_in_the_source_is_masked_where_source_is_shown(make_plugin, tmp_path):
    plugin = make_plugin(f'unused = "ghp_{"a1B2" * 9}"', {"tests/a_test.lua": LOAD})
    done = cli("plugin", "test", plugin, "--mutate", "--coverage-html", tmp_path / "html")
    assert 'unused = "REDACTED"' in done.stdout
    assert "a1B2" not in done.stdout + (tmp_path / "html" / "index.html").read_text("utf-8")


def test_a_deadline_names_the_case_that_was_running(make_hooks_plugin):
    test = OPENING + 'h.cases(function(case) case("loops", function() while true do end end) end)'
    (result,) = run_tests(make_hooks_plugin({"tests/a_test.lua": test}), timeout=0.5)
    assert [(case.name, case.failure) for case in result.cases] == [("loops", "deadline exceeded after 0.5s")]


def test_a_file_passes_if_it_passes_on_each_host(make_hooks_plugin, tmp_path):
    cases = """h.cases(function(case)
        case("vfox only", function() h.equal(h.host, "vfox") end)
        case("nowhere", function() error("no") end)
    end)"""
    tests = {"tests/a_test.lua": LOAD, "tests/b_test.lua": OPENING + cases, "tests/c_test.lua": LOAD + 'require("cmd")'}
    plugin = make_hooks_plugin(tests)
    done = cli("plugin", "test", plugin, "--host", "vfox", "--host", "mise", "--junit", tmp_path / "junit.xml")
    assert done.stdout == "PASS tests/a_test.lua\nFAIL tests/b_test.lua\nFAIL tests/c_test.lua\n"
    assert "tests/b_test.lua: on vfox and mise: nowhere: tests/b_test.lua:6: no\n" in done.stderr
    assert "\non mise: vfox only: " in done.stderr
    assert "tests/c_test.lua: on vfox: " in done.stderr
    assert "--host mise" in done.stderr
    assert "2 of 2 cases failed" in done.stderr
    assert {
        case.name: case.is_passed for suite in JUnitXml.fromfile(str(tmp_path / "junit.xml")) for case in suite
    } == {
        "tests/a_test.lua": True,
        "vfox only [vfox]": True,
        "nowhere [vfox]": False,
        "vfox only [mise]": False,
        "nowhere [mise]": False,
        "tests/c_test.lua [vfox]": False,
    }


def test_the_settings_choose_the_hosts_and_coverage_adds_them_up(make_hooks_plugin):
    module = 'if require("vfox.test").host then\n    return 1\nend\nreturn 2'
    files = {
        "lib/m.lua": module,
        "tests/a_test.lua": LOAD + 'require("m")',
        "vfox-sdk.toml": 'hosts = ["vfox", "mise"]',
    }
    plugin = make_hooks_plugin(files)

    def lines(hosts):
        return next(file.lines for file in run_tests(plugin, hosts, coverage=True).coverage.files if "m." in file.path)

    assert lines(None) == {1: 2, 2: 1, 4: 1}
    assert lines(["mise"]) == {1: 1, 2: 1, 4: 0}


def test_k_runs_a_whole_file_whose_helper_cannot_skip_a_case(make_hooks_plugin):
    def with_cases(first, second):
        return HELPER + LOAD + f'h.cases(function(case) case("{first}", os.time) case("{second}", error) end)'

    tests = {"tests/a_test.lua": with_cases("wanted", "broken"), "tests/b_test.lua": with_cases("other", "broken")}
    (result,) = run_tests(make_hooks_plugin({**tests, "tests/helper.lua": FIRST_HELPER}), keyword="wanted")
    assert result.path == "tests/a_test.lua"
    assert result.verdicts == [("wanted", True), ("broken", False)]
    assert not result.passed


@pytest.mark.parametrize("host", ["vfox", "mise"])
def test_k_runs_only_the_cases_that_it_names(make_hooks_plugin, monkeypatch, capfd, host):
    def with_cases(*names):
        cases = "".join(f'case("{name[0]}" .. "{name[1:]}", function() io.write("{name};") end)\n' for name in names)
        return HELPER + LOAD + f"h.cases(function(case)\n{cases}end)"

    tests = {
        "tests/a_test.lua": with_cases("lists", "On Windows"),
        "tests/b_test.lua": with_cases("other") + 'io.open("written", "w") print("noise")',
        "tests/plain_test.lua": "while true do end",
        "tests/windows_test.lua": with_cases("paths", "links"),
    }
    plugin = make_hooks_plugin(tests)
    monkeypatch.chdir(plugin)
    report = run_tests(plugin, [host], keyword="WINDOWS")
    assert [result.path for result in report] == ["tests/a_test.lua", "tests/windows_test.lua"]
    assert capfd.readouterr().err == "On Windows;paths;links;"
    assert not (plugin / "written").exists()
    with pytest.raises(InputError, match="no test files"):
        run_tests(plugin, [host], keyword="nothing")


def test_k_finds_the_cases_that_a_file_takes_from_another(make_hooks_plugin):
    files = {
        "tests/shared.lua": 'return function(h) h.cases(function(case) case("lists", function() end) end) end',
        "tests/a_test.lua": HELPER + LOAD + 'dofile(h.folder .. "shared.lua")(h)',
    }
    (result,) = run_tests(make_hooks_plugin(files), keyword="lists")
    assert [case.name for case in result.cases] == ["lists"]


def test_k_does_not_hide_a_broken_file_that_has_the_case(make_hooks_plugin):
    broken = HELPER + 'h.cases(function(case) case("lists", function() end)'
    (result,) = run_tests(make_hooks_plugin({"tests/a_test.lua": broken}), keyword="lists")
    assert not result.passed
