"""The record that `check` and `snapshot` read."""

import json
from collections import Counter

import pytest
from faulty import SOUND, available, hook, package, upstream
from support import write_tree

from vfox_sdk import Response, Router, load_plugin, record, replay
from vfox_sdk.hosts import find_host
from vfox_sdk.model.platform import Platform
from vfox_sdk.observe import observe

LINUX, WINDOWS = Platform("linux", "amd64"), Platform("windows", "amd64")


@pytest.fixture(params=["vfox", "mise"])
def host(request):
    return find_host(request.param)


@pytest.fixture
def observed(tmp_path, host):
    def run(changes, platforms=(LINUX,), **options):
        settings = f"platforms = {json.dumps(list(map(str, platforms)))}" if platforms else ""
        folder = write_tree(tmp_path / "plugin", SOUND | changes | {"vfox-sdk.toml": settings})
        (found,) = observe(folder, [host], **{"http": upstream(), **options}).records
        return found

    return run


def test_a_call_holds_its_context_result_and_requests(observed):
    found = observed(package(before='up.get("/sum")'), stages=["install"])
    assert [call.hook for call in found.calls[:4]] == ["", "Available", "PreInstall", "EnvKeys"]
    assert found.calls_in("listing")[0].versions == ("2.0.0", "1.10.0", "1.9.0")

    call = found.calls_in("install")[1]
    assert call.context["version"] == "1.10.0"
    assert call.result.url == "https://a.test/demo-1.10.0.tar.gz"
    assert call.result_keys == {"version": "value", "url": "value"}
    assert str(call.definition) == "hooks/pre_install.lua:2"
    (exchange,) = call.exchanges
    assert exchange.response.read().startswith(b"abab")
    assert str(exchange.place) == "lib/up.lua:4"


def test_a_fault_call_names_its_fault_and_its_baseline(observed):
    found = observed({}, stages=["faults"])
    faulted = found.calls_in("faults")
    assert "cut-off JSON" in [call.fault.name for call in faulted]
    assert all(call.baseline is found.calls_in("listing")[0] and call.error for call in faulted)


def test_commands_succeed_print_and_fail(observed):
    code = 'if io.popen("ls"):read("*l") then os.execute("printed") end if os.execute("a") ~= 0 then os.execute("failed") end'
    found = observed(hook("PostInstall", code), stages=["variants"])
    assert {run.command.line for call in found.calls for run in call.commands} == {"ls", "a", "printed", "failed"}


VERDICTS = {
    "its end": ("", "finished"),
    "its own error": ('error("no")', "refused"),
    "a crash": ("print(#nil)", "failed"),
    "a crash on an output": ('print(io.popen("ls"):read("*a"):match("(%u+)-%1") .. "")', "stopped"),
    "a crash on a number in an output": ('print(tonumber(io.popen("nproc"):read("*a")) + 1)', "stopped"),
    "a crash beside an output": ('print(io.popen("ls"):read("*a"), #nil)', "failed"),
    "an error after an output": ('assert(io.popen("ls"):read("*a") == ctx)', "stopped"),
    "an error after a command that prints nothing": ('assert(io.popen("mkdir x"):read("*a") == ctx)', "refused"),
    "an error after a true answer": ('assert(io.popen("uname -m"):read("*a") == ctx)', "refused"),
    "a missing function after an output": ('io.popen("ls"):read("*a"):trim()', "failed"),
    "a file that a command would make": (
        'os.execute("curl -o list") assert(io.open("list"):read("*l") == ctx)',
        "stopped",
    ),
    "a file that nothing would make": ('os.execute("mkdir -p cache") assert(io.open("cache/list"))', "refused"),
    "a list of an output": ('if ctx then return up.rows({ io.popen("ls"):read("*a") }) end', "stopped"),
}


@pytest.mark.parametrize(("code", "verdict"), VERDICTS.values(), ids=VERDICTS)
def test_a_call_has_one_verdict(observed, code, verdict):
    assert observed(available(code), stages=["listing"]).calls_in("listing")[0].verdict == verdict


def test_a_long_error_is_cut_between_words(observed):
    found = observed(available('error(("nearest "):rep(24) .. "hyperfine.tar.gz")'), stages=["listing"])
    assert found.calls_in("listing")[0].problem == "nearest " * 24 + "..."


def test_a_refused_platform_gets_no_further_call_even_offline(observed):
    refusing = package(before='assert(RUNTIME.osType ~= "windows", "no Windows") up.index()')
    found = observed(refusing, platforms=[LINUX, WINDOWS], offline=True)
    assert found.support(WINDOWS) == "refused"
    assert found.support(LINUX) == "unknown"
    assert {call.platform for call in found.calls_in("lifecycle")} == {LINUX}


def test_the_source_adds_platforms_unless_some_are_declared(observed):
    changes = available('local _ = { ["freebsd/arm64"] = 1, riscv64 = 2 }')
    assert list(map(str, observed(changes, platforms=[], stages=[]).platforms[6:])) == [
        "freebsd/arm64",
        "linux/riscv64",
    ]
    assert observed(changes, stages=[]).platforms == (LINUX,)


def test_post_install_has_what_pre_install_left_in_the_vm(observed):
    found = observed(package(before="KEPT = {}") | hook("PostInstall", "local _ = KEPT.x"), stages=["lifecycle"])
    assert [call.error for call in found.calls if call.hook == "PostInstall"] == [None] * 3


def test_a_mirror_and_a_download_are_answered_without_the_upstream(observed):
    asked, router = Counter(), upstream()
    download = 'require("http").download_file({ url = up.url .. "/big.zip" }, ctx.sdkInfo.demo.path .. "/big.zip")'
    changes = available('up.url = os.getenv("DEMO_MIRROR") or up.url') | hook("PostInstall", download)
    found = observed(changes, http=lambda request: asked.update([request.url]) or router(request))
    assert asked == {"https://a.test/index": 1}
    assert [call.versions[:1] for call in found.calls_in("mirrors")] == [("2.0.0",), ("2.0.0",)]


def test_each_call_replays_from_the_start(observed, tmp_path):
    flaky = Router().get("https://a.test/flaky", Response(404), Response(200)).get("*", upstream())
    ask = 'require("http").get({ url = up.url .. "/flaky" }).status_code'
    changes = available(f"assert({ask} == 404) assert({ask} == 200)")
    with record(tmp_path / "r.json", flaky) as recorder:
        load_plugin(write_tree(tmp_path / "live", SOUND | changes), http=recorder).available()
    found = observed(changes, http=replay(tmp_path / "r.json"), platforms=[LINUX, WINDOWS], stages=["listing"])
    assert [call.error for call in found.calls_in("listing")] == [None, None]


def test_running_out_of_time_is_recorded(observed):
    assert observed({}, timeout=1e-6, stages=["listing"]).unfinished == {
        "loading": "the timeout of 1e-06s ran out",
        "listing": "the timeout of 1e-06s ran out",
    }


def test_the_distribution_is_the_same_on_every_machine(observed):
    code = 'local f = io.open("/etc/os-release") error(f and f:read("*l") or "none")'
    found = observed(available("if true then " + code + " end"), platforms=[LINUX, WINDOWS], stages=["listing"])
    assert [call.problem for call in found.calls_in("listing")] == ['NAME="Ubuntu"', "none"]


def test_options_reach_the_hooks_that_take_them(tmp_path):
    env_hook = "function PLUGIN:MiseEnv(ctx) return { { key = 'A', value = ctx.options.a } } end"
    folder = write_tree(tmp_path, {"metadata.lua": SOUND["metadata.lua"], "hooks/mise_env.lua": env_hook})
    (found,) = observe(folder, [find_host("mise")], options={"a": "b"}).records
    assert [variable.value for variable in found.calls_in("lifecycle")[0].result] == ["b"]


def long_index():
    entries = [{"name": f"1.{minor}.0", "about": "x" * 900} for minor in range(400, 0, -1)]
    return Router({"https://a.test/long": json.dumps({"page": {"releases": entries}})})


RELEASES = 'local releases = require("json").decode(up.get("/long").body).page.releases '
LONG_LISTING = hook(
    "Available",
    RELEASES + "local names = {} for i, r in ipairs(releases) do names[i] = r.name end return up.rows(names)",
)


def test_a_long_list_is_read_whole_for_the_oldest_version_and_in_excerpts_otherwise(observed):
    changes = LONG_LISTING | package("note = #releases", RELEASES)
    found = observed(changes, http=long_index(), platforms=[LINUX, WINDOWS], stages=["install"], allow_excerpts=True)
    lengths = [int(call.result.note) for call in found.calls_in("install")]
    assert lengths.pop(-2) == 400
    assert max(lengths) <= 7


def test_a_call_that_an_excerpt_upsets_is_made_on_the_whole_list(observed):
    changes = LONG_LISTING | package(before=RELEASES + "assert(#releases == 400)")
    found = observed(changes, http=long_index(), stages=["install"], allow_excerpts=True)
    assert [call.error for call in found.calls_in("install")] == [None] * 6


def test_an_excerpt_of_a_page_keeps_it_full_and_the_wanted_entry_whole(observed):
    entries = [{"name": f"1.{minor}.0", "files": ["x" * 300] * 3} for minor in range(100, 0, -1)]
    http = Router({"https://a.test/long": json.dumps({"page": {"releases": entries}})})
    count = "local all, own = 0, 0 for _, r in ipairs(releases) do all = all + #r.files "
    count += "if r.name == ctx.version then own = #r.files end end "
    changes = LONG_LISTING | package("note = #releases .. ' ' .. own .. ' ' .. all", RELEASES + count)
    found = observed(changes, http=http, stages=["install"], allow_excerpts=True)
    notes = [call.result.note.split() for call in found.calls_in("install") if call.version != "latest"]
    assert {(length, own) for length, own, _ in notes} == {("100", "3")}
    assert min(int(files) for *_, files in notes) < 120


@pytest.mark.parametrize("tag", ["R_1_{}_0", "v1.{}", "jdk1u{}"])
def test_a_version_is_found_in_a_long_list_that_spells_it_otherwise(observed, tag):
    entries = [{"tag": tag.format(minor), "about": "x" * 300} for minor in range(250, 0, -1)]
    http = Router({"https://a.test/long": json.dumps({"page": {"releases": entries}})})
    names = (
        RELEASES
        + 'local names = {} for i, r in ipairs(releases) do names[i] = "1." .. r.tag:match("1%D(%d+)") .. ".0" end '
    )
    is_found = names + "local found for _, name in ipairs(names) do found = found or name == ctx.version end"
    changes = hook("Available", names + "return up.rows(names)") | package("note = tostring(found)", is_found)
    found = observed(changes, http=http, stages=["install"], allow_excerpts=True)
    assert {call.result.note for call in found.calls_in("install")} == {"true"}
