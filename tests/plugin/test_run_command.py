"""`plugin run`, beyond what vfox's own command does."""

import json

import pytest
from support import SAMPLE, cli, write_tree

METADATA = 'PLUGIN = { name = "demo", version = "1", legacyFilenames = { ".demo-version" } }'
TOOL_PLUGIN = {
    "vfox-sdk.toml": 'hosts = ["vfox"]',
    "metadata.lua": METADATA,
    "hooks/available.lua": """function PLUGIN:Available()
    local response = require("http").get({ url = os.getenv("MIRROR") .. "/index?token=s3cret-value" })
    return response.status_code == 200 and { { version = response.body } } or {}
end""",
    "hooks/pre_install.lua": """function PLUGIN:PreInstall(ctx)
    local response = require("http").get({ url = os.getenv("MIRROR") .. "/" .. ctx.version .. ".sha256" })
    if response.status_code ~= 200 then
        error("get checksum failed")
    end
    return { version = ctx.version }
end""",
    "hooks/env_keys.lua": """function PLUGIN:EnvKeys(ctx)
    assert(ctx.path == ctx.main.path and ctx.path == ctx.sdkInfo.demo.path)
    assert(io.open(ctx.path .. "/proof", "w")):close()
    return { { key = "VERSION", value = ctx.main.version } }
end""",
    "hooks/parse_legacy_file.lua": """function PLUGIN:ParseLegacyFile(ctx)
    return { version = ctx.filename .. "=" .. io.open(ctx.filepath):read("*l") }
end""",
}


@pytest.fixture
def tool_plugin(tmp_path):
    return write_tree(tmp_path / "plugin", TOOL_PLUGIN)


@pytest.mark.parametrize("host", ["vfox", "mise"])
@pytest.mark.parametrize(
    ("hook", "expected"),
    [("EnvKeys", [{"key": "VERSION", "value": "1.2.3"}]), ("ParseLegacyFile", {"version": ".demo-version=1.2.3"})],
)
def test_a_version_makes_a_whole_context(tool_plugin, host, hook, expected):
    done = cli("plugin", "run", hook, "--version", "1.2.3", "--host", host, "--json", cwd=tool_plugin)
    assert json.loads(done.stdout) == expected


def test_a_hook_that_mise_would_skip_is_an_error(tool_plugin):
    done = cli("plugin", "run", "PostInstall", "--version", "1", "--host", "mise", cwd=tool_plugin)
    assert "it belongs in hooks/post_install.lua" in done.stderr
    assert done.returncode == 1


def test_input_goes_over_a_made_up_context():
    done = cli("plugin", "run", SAMPLE, "PreInstall", "--version", "1.0", "--input", '{"version": "2.0"}', "--json")
    assert json.loads(done.stdout)["version"] == "2.0"


def test_a_backend_gets_its_tool_and_options(tmp_path):
    hook = """function PLUGIN:BackendListVersions(ctx)
        return { versions = { ctx.tool, ctx.options.python, ctx.options.extras[2] } } end"""
    files = {"metadata.lua": METADATA, "hooks/backend_list_versions.lua": hook, "vfox-sdk.toml": 'tools = ["black"]'}
    options = ["--option", "python=3.10", "--option", 'extras=["a", "b"]']
    done = cli("plugin", "run", write_tree(tmp_path, files), "BackendListVersions", *options, "--json")
    assert json.loads(done.stdout) == {"versions": ["black", "3.10", "b"]}


@pytest.mark.parametrize("host", ["vfox", "mise"])
def test_a_failure_shows_the_request_and_the_line(tool_plugin, server, host):
    done = cli("plugin", "run", tool_plugin, "PreInstall", "--version", "2", "--host", host, env={"MIRROR": server.url})
    assert done.returncode == 1
    assert done.stderr.splitlines()[:4] == [
        "error: PreInstall: hooks/pre_install.lua:4: get checksum failed",
        "  last requests:",
        f"    GET {server.url}/2.sha256 -> 404",
        '  hooks/pre_install.lua:4: error("get checksum failed")',
    ]


def test_an_empty_list_shows_the_request(tool_plugin, server):
    done = cli("plugin", "run", tool_plugin, "Available", "--json", env={"MIRROR": server.url})
    assert done.stdout == "[]\n"
    assert f"GET {server.url}/index?token=REDACTED -> 404" in done.stderr


def test_no_package_shows_the_request(tool_plugin, server):
    hook = TOOL_PLUGIN["hooks/pre_install.lua"].replace('error("get checksum failed")', "return nil")
    write_tree(tool_plugin, {"hooks/pre_install.lua": hook})
    done = cli("plugin", "run", tool_plugin, "PreInstall", "--version", "2", env={"MIRROR": server.url})
    assert done.stderr == f"note: the hook gave no package\n  last requests:\n    GET {server.url}/2.sha256 -> 404\n"


def test_a_backend_hook_without_its_tool_and_folder_gets_a_note(tmp_path):
    hook = "function PLUGIN:BackendInstall() return {} end"
    write_tree(tmp_path, {"metadata.lua": METADATA, "hooks/backend_install.lua": hook})
    assert cli("plugin", "run", tmp_path, "BackendInstall").stderr.splitlines() == [
        "note: ctx.tool is empty; pass --tool",
        "note: ctx.install_path is empty; pass --version",
    ]


def test_trace_prints_each_request(tool_plugin, server):
    server.routes["/index"] = "1.0"
    done = cli("plugin", "run", tool_plugin, "Available", "--trace", env={"MIRROR": server.url})
    assert done.stderr == f"trace: GET {server.url}/index?token=REDACTED -> 200\n"


def test_a_command_without_its_group_points_to_it():
    done = cli("test")
    assert done.returncode == 1
    assert "vfox-sdk plugin test" in done.stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("plugin run . Pre", ["PreInstall", "PreUse", "PreUninstall"]),
        ("plugin run --host mise . Mise", ["MiseInstallSatisfied", "MiseEnv", "MisePath"]),
    ],
)
def test_the_shell_completes_hook_names(typed, offered):
    env = {"_VFOX_SDK_COMPLETE": "bash_complete", "COMP_WORDS": f"vfox-sdk {typed}", "COMP_CWORD": len(typed.split())}
    assert cli(env=env).stdout.split() == [f"plain,{name}" for name in offered]


def test_an_option_that_only_starts_as_a_number_or_has_too_many_digits_stays_text(tmp_path):
    typed = ["9" * 400, "9007199254740993", "1234#5", '"a" # b', "1\nb=2", "1, b=2"]
    hook = """function PLUGIN:MisePath(ctx)
        local seen = {}
        for key, value in pairs(ctx.options) do seen[tonumber(key)] = value end
        return seen
    end"""
    plugin = write_tree(tmp_path, {"metadata.lua": METADATA, "hooks/mise_path.lua": hook})
    options = [f"--option={number}={text}" for number, text in enumerate(typed, start=1)]
    assert json.loads(cli("plugin", "run", plugin, "MisePath", *options, "--json").stdout) == typed


def test_a_number_in_a_table_that_lua_cannot_hold_is_refused(tmp_path):
    plugin = write_tree(tmp_path, {"metadata.lua": METADATA, "hooks/mise_path.lua": "function PLUGIN:MisePath() end"})
    done = cli("plugin", "run", plugin, "MisePath", "--option", f"n=[{'9' * 400}]")
    assert done.stderr == "error: a number is too large for Lua; put it in quotes\n"
