"""Behaviour recorded from vfox. With VFOX_COMMAND=vfox, these tests confirm the recordings on vfox itself."""

import io
import json
import re
from contextlib import redirect_stderr
from pathlib import Path

import pytest
from support import CLI, HOST_UNDER_TEST, PLAIN_PLUGIN, cli, needs_posix, write_tree

from vfox_sdk import build_archive, run_tests
from vfox_sdk.model.text import lua_string

GOLDEN = Path(__file__).parent / "golden"
SNIPPET = """local show, TMP = dofile({show}), {tmp}
local function case(...)
{lua}
end
show("{id}", case())
if not RUNTIME then require("vfox.test").load() end
"""
POSIX_ONLY = {
    "run-setenv-reaches-commands": needs_posix("sh"),
    "run-execute-status": needs_posix("sh"),
    "run-popen": needs_posix("sh"),
    "package-path-after-load": needs_posix("`/` as the separator in paths"),
    "test-order-and-nesting": needs_posix("file names that differ by letter case"),
    "fs-remove-link-keeps-target": needs_posix("links that need no privilege"),
}


def cases(name):
    """The cases of one golden file."""
    return [json.loads(line) for line in (GOLDEN / f"{name}.jsonl").read_text("utf-8").split("\n") if line]


def for_each_case(found):
    parameters = [pytest.param(case, id=case["id"], marks=POSIX_ONLY.get(case["id"], ())) for case in found]
    return pytest.mark.parametrize("case", parameters)


SNIPPETS = [*cases("language"), *cases("modules"), *cases("hooks")]


@pytest.fixture(scope="module")
def snippet_results(tmp_path_factory):
    """What each snippet returned, by its id. They run as the test files of one plugin; one that fails prints nothing."""
    root = write_tree(tmp_path_factory.mktemp("snippets").resolve(), {"main.lua": PLAIN_PLUGIN})
    for case in SNIPPETS:
        files = {
            name: build_archive(name, content).data if isinstance(content, dict) else content
            for name, content in case.get("files", {}).items()
        }
        tmp = write_tree(root / "tmp" / case["id"], files)
        test = SNIPPET.format(show=lua_string(str(GOLDEN / "show.lua")), tmp=lua_string(str(tmp)), **case)
        write_tree(root, {f"tests/{case['id']}_test.lua": test})
    if HOST_UNDER_TEST is CLI:
        with redirect_stderr(io.StringIO()) as stderr:
            run_tests(root)
        printed = stderr.getvalue()
    else:
        printed = cli("plugin", "test", root, command=HOST_UNDER_TEST).stderr
    folder = json.dumps(str(root))[1:-1]
    return {
        name: json.loads(json.dumps(json.loads(values)).replace(folder, "<dir>"))
        for name, values in re.findall(r"^CASE (\S+) (.*)", printed, re.MULTILINE)
    }


@for_each_case(SNIPPETS)
def test_snippet(case, snippet_results):
    result = snippet_results.get(case["id"], "error")
    # As text, since Python takes True for 1.
    assert json.dumps(result, sort_keys=True) == json.dumps(case["expect"], sort_keys=True)


@for_each_case(cases("commands"))
def test_command(case, tmp_path):
    done = cli("plugin", *case["args"], command=HOST_UNDER_TEST, cwd=write_tree(tmp_path, case["files"]))
    assert (done.returncode == 0) == case["expect"]["ok"], done.stderr
    assert done.stdout == case["expect"]["stdout"]
    for words in case.get("stderr_has", []):
        assert words in done.stderr


def test_dialect_suite():
    suite = Path(__file__).parent / "dialect"
    if HOST_UNDER_TEST is CLI:
        with redirect_stderr(io.StringIO()):
            report = run_tests(suite)
        assert [file.error for file in report.files if file.error] == []
        assert len(report.files) == len(list(suite.glob("tests/*_test.lua")))
    else:
        done = cli("plugin", "test", suite, command=HOST_UNDER_TEST)
        assert done.returncode == 0, done.stderr
