"""What a snapshot expects, and that it fails when the plugin changes."""

import json
import shutil

import pytest
from snapshot_support import AVAILABLE, CASES, INDEX, PRE_INSTALL, post_install, replace_in, upstream, write_plugin
from support import read_tree, write_tree

from vfox_sdk import InputError, PluginError, Response, check_plugin, replay, run_mutations, run_tests, snapshot_plugin

BOTH = ("vfox", "mise")


def take(folder, http=None, **options):
    """The snapshot, and the text of its test, which must pass."""
    snapshot = snapshot_plugin(folder, http=http or upstream(), **options)
    assert run_tests(folder).failures == ()
    return snapshot, (folder / CASES).read_text()


@pytest.fixture(scope="module")
def taken(tmp_path_factory):
    hook = post_install('    os.execute("chmod +x " .. path .. "/demo")')
    folder = write_plugin(tmp_path_factory.mktemp("taken") / "demo", BOTH, post_install=hook)
    take(folder)
    return folder


@pytest.fixture
def plugin(taken, tmp_path):
    return shutil.copytree(taken, tmp_path / "another place")


@pytest.mark.parametrize(
    "line",
    [
        '"Available": [{"result": ["2.0.0", "1.0.0"]}]',
        '"url": "https://dist.test/1.0.0/demo-linux.zip"',
        f'"sha256": "{"2" * 64}"',
        '{"on": ["windows/amd64"], "error": "there is no build for Windows"}',
        '{"key": "PATH", "value": "{{install}}/bin"}',
        '"commands": ["chmod +x {{install}}/demo"]',
        '"error": "the index answered 403"',
    ],
)
def test_the_test_shows(taken, line):
    assert line in (taken / CASES).read_text()


def test_what_the_hosts_agree_on_is_written_once(taken):
    assert (taken / CASES).read_text().count('"name": "install 2.0.0"') == 1


def test_it_passes_elsewhere_with_crlf_and_changes_nothing(plugin, tmp_path, monkeypatch):
    write_tree(plugin, {name: content.replace(b"\n", b"\r\n") for name, content in read_tree(plugin).items()})
    before = read_tree(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert run_tests(plugin).passed
    assert snapshot_plugin(plugin, http=upstream()).changes == ()
    assert read_tree(tmp_path) == before


@pytest.mark.parametrize(
    ("hook", "old", "new", "words"),
    [
        ("available", "found[index] =", "found[3 - index] =", 'result[1]: expected "2.0.0", got "1.0.0"'),
        ("available", "index.json", "index2.json", "has no answer to GET https://dist.test/index2.json"),
        ("available", "if not response then", "if false then", "attempt to index"),
        ("available", "return found", "return {}", "got nothing"),
        ("pre_install", ", sha256 = response.body", "", "result.sha256: expected"),
        ("pre_install", '== "windows"', '== "plan9"', "error: expected"),
        ("env_keys", "/bin", "/sbin", 'got "{{install}}/sbin"'),
        ("post_install", "+x", "-x", 'got "chmod -x {{install}}/demo"'),
        ("post_install", "    os.execute", '    os.remove(path .. "/x")\n    os.execute', "{{install}}/x"),
    ],
)
def test_a_change_fails_on_each_host(plugin, hook, old, new, words):
    replace_in(plugin / "hooks" / f"{hook}.lua", old, new)
    (result,) = run_tests(plugin)
    assert {failure.host for failure in result.failures if words in failure.message} == set(BOTH)


@pytest.mark.parametrize("hook", ["pre_uninstall", "post_install"], ids=["added", "removed"])
def test_a_hook_that_was_added_or_removed_fails(plugin, hook, request):
    path = plugin / "hooks" / f"{hook}.lua"
    path.unlink() if path.exists() else path.write_text("function PLUGIN:PreUninstall() end")
    assert f"was {request.node.callspec.id}" in run_tests(plugin).failures[0].error


def test_a_hook_that_never_reaches_its_end_is_named(tmp_path):
    hook = post_install('    assert(io.popen("probe"):read("*a") == path, "not there")')
    snapshot, _ = take(write_plugin(tmp_path, post_install=hook))
    assert snapshot.notes == (
        "PostInstall stops at hooks/post_install.lua:3 for want of the output of `probe`: pass --run-commands",
    )


def test_an_outcome_that_depends_on_chance_is_left_out(tmp_path):
    hook = 'function PLUGIN:PreUninstall() os.execute("echo " .. string.format("%.9f", os.clock()) .. math.random(1e9)) end'
    snapshot = snapshot_plugin(write_plugin(tmp_path, pre_uninstall=hook), http=upstream())
    assert "its outcome depends on chance" in snapshot.notes[0]
    assert run_tests(tmp_path).passed


def test_it_catches_mutants(plugin):
    assert run_mutations(plugin, hosts=["vfox"], jobs=1).score.percent >= 90


def test_check_can_replay_the_recording(plugin):
    report = check_plugin(plugin, http=replay(plugin / "tests/snapshot/recording.json"))
    assert not report.upstream_error
    assert not report.skipped


def test_a_plugin_in_main_lua(tmp_path):
    parts = read_tree(write_plugin(tmp_path / "parts"))
    main = b"".join([parts["metadata.lua"], *(source for name, source in parts.items() if name.startswith("hooks/"))])
    _, text = take(write_tree(tmp_path / "demo", {"main.lua": main}))
    assert "demo-darwin.zip" in text


def test_each_call_has_a_fresh_plugin(tmp_path):
    hook = """local counter = require("counter")
function PLUGIN:EnvKeys()
    counter.calls, CALLS = counter.calls + 1, (CALLS or 0) + 1
    return { { key = "CALLS", value = counter.calls .. " and " .. CALLS } }
end"""
    write_tree(write_plugin(tmp_path, BOTH, env_keys=hook), {"lib/counter.lua": "return { calls = 0 }"})
    _, text = take(tmp_path)
    assert '"1 and 1"' in text
    assert '"2 and' not in text


def test_the_plugin_reads_its_own_folder(tmp_path):
    hook = """function PLUGIN:EnvKeys()
    package.path = RUNTIME.pluginDirPath .. "/more/?.lua;" .. package.path
    local data = io.open(RUNTIME.pluginDirPath .. "/data.txt"):read("*l")
    return { { key = require("extra"), value = data }, { key = "HERE", value = RUNTIME.pluginDirPath } }
end"""
    write_tree(write_plugin(tmp_path, BOTH, env_keys=hook), {"data.txt": "first\n", "more/extra.lua": 'return "NAME"'})
    _, text = take(tmp_path)
    assert '{"key": "NAME", "value": "first"}' in text
    assert '{"key": "HERE", "value": "{{plugin}}"}' in text


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    body = """
    local function write(name, text) local file = io.open(name, "w") file:write(text) file:close() end
    require("cmd").exec("make " .. tostring({}):sub(8), { env = { CFLAGS = "-O2", API_TOKEN = "q8Zr" .. "41xKp0" } })
    require("env").setenv("GOBIN", "here")
    local pipe = io.popen("configure", "w") pipe:write("yes") pipe:close()
    write(path .. "/build.sh", "echo one") os.execute("sh " .. path .. "/build.sh") os.remove(path .. "/build.sh")
    write(path .. "/wrapper", string.rep(path .. " long", 300))"""
    folder = write_plugin(tmp_path_factory.mktemp("builder"), ("mise",), post_install=post_install(body))
    snapshot, text = take(folder, upstream(["1.0.0"]), options={"flavour": "plain"})
    assert snapshot.notes == ()
    assert "MISE_TOOL_OPTS" not in text
    assert "q8Zr41xKp0" not in text
    return folder


@pytest.mark.parametrize(
    "old",
    [
        pytest.param("-O2", id="a command's variable"),
        pytest.param("here", id="a variable that was set before it"),
        pytest.param("yes", id="its input"),
        pytest.param("echo one", id="a script that is removed again"),
        pytest.param(" long", id="a long file"),
    ],
)
def test_a_change_beside_a_commands_line_fails(builder, tmp_path, old):
    folder = shutil.copytree(builder, tmp_path / "copy")
    replace_in(folder / "hooks/post_install.lua", old, "other")
    assert not run_tests(folder).passed


def test_no_two_cases_have_one_name(tmp_path):
    body = """local pipe = io.popen("ask") local answer = pipe:read("*a") pipe:close()
    if answer == "" then error("silent") end
    if not io.open(path .. "/made") then error("no file") end
    error("all is there")"""
    take(write_plugin(tmp_path, post_install=post_install(body)))
    names = [case.name for file in run_tests(tmp_path).files for case in file.cases]
    assert len(set(names)) == len(names)


def test_the_line_ends_of_the_files_that_a_plugin_reads_make_no_difference(tmp_path):
    hook = """function PLUGIN:MiseEnv()
        local read = require("file").read
        return { { key = "A", value = read(RUNTIME.pluginDirPath .. "/own") .. read("given") } }
    end"""
    files = {"metadata.lua": 'PLUGIN = { name = "e", version = "1" }', "hooks/mise_env.lua": hook}
    write_tree(tmp_path, files | {"own": "a\n", "shop/given": "b\n", "vfox-sdk.toml": 'project = "shop"'})
    take(tmp_path)
    for name in ("own", "shop/given"):
        (tmp_path / name).write_bytes((tmp_path / name).read_text().replace("\n", "\r\n").encode())
    assert run_tests(tmp_path).failures == ()


def test_changes_to_files_are_expected_and_not_made(tmp_path):
    kept = write_tree(tmp_path / "kept", {"file": "mine"}) / "file"
    body = f"""
    local name = os.tmpname()
    local file = io.open(name, "w")
    file:write("at ", os.time(), "\\n", path)
    file:close()
    os.rename(name, RUNTIME.pluginDirPath .. "/cache")
    os.remove({json.dumps(str(kept))})"""
    folder = write_plugin(tmp_path / "demo", BOTH, post_install=post_install(body))
    _, text = take(folder)
    assert '"{{plugin}}/cache": {"content": "at 1767225600\\n{{install}}"}' in text
    assert kept.read_text() == "mine"
    assert not (folder / "cache").exists()


def test_a_folder_with_backslashes_is_known_in_a_command_and_a_long_error(tmp_path):
    body = """
    local turned = path:gsub("/", "\\\\")
    if os.execute("md " .. turned) ~= 0 then error(("cannot make " .. turned .. ". "):rep(9)) end"""
    snapshot, text = take(write_plugin(tmp_path, post_install=post_install(body)))
    assert snapshot.notes == ()
    assert '"md {{install}}"' in text


def test_a_command_that_fails_has_a_case(tmp_path):
    hook = post_install('    if os.execute("make") ~= 0 then error("the build failed") end')
    _, text = take(write_plugin(tmp_path, BOTH, post_install=hook))
    assert '"error": "the build failed", "commands": [{"line": "make", "status": 1}]' in text


def test_a_mirror_has_a_case(tmp_path):
    hook = AVAILABLE.replace('"https://dist.test/', '(os.getenv("DEMO_MIRROR") or "https://dist.test") .. "/')
    _, text = take(write_plugin(tmp_path, available=hook))
    assert '"Available when DEMO_MIRROR is set"' in text


def test_a_crash_is_named_and_not_expected(tmp_path):
    write_plugin(tmp_path, available=AVAILABLE.replace("if not response then", "if false then"))
    snapshot, text = take(tmp_path)
    assert snapshot.crashes[0].startswith("hooks/available.lua:6: Available on vfox, linux/amd64 after a refused conn")
    assert "attempt to" not in text

    replace_in(tmp_path / "hooks/available.lua", "if false then", "if not response then")
    assert run_tests(tmp_path).passed


def test_a_crash_that_the_plugin_passes_on_is_not_expected(tmp_path):
    hook = post_install('    local _, problem = pcall(function() return ctx.none.x end)\n    error("no: " .. problem)')
    with pytest.raises(PluginError, match=r"no: hooks/post_install\.lua:3: attempt to index"):
        snapshot_plugin(write_plugin(tmp_path, BOTH, post_install=hook), http=upstream())


def test_the_time_of_the_run_is_not_stored(tmp_path):
    hook = AVAILABLE.replace('index.json"', 'index.json?t=" .. os.time()').replace(
        "return found", 'table.insert(found, { version = os.date("nightly-%Y%m%d") })\n    return found'
    )
    _, text = take(write_plugin(tmp_path, available=hook))
    assert '"nightly-20260101"' in text
    assert f'"{INDEX}?t=REDACTED"' in (tmp_path / "tests/snapshot/recording.json").read_text()


def test_a_backend(tmp_path):
    hooks = {
        "backend_list_versions": 'function PLUGIN:BackendListVersions(ctx) return { versions = { "1.0" } } end',
        "backend_install": """function PLUGIN:BackendInstall(ctx)
            local archive = require("file").join_path(ctx.download_path, "a.zip")
            require("http").download_file({ url = "https://dist.test/" .. ctx.tool .. ".zip" }, archive)
            require("archiver").decompress(archive, ctx.install_path)
            require("vfox.cmd").exec("./setup", { cwd = ctx.install_path })
            return {}
        end""",
        "backend_exec_env": """function PLUGIN:BackendExecEnv(ctx)
            return { env_vars = { { key = "PATH", value = ctx.install_path } } }
        end""",
    }
    write_plugin(tmp_path, ["mise"], available=None, pre_install=None, env_keys=None, **hooks)
    _, text = take(tmp_path, tools=["rg"])
    assert '"downloads": ["https://dist.test/rg.zip"]' in text
    assert '{"line": "./setup", "in": "{{install}}"}' in text
    assert '"env_vars": [{"key": "PATH", "value": "{{install}}"}]' in text

    replace_in(tmp_path / "hooks/backend_list_versions.lua", "return", 'assert(ctx.tool == "rg", "unknown") return')
    with pytest.raises(InputError, match="name a tool that this backend lists"):
        snapshot_plugin(tmp_path, http=upstream())


def test_an_env_plugin(tmp_path):
    hook = """function PLUGIN:MiseEnv(ctx)
        return { { key = "ROOT", value = ctx.config_root }, { key = "API_TOKEN", value = "s3cr3t-v4lue-0001" } }
    end"""
    _, text = take(write_plugin(tmp_path, ["mise"], available=None, pre_install=None, env_keys=None, mise_env=hook))
    assert '{"key": "ROOT", "value": "{{project}}"}' in text
    assert '{"key": "API_TOKEN", "value": "REDACTED"}' in text


def test_options_reach_the_hooks_and_a_secret_one_is_not_stored(tmp_path):
    token = "t0ken-in-an-option-66"
    hook = """function PLUGIN:MiseEnv(ctx)
        local url = "https://dist.test/" .. ctx.options.token .. "/" .. ctx.options.stages[1]
        return { { key = "STAGE", value = require("http").get({ url = url }).body } }
    end"""
    write_plugin(tmp_path, ["mise"], available=None, pre_install=None, env_keys=None, mise_env=hook)
    http = upstream(routes={f"https://dist.test/{token}/qa": Response(200, "for QA")})
    _, text = take(tmp_path, http, options={"token": token, "stages": ["qa"]})
    assert '"stages": ["qa"]' in text
    assert token.encode() not in b"".join(read_tree(tmp_path).values())


def test_no_secret_is_stored(tmp_path):
    token, session, fixed = "t0ken-of-the-user-77", "c00kie-of-a-session-88", "k3y-in-the-source-99"
    hook = PRE_INSTALL.replace(
        '"/sum" }', f'"/sum?api_key={fixed}", headers = {{ Authorization = "Bearer " .. token }} }}'
    ).replace(
        "    local folder",
        '    local token = os.getenv("DEMO_TOKEN")\n    os.execute("in " .. token)\n    local folder',
    )
    hook = hook.replace("sha256 =", 'note = "for " .. token, headers = { ["X-Auth"] = token }, sha256 =')
    answer = Response(200, f"{token} {session}", {"Set-Cookie": f"session={session}"})
    http = upstream(routes={"https://dist.test/2.0.0/sum": answer})
    _, text = take(write_plugin(tmp_path, BOTH, pre_install=hook), http, env={"DEMO_TOKEN": token})

    stored = b"".join(read_tree(tmp_path / "tests").values()).decode()
    assert [secret for secret in (token, session, fixed) if secret in stored] == []
    assert '"url": "https://dist.test/2.0.0/demo-linux.zip"' in text
    assert '"in REDACTED"' in text


def test_an_upstreams_text_stays_text(tmp_path):
    note = "\"]]\\\n\r\0'); os.exit() -- é \u2028 1"
    _, text = take(write_plugin(tmp_path, BOTH), upstream(note=note))
    assert "\u2028" not in text
    replace_in(tmp_path / "hooks/available.lua", "note = release.note", "note = release.note:sub(1, -2)")
    assert not run_tests(tmp_path).passed


def test_a_body_that_is_no_utf8_is_kept_from_a_crlf_checkout(tmp_path):
    hook = PRE_INSTALL.replace("sha256 = response.body", "note = response.body")
    http = upstream(routes={"https://dist.test/2.0.0/sum": Response(200, b"caf\xe9\n")})
    _, text = take(write_plugin(tmp_path, pre_install=hook), http)
    assert '"note": "caf\\udce9\\n"' in text
    assert "recording.json.files/* -text" in (tmp_path / "tests/snapshot/.gitattributes").read_text()
    write_tree(tmp_path, {name: content.replace(b"\n", b"\r\n") for name, content in read_tree(tmp_path).items()})
    with pytest.raises(InputError, match="does not match its name"):
        run_tests(tmp_path)


def test_redirects_and_the_headers_that_the_plugin_reads(tmp_path):
    hook = PRE_INSTALL.replace("= response.body", '= response.headers["X-Sum"] or response.headers["x-sum"]')
    routes = {
        "https://dist.test/2.0.0/sum": Response(302, "", {"Location": "https://cdn.test/sum?signature=aB3dE5gH7jK9"}),
        "https://cdn.test/sum": Response(200, "", {"X-Sum": "abc", "X-Trace": "of this request"}),
    }
    _, text = take(write_plugin(tmp_path, BOTH, pre_install=hook), upstream(routes=routes))
    assert '"sha256": "abc"' in text
    assert "X-Trace" not in (tmp_path / "tests/snapshot/recording.json").read_text()
