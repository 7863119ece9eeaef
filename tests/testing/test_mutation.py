"""Which mutants are made, and which count as caught."""

import json
import re

import pytest
from support import LOAD, cli, read_tree, write_tree

from vfox_sdk import InputError, Response, replay, run_mutations

MUTATED = """local M = {}
function M.clamp(n)
    if n > 9 then
        return 9
    end
    return n
end
function M.count()
    local i = 0
    while i ~= 2 do i = i + 1 end
    return i
end
function M.unused(flag) print(not flag, true) end
return M"""


def test_mutation_lists_what_the_tests_miss(make_plugin):
    test = LOAD + 'local m = require("m") assert(m.clamp(10) == 9 and m.clamp(1) == 1 and m.count() == 2)'
    plugin = make_plugin(files={"m.lua": MUTATED.replace(" print(", "\n    print("), "tests/a_test.lua": test})
    before = read_tree(plugin)
    done = cli("plugin", "test", plugin, "--mutation-fail-under", "99")
    assert re.findall("SURVIVED m.lua:(.*)", done.stdout) == [
        "3: if n > 9 then  ->  if n >= 9 then",
        "9: local i = 0  ->  local i = 1",
        "10: while i ~= 2 do i = i + 1 end  ->  while i ~= 2 do i = i + 2 end",
        "14: print(not flag, true) end  ->  end  (no test runs this line)",
        "14: print(not flag, true) end  ->  print( flag, true) end  (no test runs this line)",
        "14: print(not flag, true) end  ->  print(not flag, false) end  (no test runs this line)",
    ]
    assert done.returncode == 1
    assert "the mutation score is" in done.stderr
    assert read_tree(plugin) == before


def test_a_mutant_touches_nothing_outside(make_plugin, tmp_path, server):
    outside = write_tree(tmp_path / "outside", {"file": "safe"})
    danger = f"""local armed = false
    if armed then
        os.remove([[{outside}/file]]) io.open([[{outside}/new]], "w")
        require("http").get({{ url = "{server.url}" }}) os.execute([[touch {outside}/touched]])
    end"""
    report = run_mutations(make_plugin(danger, {"tests/a_test.lua": LOAD}))
    assert [mutant.killed for mutant in report.mutants if mutant.after == "local armed = true"] == [True]
    assert read_tree(outside) == {"file": b"safe"}
    assert server.seen == []


def test_mutation_refuses_failing_tests(make_plugin):
    plugin = make_plugin(files={"tests/a_test.lua": "error()"})
    with pytest.raises(InputError, match=r"a_test\.lua fails"):
        run_mutations(plugin)
    assert "mutation needs tests that pass" in cli("plugin", "test", plugin, "--mutate").stderr


POINTLESS = """PLUGIN.description = "A tool"
PLUGIN["notes"] = { "Read me" }
PLUGIN.legacyFilenames = { ".toolrc" }
function unused(file, text, n)
    print("Installing " .. text)
    file:close()
    file = io.open(text, "rb")
    text = text:find("abc", n, true)
    text = text:find("a.c", n, true)
    if n then
        return nil
    end
end
"""


def test_mutation_leaves_out_what_no_test_should_pin(make_plugin):
    report = run_mutations(make_plugin(POINTLESS, {"tests/a_test.lua": LOAD}))
    assert [mutant.after for mutant in report.mutants if mutant.line == 1 or mutant.line > 4] == [
        'PLUGIN.legacyFilenames = { "" }',
        'text = text:find("", n, true)',
        'text = text:find("", n, true)',
        'text = text:find("a.c", n, false)',
        "if not n then",
    ]


def test_a_mutant_is_caught_on_either_host(make_hooks_plugin):
    test = LOAD + 'if require("vfox.test").host == "mise" then assert(require("value") == 7) end'
    plugin = make_hooks_plugin({"lib/value.lua": "return 7", "tests/a_test.lua": test})

    def is_caught(hosts):
        return next(mutant.killed for mutant in run_mutations(plugin, hosts).mutants if mutant.after == "return 8")

    assert not is_caught(["vfox"])
    assert is_caught(["vfox", "mise"])


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_mutant_replays_from_the_start(make_plugin, tmp_path, jobs):
    exchanges = [{"method": "GET", "url": "https://a.test/", "status": status} for status in (503, 200)]
    (tmp_path / "recording.json").write_text(json.dumps({"format": 1, "exchanges": exchanges}))
    test = LOAD + 'assert(require("http").get({ url = "https://a.test/" }).status_code == 503)'
    plugin = make_plugin("unused = 1 + 2", {"tests/a_test.lua": test})
    assert run_mutations(plugin, http=replay(tmp_path / "recording.json"), jobs=jobs).score.part == 0


def test_a_handler_hears_the_requests_of_every_mutant(make_plugin):
    test = LOAD + 'require("http").get({ url = "https://a.test/" .. number })'
    plugin, urls = make_plugin("number = 1 + 2", {"tests/a_test.lua": test}), set()
    run_mutations(plugin, http=lambda request: urls.add(request.url) or Response(200), jobs=2)
    assert urls == {"https://a.test/3", "https://a.test/4", "https://a.test/-1"}
