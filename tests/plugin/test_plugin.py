import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import attrs
import pytest
from support import PLAIN_PLUGIN, ROOT, SAMPLE, cli, needs_posix, python_line, write_tree

import vfox_sdk
from vfox_sdk import (
    CommandResult,
    CommandStub,
    EnvVar,
    InputError,
    LuaError,
    Package,
    PluginError,
    Release,
    Response,
    ResultError,
    Router,
    Sdk,
    TransportError,
    VfoxSdkError,
    load_plugin,
    shell,
)

ECHO = """
local function echo(_, ctx)
    ctx.getInstalledVersions = ctx.getInstalledVersions and ctx.getInstalledVersions()
    error(require("json").encode(ctx), 0)
end
for _, name in ipairs({ "Available", "EnvKeys", "PostInstall", "PreUse", "ParseLegacyFile", "PreUninstall", "Fingerprint" }) do
    PLUGIN[name] = echo
end
"""


def test_the_sample(tmp_path):
    http = Router({"https://example.com/releases": '{"versions": ["1.2.3", "1.0"]}'})
    with load_plugin(SAMPLE, os="windows", arch="arm64", env={}, http=http) as plugin:
        assert plugin.metadata.name == "sample"
        assert plugin.metadata.legacy_filenames == (".example-version",)
        assert plugin.pre_install("0.9") == Package(
            version="0.9", url="https://example.com/sample-0.9-windows-arm64.zip"
        )
        assert plugin.requests == []
        assert plugin.available() == (Release("1.2.3"), Release("1.0"))
        assert plugin.pre_install("latest").version == "1.2.3"
        assert [(request.method, request.url) for request in plugin.requests] == [
            ("GET", "https://example.com/releases")
        ] * 2
        assert plugin.env_keys(Sdk("sample", "1", "/sdk")) == (EnvVar("PATH", "/sdk/bin"),)
        (tmp_path / "v").write_bytes(" v1.0\r\n".encode("utf-16"))
        assert plugin.parse_legacy_file(tmp_path / "v") == "1.0"
        with pytest.raises(attrs.exceptions.FrozenInstanceError):
            plugin.metadata.name = "other"
        with pytest.raises(PluginError, match=r"\[Detect\] function not found"):
            plugin.detect()
    with pytest.raises(VfoxSdkError, match="closed"):
        plugin.available()


def test_each_method_builds_the_context_that_vfox_would(make_plugin, tmp_path):
    import json

    main, extra = Sdk("probe", "1", "/r/probe-1"), Sdk("npm", "2", "/r/add-npm-2", "note")
    info = {"probe": attrs.asdict(main), "npm": attrs.asdict(extra)}
    with load_plugin(make_plugin(ECHO)) as plugin:

        def context(method, *args, **options):
            with pytest.raises(LuaError) as caught:
                method(*args, **options)
            return json.loads(str(caught.value).partition(": ")[2])

        assert context(plugin.available, "one") == {"args": ["one"]}
        assert context(plugin.env_keys, main, additions=[extra]) == {
            "main": info["probe"],
            "path": main.path,
            "sdkInfo": info,
        }
        assert context(plugin.post_install, main, additions=[extra]) == {"rootPath": "/r", "sdkInfo": info}
        assert context(plugin.pre_uninstall, main, additions=[extra]) == {"main": info["probe"], "sdkInfo": info}
        assert context(plugin.fingerprint, main, additions=[extra]) == {
            "path": main.path,
            "version": "1",
            "sdkInfo": info,
        }
        assert context(plugin.pre_use, "1", installed=[main], previous_version="0", cwd="/c") == {
            "cwd": "/c",
            "installedSdks": {"1": info["probe"]},
            "previousVersion": "0",
            "scope": "project",
            "version": "1",
        }
        assert context(plugin.parse_legacy_file, tmp_path / ".v", installed_versions=["1"]) == {
            "filename": ".v",
            "filepath": str(tmp_path / ".v"),
            "getInstalledVersions": ["1"],
            "strategy": "specified",
        }


def test_typed_results(make_plugin):
    hooks = """
    function PLUGIN:Detect() return { { version = 1, path = "/p", name = "dropped" } } end
    function PLUGIN:Fingerprint(ctx) return { facts = { [ctx.version] = ctx.version ~= "" or nil } } end
    function PLUGIN:PreInstall() return { headers = { a = 1 }, md5 = "m", sha512 = "s", addition = { { name = "n" } } } end
    function PLUGIN:Available() end
    function PLUGIN:PreUse() return {} end
    """
    with load_plugin(make_plugin(hooks)) as plugin:
        assert plugin.detect() == (Sdk("probe", "1", "/p"),)
        assert plugin.fingerprint(Sdk(version="v")) == {"v": "true"}
        assert plugin.fingerprint(Sdk()) == {}
        package = plugin.pre_install("")
        assert package.headers == {"a": "1"}
        assert package.checksum == ("md5", "m")
        assert package.addition == (Package("n"),)
        assert plugin.available() == ()
        assert plugin.pre_use("1") is None


def test_a_lua_error_has_its_place_and_the_plugin_lives_on(make_plugin):
    long_folder = "a-folder-with-a-name-longer-than-lua-likes-" * 2
    path = make_plugin(
        f'local util = require("{long_folder}.util")\nfunction PLUGIN:PreUse() return util.broken() end',
        {f"{long_folder}/util.lua": "return {\n  broken = function()\n    return missing.field\n  end }"},
    )
    with load_plugin(path) as plugin:
        with pytest.raises(LuaError) as caught:
            plugin.pre_use("1")
        file = str(path / long_folder / "util.lua")
        assert caught.value.file == file
        assert caught.value.line == 3
        assert str(caught.value) == f"PreUse: {file}:3: attempt to index a non-table object(nil) (global 'missing')"
        assert caught.value.traceback == f"stack traceback:\n\t{file}:3: in function 'broken'\n\t{path / 'main.lua'}:6"
        assert plugin.available() == (Release("1.0.0"),)


def test_a_bad_result_names_its_field(make_plugin):
    path = make_plugin("function PLUGIN:Available() return { {}, { addition = { { headers = { a = {} } } } } } end")
    with load_plugin(path) as plugin, pytest.raises(ResultError, match="cannot unmarshal table into string") as caught:
        plugin.available()
    assert caught.value.path == "[2].addition[1].headers[a]"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (b"\nx = = 1", r"main.lua:2: syntax error: unexpected symbol near '='"),
        (b"\n\ngoto nowhere", r"main.lua:\d+: no visible label 'nowhere'"),
        (b"\xef\xbb\xbf" + PLAIN_PLUGIN.encode(), "byte-order mark"),
        (PLAIN_PLUGIN.encode("utf-16"), "UTF-16"),
    ],
)
def test_source_that_vfox_refuses(tmp_path, source, words):
    with pytest.raises(LuaError, match=words) as caught:
        load_plugin(write_tree(tmp_path, {"main.lua": source}))
    assert caught.value.file == str(tmp_path / "main.lua")


def test_bad_arguments(tmp_path, lua):
    with pytest.raises(InputError, match="does not exist"):
        load_plugin(tmp_path / "nowhere")
    with pytest.raises(InputError, match="positive"):
        load_plugin(SAMPLE, timeout=0)
    with pytest.raises(InputError, match="must return a Response"):
        lua('require("http").get({ url = "http://a.test" })', http=lambda _: "text")
    with pytest.raises(InputError, match="must return a CommandResult"):
        lua('os.execute("x")', commands=lambda _: 0)
    with load_plugin(SAMPLE) as plugin:
        with pytest.raises(InputError, match=r"input\.sdkInfo\['a'\]\.path: expected text"):
            plugin.call("EnvKeys", {"sdkInfo": {"a": {"path": 1}}})
        with pytest.raises(InputError, match="args: expected a list"):
            plugin.call("Available", {"args": "ab"})


@pytest.mark.parametrize("catch", ["pcall(ask)", "xpcall(ask, print)", "coroutine.resume(coroutine.create(ask))"])
@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), OSError("mine"), ValueError("mine"), KeyboardInterrupt()])
@pytest.mark.parametrize("ask", ['get({ url = "http://a.test" })', 'download_file({ url = "http://a.test" }, "f")'])
def test_a_python_exception_stays_in_python(lua, capfd, catch, error, ask):
    with pytest.raises(type(error)) as caught:
        lua(f'local function ask() require("http").{ask} end {catch} print("went on")', http=Router({"*": error}))
    assert caught.value is error
    assert capfd.readouterr().err == ""


def test_a_transport_error_reaches_lua(lua):
    http = Router({"*": TransportError("refused")})
    assert (
        lua('return select(2, require("http").get({ url = "http://u:p@a.test/" }))', http=http)
        == 'Get "http://u:***@a.test/": refused'
    )


def test_bytes_survive_a_round_trip(lua):
    body = lua(
        'return require("http").get({ url = "http://a.test" }).body', http=lambda _: Response(200, b"\xc3\xa9\xff\0")
    )
    assert body == "é\udcff\0"
    assert lua('return table.concat({ os.getenv("X"):byte() }, " ")', env={"X": "é\udcff"}) == "195 169 255"


def test_commands_are_refused_until_allowed(make_plugin, lua):
    with load_plugin(make_plugin('function PLUGIN:PreUse() os.execute("rm x") end')) as plugin:
        with pytest.raises(LuaError, match=r"os\.execute is disabled"):
            plugin.pre_use("")
        assert list(map(str, plugin.commands)) == ["rm x"]
    stub = CommandStub({"uname *": "arm\n", "false": 3}).add("cat", lambda command: CommandResult(len(command.stdin)))
    code = """local pipe = io.popen("cat", "w") pipe:write("four")
        return io.popen("uname -m"):read() .. os.execute("false") .. io.popen("false"):close() .. pipe:close() .. pipe:close()"""
    assert lua(code, commands=stub) == "arm1340"


def test_the_shell_sees_only_the_given_environment(lua, monkeypatch):
    monkeypatch.setenv("OUTSIDE", "leak")
    line = python_line("import os; print(*(os.getenv(name, '') for name in ('A', 'B', 'OUTSIDE')), sep='', end='')")
    code = f"""os.setenv("B", "b")
        return io.popen([==[{line}]==]):read() .. tostring(os.getenv("OUTSIDE")) .. os.execute("\\0")"""
    assert lua(code, commands=shell, env={"A": "a"}) == "abnil1"
    assert "B" not in os.environ


def test_plugins_in_threads_share_nothing(make_plugin):
    path = make_plugin("""function PLUGIN:PreUse(ctx)
        COUNT, string.mine = (COUNT or 0) + 1, string.mine or ctx.version
        os.setenv("MINE", os.getenv("MINE") or ctx.version)
        return { version = COUNT .. (""):gsub("^", string.mine) .. os.getenv("MINE") .. RUNTIME.osType }
    end""")

    def drive(name):
        with load_plugin(path, os=name) as plugin:
            return [plugin.pre_use(name) for _ in range(50)][-1]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(drive, "abcdefgh")) == ["50" + name * 3 for name in "abcdefgh"]


def test_calls_share_one_thread_which_ends_with_the_plugin(make_plugin):
    load_plugin(make_plugin()).close()
    before = set(threading.enumerate())
    with load_plugin(make_plugin()) as plugin:
        during = set(threading.enumerate())
        plugin.available()
        assert set(threading.enumerate()) == during
    assert len(during - before) == 1
    assert set(threading.enumerate()) <= before


@needs_posix("fork")
def test_an_open_plugin_works_on_both_sides_of_a_fork(make_plugin):
    script = """if True:
        import os, sys, vfox_sdk
        plugin = vfox_sdk.load_plugin(sys.argv[1])
        if child := os.fork():
            os.waitpid(child, 0)
        print(plugin.pre_install("1.0").version, flush=True)"""
    done = subprocess.run([sys.executable, "-c", script, make_plugin()], capture_output=True, text=True, timeout=30)
    assert done.stdout.split() == ["1.0", "1.0"]


def test_lua_reaches_no_python_object(lua):
    code = """
    local seen, pending, count = {}, { _G, io.tmpfile(), require("html").parse("<p>"):find("p"), pairs({}) }, 0
    for name in pairs(package.preload) do table.insert(pending, require(name)) end
    for level = 0, 20 do
        local info = debug.getinfo(level)
        table.insert(pending, info and info.func)
        for slot = 1, info and level > 0 and 20 or 0 do table.insert(pending, (select(2, debug.getlocal(level, slot)))) end
    end
    seen[seen], seen[pending] = true, true
    local function add(value) if value ~= nil then table.insert(pending, value) end end
    while #pending > 0 do
        local value = table.remove(pending)
        if not seen[value] then
            seen[value], count = true, count + 1
            add(debug.getmetatable(value))
            if type(value) == "function" then
                add(getfenv(value))
                for slot = 1, 60 do add((select(2, debug.getupvalue(value, slot)))) end
            elseif type(value) == "table" then
                for key, item in pairs(value) do add(key) add(item) end
            elseif type(value) == "userdata" then
                -- Ours are tables inside. A real userdata has no raw field.
                add(rawget(value, 1))
            end
        end
    end
    return count > 150 and not seen.python and not seen.getregistry"""
    assert lua(code) == "true"


def test_import_is_light_and_every_export_exists():
    heavy = "{'attrs', 'cattrs', 'click', 'lupa', 'copier', 'urllib3'}"
    code = f"import sys, vfox_sdk.pytest_plugin; assert not {heavy} & set(sys.modules), set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert all(getattr(vfox_sdk, name) for name in dir(vfox_sdk))
    assert not hasattr(vfox_sdk, "nothing")


def test_the_example_script_and_the_samples_tests():
    assert "sample-1.2.3-linux-amd64.zip" in cli(ROOT / "examples" / "drive_sample.py", command=[sys.executable]).stdout
    assert cli("plugin", "test", SAMPLE).stdout.count("PASS") == 3


def test_half_a_surrogate_pair_reaches_lua_as_the_replacement_character():
    done = cli("plugin", "run", SAMPLE, "EnvKeys", "--json", "--input", '{"path": "/sdk/a\\ud800b"}')
    assert done.returncode == 0, done.stderr
    assert "/sdk/a\ufffdb" in done.stdout


@pytest.mark.parametrize("body", [None, {"versions": []}, ["1.0"], 200])
def test_a_response_body_of_the_wrong_type_is_refused_by_name(body):
    with pytest.raises(InputError, match=f"not {type(body).__name__}$"):
        Response(200, body)
