"""Coverage, reports and the edit loop."""

import os
import queue
import re
import subprocess
import threading
from contextlib import contextmanager
from html.parser import HTMLParser

import pytest
from junitparser import JUnitXml
from support import CLI, LOAD, cli, environment, needs, needs_posix

from vfox_sdk import InputError, run_tests

# After `=`, how often each line runs when the test below has called classify with 1, 1 and 5.
COUNTED = """-- a comment
local M = {                     --=1
    size = 2,
}
function M.classify(n)          --=1
    local text = string.format( --=3
        "%d",
        n
    )
    --[[ a long
    comment ]]
    if n == 1 then              --=3
        return "one"            --=2
    elseif n == 2 then          --=1
        return "two"            --=0
    elseif n > 4 then           --=1
        for i = 1, 3 do         --=1
            if i == 2 then      --=3
                goto continue   --=1
            end
            text = text .. i    --=2
            ::continue::
        end
    else
        error("never")          --=0
    end
    return text                 --=1
end
return M                        --=1
"""
NASTY = "\x01 ]]> <script>alert(1)</script> &\n::error::forged ##[error] 100%"


@pytest.fixture
def counted(make_plugin):
    call = LOAD + 'assert(require("counted").classify(%d) == "%s")'
    tests = {f"tests/{i}_test.lua": call % pair for i, pair in enumerate([(1, "one"), (1, "one"), (5, "513")])}
    return make_plugin(
        files={"counted.lua": COUNTED, "unused.lua": "local a = 1\nreturn a", "broken.lua": "\nx =", **tests}
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_coverage_agrees_with_counting_by_hand(counted, jobs):
    files = {file.path: file for file in run_tests(counted, coverage=True, jobs=jobs).coverage.files}
    assert set(files) == {"main.lua", "counted.lua", "unused.lua", "broken.lua"}
    expected = {
        number: int(line.partition("--=")[2]) for number, line in enumerate(COUNTED.splitlines(), 1) if "--=" in line
    }
    # Each of the three test files loads the module anew.
    assert files["counted.lua"].lines == expected | {2: 3, 5: 3, 29: 3}
    assert [(branch.line, branch.hits) for branch in files["counted.lua"].branches] == [
        *((12, 2), (12, 1), (14, 0), (14, 1), (16, 1), (16, 0), (18, 1), (18, 2))
    ]
    assert files["unused.lua"].lines == {1: 0, 2: 0}
    assert files["broken.lua"].lines == {2: 0}
    assert files["counted.lua"].missed == "15, 25"
    assert files["unused.lua"].missed == "1-2"


def test_editor_hints_are_not_measured(make_plugin):
    plugin = make_plugin(files={"Injection.lua": 'RUNTIME = { osType = "" }', "tests/a_test.lua": LOAD})
    assert [file.path for file in run_tests(plugin, coverage=True).coverage.files] == ["main.lua"]


def test_the_coverage_page_explains_each_colour_that_it_uses(counted, tmp_path):
    run_tests(counted, coverage_html=tmp_path / "html")
    page = (tmp_path / "html" / "index.html").read_text("utf-8")
    assert set(re.findall(r'<tr class="(\w+)"', page)) == set(re.findall(r'<span class="(\w+)"', page))


def test_the_coverage_gate(counted):
    done = cli("plugin", "test", counted, "--fail-under", "78", "--durations")
    assert re.search(r"counted.lua +13/15 86.6% +6/8 75.0% +15, 25", done.stdout)
    assert "Slowest files:" in done.stdout
    assert done.returncode == 1
    assert done.stderr == "error: line coverage is 17/22 77.2%, which is under 78%\n"
    assert cli("plugin", "test", counted, "--fail-under", "77").returncode == 0


@needs("genhtml")
def test_genhtml_reads_the_lcov_file(counted, tmp_path):
    run_tests(counted, lcov=tmp_path / "lcov.info")
    done = subprocess.run(
        ["genhtml", "--branch-coverage", "lcov.info", "-o", "html"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "(17 of 22 lines)" in done.stdout, done
    assert "(6 of 8 branches)" in done.stdout, done


def test_odd_text_stays_text_in_every_report(make_plugin, tmp_path):
    failing = LOAD + f'package.loaded["vfox-sdk.reporter"]("fine <b>")\nerror([=[{NASTY}]=] .. "\\255")'
    # Windows has no `<`, `>` or `:` in a file's name.
    test, module = ("tests/a,&b_test.lua", "&i.lua") if os.name == "nt" else ("tests/a,<b>:_test.lua", "<i>.lua")
    plugin = make_plugin(files={test: failing, module: f"-- \xff\nreturn [=[{NASTY}]=]".encode("latin-1")})
    options = ["--junit", tmp_path / "junit.xml", "--coverage-html", tmp_path / "html"]
    done = cli("plugin", "test", plugin, *options, env={"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": tmp_path})

    (suite,) = JUnitXml.fromfile(str(tmp_path / "junit.xml"))
    passed, failed = suite
    assert suite.name == test
    assert suite.tests == 2
    assert suite.failures == 1
    assert passed.name == "fine <b>"
    assert passed.is_passed
    assert NASTY.replace("\x01", "\\x01") + "\\xff" in failed.result[0].text

    (annotation,) = re.findall(r"(?m)^\s*(?:::|##\[).*", done.stdout + done.stderr)
    escaped = test.replace(",", "%2C").replace(":", "%3A")
    assert annotation.startswith(f"::error file=plugin0/{escaped},line=3,title=")
    assert "&%0A::error::forged ##[error] 100%25" in annotation

    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed((tmp_path / "html" / "index.html").read_text("utf-8"))
    assert "td" in tags
    assert tags & {"script", "i"} == set()


@pytest.mark.parametrize("option", ["--junit", "--lcov", "--coverage-html", "--record"])
def test_an_unwritable_report_is_refused_first(counted, option):
    done = cli("plugin", "test", counted, option, counted / "main.lua" / "below")
    assert done.returncode == 1
    assert done.stdout == ""
    assert "cannot write" in done.stderr


def test_selection_and_fail_fast(make_plugin):
    plugin = make_plugin(files={"tests/a_test.lua": LOAD, "tests/Bad_b_test.lua": "error()", "tests/b_test.lua": LOAD})
    assert [result.path for result in run_tests(plugin, keyword="b_TEST")] == [
        "tests/Bad_b_test.lua",
        "tests/b_test.lua",
    ]
    assert [len(run_tests(plugin, fail_fast=True, jobs=jobs).files) for jobs in (1, 2)] == [1, 1]
    for options, words in (
        ({"keyword": "nothing"}, "no test files"),
        ({"jobs": 0}, "positive"),
    ):
        with pytest.raises(InputError, match=words):
            run_tests(plugin, **options)


@contextmanager
def watching(plugin):
    """Runs `plugin test --watch`, and gives a function that waits for the output of its next run."""
    command = [*CLI, "plugin", "test", ".", "--watch", "--timeout", "1s", "--junit", "junit.xml"]
    with subprocess.Popen(
        command, cwd=plugin, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        lines = queue.Queue()
        threading.Thread(target=lambda: list(map(lines.put, process.stdout)), daemon=True).start()

        def next_run(patience=20):
            return "".join(iter(lambda: lines.get(timeout=patience), "Watching for changes. Ctrl-C ends it.\n"))

        try:
            yield next_run
        finally:
            process.terminate()


def test_watch_runs_again_on_a_change(make_plugin):
    test = LOAD + 'io.open("log", "w"):close() assert(require("value"))'
    plugin = make_plugin(files={"tests/a_test.lua": test, "value.lua": "return 1"})
    with watching(plugin) as next_run:
        assert next_run() == "PASS tests/a_test.lua\n\n"
        (plugin / "value.lua").write_text("return false")
        assert next_run().startswith("FAIL")
        (plugin / "value.lua").write_text('return ("a"):rep(200):find(("a-"):rep(20) .. "b")')
        assert next_run().startswith("FAIL")
        (plugin / "value.lua").write_text("return 2")
        assert next_run().startswith("PASS")
        (plugin / "tests" / "a_test.lua").unlink()
        assert next_run().startswith("error:")


def test_watch_comes_to_rest_though_a_test_writes_lua(make_plugin):
    plugin = make_plugin(files={"tests/a_test.lua": LOAD + 'io.open("made.lua", "w"):close()'})
    with watching(plugin) as next_run:
        assert next_run().startswith("PASS")
        # The new file might have been the author's.
        assert next_run().startswith("PASS")
        with pytest.raises(queue.Empty):
            next_run(patience=1)


@needs_posix("a pseudo-terminal")
def test_a_terminal_gets_colour_cases_source_and_progress(make_plugin, server):
    import pty

    server.routes["/tool.zip"] = bytes(5000)
    download = f'require("http").download_file({{ url = "{server.url}/tool.zip" }}, "tool.zip")\n'
    plugin = make_plugin(
        files={"tests/a_test.lua": LOAD + download + 'package.loaded["vfox-sdk.reporter"]("a case")\n  assert(1 == 2)'}
    )
    ours, theirs = pty.openpty()
    subprocess.run(
        [*CLI, "plugin", "test", ".", "--online"],
        cwd=plugin,
        stdout=theirs,
        stderr=theirs,
        env=environment(TERM="xterm", NO_COLOR=""),
    )
    os.set_blocking(ours, False)
    with open(ours, "rb") as screen, open(theirs):
        shown = screen.read().decode()
    for words in (
        "\x1b[31mFAIL\x1b[0m tests/a_test.lua",
        "a case",
        "tests/a_test.lua:4: \x1b[31massert(1 == 2)",
        "5.0/5.0 kB",
    ):
        assert words in shown


def test_a_suite_that_does_not_open_leaves_no_earlier_report(make_plugin, tmp_path):
    plugin = make_plugin(files={"tests/a_test.lua": LOAD})
    run_tests(plugin, junit=tmp_path / "junit.xml")
    (plugin / "vfox-sdk.toml").write_text("hosts =")
    with pytest.raises(InputError):
        run_tests(plugin, junit=tmp_path / "junit.xml")
    assert not (tmp_path / "junit.xml").exists()
