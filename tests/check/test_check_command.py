"""`vfox-sdk plugin check`, and the report as text and as data."""

import json

import pytest
from faulty import METADATA, available
from support import cli
from twins import faulty_files

from vfox_sdk import check_plugin

TWO_FAULTS = {"metadata.lua": METADATA.replace("MIT", ""), **faulty_files("crash-on-fault", "the response is nil")}


@pytest.fixture
def report(check, tmp_path):
    """That of a plugin with an error and a warning, from a recording."""
    check(TWO_FAULTS, record=tmp_path / "r.json", versions=1)
    return check_plugin(tmp_path / "plugin", replay=tmp_path / "r.json", versions=1)


def run_check(tmp_path, *options):
    """With no folder, it takes the current one."""
    return cli("plugin", "check", "--replay", "../r.json", "--versions", "1", *options, cwd=tmp_path / "plugin")


def test_the_command_prints_the_report(report, tmp_path):
    done = run_check(tmp_path)
    assert done.returncode == 1
    assert done.stdout == f"{report}\n"
    assert done.stdout.startswith("Version  linux/amd64")
    assert "error[crash-on-fault] hooks/available.lua:3 in Available\n" in done.stdout
    assert "  Fix: Add `PLUGIN.license" in done.stdout
    assert done.stdout.endswith("\n1 error, 1 warning\n")


def test_json_is_the_reports_data(report, tmp_path):
    assert json.loads(run_check(tmp_path, "--json").stdout) == report.as_dict()


def test_a_warning_fails_only_a_strict_check(report, tmp_path):
    assert run_check(tmp_path, "--ignore", "crash-on-fault,os-exit").returncode == 0
    assert run_check(tmp_path, "--select", "publishing", "--strict").returncode == 1


def test_the_report_is_readable_in_a_shell_and_in_a_narrow_terminal(report):
    assert repr(report).startswith("<CheckReport: 1 error, 1 warning\n  error[crash-on-fault] hooks/available.lua:3: ")
    prose = report.text(width=80).partition("  Reproduce:")[0]
    assert max(map(len, prose.splitlines())) <= 80


def test_json_is_printed_after_a_pattern_that_backtracks(plugin):
    folder = plugin(available('string.rep("a", 200):match(string.rep("a*", 12) .. "b")'))
    done = cli("plugin", "check", folder, "--offline", "--json", "--timeout", "8s")
    data = json.loads(done.stdout)
    assert done.returncode == 1
    assert [(each["rule"], each["file"], each["line"]) for each in data["findings"]] == [
        ("hook-error", "hooks/available.lua", 3)
    ]
    assert data["incomplete"] == ["Available does not end in time"]


def test_rule_ids_complete_in_the_shell():
    words = {"COMP_WORDS": "vfox-sdk plugin check --select os-exit,unq", "COMP_CWORD": "4"}
    done = cli(env={"_VFOX_SDK_COMPLETE": "bash_complete", **words})
    assert done.stdout == "plain,os-exit,unquoted-path\n"
