"""mise's engine under our deadlines, limits and masking, and its typed hooks."""

import pytest
from support import write_tree

from vfox_sdk import (
    CommandResult,
    CommandStub,
    DeadlineError,
    EnvVar,
    LimitError,
    LuaError,
    PluginError,
    Release,
    ResultError,
    Router,
    Sdk,
    Tool,
    UnmatchedError,
    load_plugin,
)
from vfox_sdk.model import limits

METADATA = 'PLUGIN = { name = "demo", version = "1", author = "someone", depends = { "node" } }'


@pytest.fixture
def load(tmp_path):
    """Loads a plugin on mise, from the text of each hook's file."""

    def load_hooks(hooks, **options):
        files = {"metadata.lua": METADATA, **{f"hooks/{name}.lua": text for name, text in hooks.items()}}
        return load_plugin(
            write_tree(tmp_path / "demo", files), host="mise", **{"env": {}, "http": Router(), **options}
        )

    return load_hooks


@pytest.fixture
def run(load):
    """Runs Lua as the body of a hook, and gives the text that it returns."""

    def run_body(body, **options):
        hook = f"function PLUGIN:MisePath() return {{ (function() {body} end)() or 'nil' }} end"
        with load({"mise_path": hook}, **options) as plugin:
            return plugin.mise_path()[0]

    return run_body


def test_the_metadata(load):
    with load({}) as plugin:
        assert plugin.metadata.author == "someone"
        assert plugin.metadata.depends == ("node",)


def test_tool_hooks_are_typed(load, tmp_path):
    hooks = {
        "available": 'function PLUGIN:Available() return { { version = "nightly", rolling = 1, checksum = "ab" } } end',
        "pre_install": """function PLUGIN:PreInstall(ctx)
            return { version = ctx.options.channel, attestation = { github_owner = "a", github_repo = "b" } } end""",
        "post_install": """function PLUGIN:PostInstall(ctx)
            assert(ctx.rootPath == ctx.sdkInfo.demo.path and ctx.runtimeVersion == "2") end""",
        "mise_install_satisfied": """function PLUGIN:MiseInstallSatisfied(ctx)
            return { satisfied = false, reason = ctx.version } end""",
    }
    with load(hooks) as plugin:
        assert plugin.available() == (Release("nightly", rolling=True, checksum="ab"),)
        package = plugin.pre_install("1", options={"channel": 3.0})
        assert package.version == "3.0"
        assert package.attestation == {"github_owner": "a", "github_repo": "b"}
        plugin.post_install(Sdk("demo", "2", tmp_path))
        status = plugin.mise_install_satisfied(Sdk("demo", "2", tmp_path))
        assert not status
        assert status.reason == "2"


def test_backend_hooks_are_typed(load, tmp_path):
    hooks = {
        "backend_list_versions": "function PLUGIN:BackendListVersions(ctx) return { versions = { 1, ctx.tool } } end",
        "backend_install": """function PLUGIN:BackendInstall(ctx)
            io.open(ctx.install_path .. "/version", "w"):write(ctx.version) return {} end""",
        "backend_exec_env": """function PLUGIN:BackendExecEnv(ctx)
            return { env_vars = { { key = ctx.tool, value = ctx.version } } } end""",
        "backend_uninstall": 'function PLUGIN:BackendUninstall(ctx) error("keep " .. ctx.tool) end',
        "backend_list_tools": 'function PLUGIN:BackendListTools() return { tools = { { name = "a" } } } end',
        "backend_search_tools": """function PLUGIN:BackendSearchTools(ctx)
            return { tools = { { name = ctx.query, description = "found" } } } end""",
    }
    with load(hooks) as plugin:
        assert plugin.backend_list_versions("lint") == ("1", "lint")
        plugin.backend_install("lint", "2", tmp_path, tmp_path)
        assert (tmp_path / "version").read_text() == "2"
        assert plugin.backend_exec_env("lint", "2", tmp_path) == (EnvVar("lint", "2"),)
        assert plugin.backend_list_tools() == (Tool("a"),)
        assert plugin.backend_search_tools("b") == (Tool("b", "found"),)
        with pytest.raises(LuaError, match="keep lint"):
            plugin.backend_uninstall("lint", "2", tmp_path)


def test_an_env_hook_is_typed(load):
    hook = """function PLUGIN:MiseEnv(ctx)
        return { env = { { key = "N", value = ctx.options.n + 1 } }, watch_files = { ctx.config_root }, redact = true } end"""
    with load({"mise_env": hook}) as plugin:
        result = plugin.mise_env(options={"n": 1}, config_root="project")
    assert list(result) == [EnvVar("N", "2")]
    assert result.watch_files == ("project",)
    assert result.redact
    assert not result.cacheable


def test_only_post_install_shares_a_vm(load, tmp_path):
    count = "COUNT = (COUNT or 0) + 1"
    hooks = {
        "pre_install": f"function PLUGIN:PreInstall() {count} return {{ version = COUNT }} end",
        "post_install": f"function PLUGIN:PostInstall() {count} error('count ' .. COUNT) end",
    }
    with load(hooks) as plugin:
        assert [plugin.pre_install("1").version for _ in range(2)] == ["1", "1"]
        for expected in ("count 2", "count 1"):
            with pytest.raises(LuaError, match=expected):
                plugin.post_install(Sdk("demo", "1", tmp_path))


def test_setenv_outlives_the_vm_for_popen_alone(load):
    hook = 'function PLUGIN:MisePath() io.popen("a") os.execute("b") require("env").setenv("A", "1") return {} end'
    with load({"mise_path": hook}, commands=CommandStub({"*": 0})) as plugin:
        plugin.mise_path()
        plugin.mise_path()
        assert [command.env.get("A") for command in plugin.commands] == [None, None, "1", None]


def test_a_command_carries_its_options(run):
    def stand_in(command):
        return CommandResult(3, "", f"{command.kind} in {command.cwd} for {command.timeout:g}s, A={command.env['A']}")

    with pytest.raises(LuaError, match="exit status: 3: exec in sub for 2s, A=1") as caught:
        run('require("cmd").exec("make", { cwd = "sub", timeout = 2, env = { A = 1 } })', commands=stand_in)
    assert caught.value.kind == "module"


def test_commands_are_refused_by_default(run):
    for call in ('require("cmd").exec', 'require("cmd").stream', "os.execute", "io.popen"):
        with pytest.raises(LuaError, match="is disabled"):
            run(f'{call}("make")')


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ('error("no Windows build for statement-tool")', "raised", "statement-tool"),
        ('assert(false, "attempt to index")', "raised", "attempt to index"),
        ("local a; return a.b", "crash", "attempt to index local 'a'"),
        ("local _, why = pcall(function() local a; return a.b end) error('failed: ' .. why)", "crash", "failed: "),
        ("error()", "crash", "nil"),
        ("error(setmetatable({}, { __tostring = function() return 'own words' end }))", "raised", "own words"),
        ('require("nothing")', "missing", "module 'nothing' not found"),
        ('require("json").decode("{")', "module", ""),
        ("pcall(os.exit, 2)", "exit", r"os.exit\(2\)"),
        ('pcall(require("cmd").exec, "true", nil)', "abort", "crashes mise"),
        ('coroutine.resume(coroutine.create(function() require("cmd").exec("a", 1) end))', "abort", "crashes mise"),
        ('xpcall(function() require("cmd").exec("a", 1) end, tostring)', "abort", "crashes mise"),
        ("local function f() return 1 + f() end f()", "crash", "stack overflow"),
    ],
)
def test_an_error_has_its_kind_and_place(run, body, kind, words):
    with pytest.raises(LuaError, match=words or None) as caught:
        run(body)
    assert caught.value.kind == kind
    assert caught.value.file.endswith("mise_path.lua")
    assert caught.value.line == 1


@pytest.mark.parametrize("source", ["goto done", "::done::", "local x = 1 // 2", "return 1;;"])
def test_a_syntax_error_is_lua_5_1s(load, tmp_path, source):
    with pytest.raises(LuaError, match=r"mise_env.lua:2: .* near '") as caught:
        load({"mise_env": "\n" + source})
    assert caught.value.file == str(tmp_path / "demo" / "hooks" / "mise_env.lua")


def test_goto_is_a_name(run):
    assert run("local goto = 'a' return goto") == "a"


def test_a_byte_order_mark_is_named(load):
    with pytest.raises(LuaError, match="byte-order mark"):
        load({"mise_env": "\ufefflocal a"})


def test_a_wrong_result_names_its_field(load):
    hook = "function PLUGIN:MiseEnv() return { env = { { key = 'A', value = 'a' }, { key = 'B' } } } end"
    with load({"mise_env": hook}) as plugin, pytest.raises(ResultError) as caught:
        plugin.mise_env()
    assert caught.value.path == "env[2].value"


def test_a_hook_needs_its_own_file(load, capfd):
    hooks = "function PLUGIN:MisePath() return { '/a' } end function PLUGIN:Available() return {} end"
    with load({"mise_env": hooks}) as plugin:
        assert not plugin.has_hook("MisePath")
        assert plugin.mise_path() == ()
        assert "mise skips MisePath, since there is no hooks/mise_path.lua" in capfd.readouterr().err
        with pytest.raises(PluginError, match=r"hooks/available\.lua"):
            plugin.available()


def test_a_legacy_files_error_is_no_version_and_a_warning(load, capfd):
    hooks = {"available": "", "parse_legacy_file": "function PLUGIN:ParseLegacyFile() error('unreadable') end"}
    with load(hooks) as plugin:
        assert plugin.parse_legacy_file(".demo-version") is None
    assert "unreadable" in capfd.readouterr().err


@pytest.mark.parametrize(
    "body",
    [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "while true do xpcall(function() while true do end end, function() end) end",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "while true do coroutine.yield() end",
        "while true do load(function() while true do end end) end",
    ],
)
def test_lua_can_not_catch_the_deadline(run, body):
    with pytest.raises(DeadlineError):
        run(body, timeout=0.2)


def test_lua_can_not_catch_the_memory_limit(run, monkeypatch):
    monkeypatch.setattr(limits, "VM_MEMORY", 64 * limits.MIB)
    with pytest.raises(LimitError, match="memory"):
        run("local kept = {} while true do pcall(function() kept[#kept + 1] = ('x'):rep(4e6) .. #kept end) end")


def test_lua_can_not_catch_a_stand_ins_error(run):
    with pytest.raises(UnmatchedError):
        run('pcall(os.execute, "other")', commands=CommandStub({"make": 0}))


def test_errors_are_masked(run):
    with pytest.raises(LuaError) as caught:
        run('error("bad " .. os.getenv("API_TOKEN"))', env={"API_TOKEN": "s3cret-value-1"})
    assert "s3cret" not in str(caught.value)


WALK_EVERYTHING = """
for _, name in ipairs({ "http", "json", "html", "file", "cmd", "env", "log", "semver", "strings", "archiver" }) do
    require(name)
end
local seen, found = {}, {}
local function walk(value)
    local kind = type(value)
    if value == nil or value ~= value or seen[value] then return end
    seen[value] = true
    if kind == "table" then
        if rawget(value, "getregistry") or rawget(value, "as_attrgetter") then found[#found + 1] = "a library" end
        for key, item in next, value do walk(key) walk(item) end
    elseif kind == "function" then
        walk(getfenv(value))
    elseif kind == "userdata" and not tostring(value):find("^[fu]") then
        found[#found + 1] = tostring(value)
    end
    walk(getmetatable(value))
end
walk(_G)
for level = 0, 20 do pcall(function() walk(getfenv(level)) end) end
return "found " .. table.concat(found, ", ")
"""


def test_no_python_object_and_no_debug_library_is_reachable(run):
    assert run(WALK_EVERYTHING) == "found "


def test_a_plugin_may_make_undefined_globals_raise(load):
    hook = """setmetatable(_G, { __index = function(_, name) error("undefined " .. name) end })
        function PLUGIN:MiseEnv() return misspelt end"""
    with load({"mise_env": hook}) as plugin, pytest.raises(LuaError, match="undefined misspelt"):
        plugin.mise_env()


def test_forged_bytecode_is_not_loaded(run):
    assert run('return select(2, loadstring(string.dump(function() end) .. " "))') == "attempt to load a binary chunk"


def test_output_goes_to_stderr(run, capfd):
    run('print("a", 1) io.write("b") io.stdout:write("c") io.stderr:write("d") require("log").debug("hidden")')
    assert capfd.readouterr() == ("", "[demo] a\t1\nbcd")


def test_the_log_level_follows_mises_variables(run, capfd):
    run('require("log").debug("shown") require("log").trace("hidden")', env={"MISE_DEBUG": "1"})
    assert capfd.readouterr().err == "[demo] shown\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"os": "linux", "arch": "386", "env": {"MISE_LIBC": "musl"}}, "x86 musl"),
        ({"os": "darwin", "arch": "arm64"}, "arm64 nil"),
    ],
)
def test_the_platform_has_mises_names(run, options, expected):
    assert run('return RUNTIME.archType .. " " .. tostring(RUNTIME.envType)', **options) == expected
