"""A snapshot is one more test file of a run."""

import os
import shutil
import signal
import subprocess

import pytest
from junitparser import JUnitXml
from support import CLI, cli, environment, eventually, needs_posix, write_tree

from vfox_sdk import InputError, Router, run_mutations, run_tests, snapshot_plugin
from vfox_sdk.observe import SPACED_FOLDER

CASES = "tests/snapshot/cases.json"
PLUGIN = {
    "vfox-sdk.toml": 'hosts = ["vfox", "mise"]\nplatforms = ["linux/amd64", "windows/amd64"]',
    "metadata.lua": 'PLUGIN = { name = "demo", version = "1" }',
    "hooks/available.lua": """function PLUGIN:Available()
    local count = 0
    while count ~= 2 do count = count + 2 end
    return { { version = "1.0." .. count, note = count > 0 and "new" } }
end""",
    "hooks/pre_install.lua": """function PLUGIN:PreInstall(ctx)
    if NEVER then
        error()
    end
    return { version = ctx.version }
end""",
    "hooks/env_keys.lua": 'function PLUGIN:EnvKeys(ctx) return { { key = "PATH", value = ctx.path } } end',
}
CRASH = {"hooks/available.lua": "function PLUGIN:Available()\n    return nothing.here\nend"}


@pytest.fixture(scope="module")
def taken(tmp_path_factory):
    folder = write_tree(tmp_path_factory.mktemp("taken"), PLUGIN)
    snapshot_plugin(folder, http=Router())
    return folder


@pytest.fixture
def plugin(taken, tmp_path):
    return shutil.copytree(taken, tmp_path / "plugin")


def test_k_selects_by_case_and_platform(taken):
    (result,) = run_tests(taken, keyword="available ON windows")
    assert result.verdicts == [("Available on windows/amd64", True)]


def test_k_that_selects_no_case_is_refused(taken):
    with pytest.raises(InputError, match="no test files have 'nothing'"):
        run_tests(taken, keyword="nothing")


def test_file_selects_it_among_lua_tests(plugin):
    write_tree(plugin, {"tests/a_test.lua": "error()"})
    assert [result.path for result in run_tests(plugin, ["vfox"], file=CASES)] == [CASES]


def test_it_counts_for_coverage(taken):
    missed = {file.path: file.missed for file in run_tests(taken, coverage=True).coverage.files if file.missed}
    assert missed == {"hooks/pre_install.lua": "3"}


def test_a_failure_has_its_line_the_advice_and_an_entry_in_junit(plugin):
    done = cli("plugin", "test", "--junit", "junit.xml", "--jobs", "2", cwd=write_tree(plugin, CRASH))
    assert done.stdout == f"FAIL {CASES}\n"
    assert "  hooks/available.lua:2: return nothing.here\n" in done.stderr
    assert done.stderr.count("run `vfox-sdk plugin snapshot`") == 1
    failed = [case.name for suite in JUnitXml.fromfile(plugin / "junit.xml") for case in suite if not case.is_passed]
    assert "Available on linux/amd64 [mise]" in failed


def test_a_plugin_that_does_not_load_fails_once(plugin):
    (result,) = run_tests(write_tree(plugin, {"metadata.lua": "error('broken')"}), ["vfox"])
    assert [failure.case for failure in result.failures] == [None]
    assert result.error.startswith("the plugin does not load: ")


def test_a_hook_that_never_ends_fails_in_time(plugin):
    endless = {"hooks/available.lua": "function PLUGIN:Available() while true do end end"}
    assert "deadline exceeded" in run_tests(write_tree(plugin, endless), ["vfox"], timeout=0.2).failures[0].error


@pytest.mark.parametrize("jobs", [1, 2])
def test_it_catches_the_mutants_that_change_an_outcome_or_loop(taken, jobs):
    survivors = run_mutations(taken, jobs=jobs).survivors
    assert [(mutant.after, mutant.reached) for mutant in survivors] == [
        ('return { { version = "1.0." .. count, note = count >= 0 and "new" } }', True),
        ('return { { version = "1.0." .. count, note = count > 1 and "new" } }', True),
        ("", False),
    ]


def test_pytest_has_a_test_for_each_case_and_host(plugin, pytester):
    shutil.copytree(write_tree(plugin, CRASH), pytester.path, dirs_exist_ok=True)
    result = pytester.runpytest_subprocess("-k", "hooks or Available", "-rA")
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines([f"PASSED {CASES}::hooks[[]mise]", f"FAILED {CASES}::Available[[]vfox]*"])


@needs_posix("SIGINT")
def test_ctrl_c_leaves_no_folder_of_a_worker(plugin, tmp_path):
    write_tree(plugin, {"hooks/available.lua": "function PLUGIN:Available() while true do end end"})
    temp = write_tree(tmp_path / "temp", {})
    with subprocess.Popen([*CLI, "plugin", "test", plugin, "--jobs", "2"], env=environment(TMPDIR=temp)) as process:
        assert eventually(lambda: any(SPACED_FOLDER in folders for _, folders, _ in os.walk(temp)))
        process.send_signal(signal.SIGINT)
    assert list(temp.iterdir()) == []
