import shutil
import tomllib

import pytest
from support import ROOT, SAMPLE, cli, read_tree, write_tree

from vfox_sdk import InputError, init_plugin, run_tests
from vfox_sdk.scaffold.survey import survey_plugin

METADATA = {"metadata.lua": 'PLUGIN = { name = "probe", version = "1.0.0" }'}
TOOL = {
    **METADATA,
    "hooks/available.lua": "function PLUGIN:Available() return {} end",
    "hooks/pre_install.lua": "function PLUGIN:PreInstall(ctx) return { version = ctx.version } end",
    "hooks/env_keys.lua": 'function PLUGIN:EnvKeys(ctx) return { { key = "PATH", value = ctx.path } } end',
}


def test_init_adds_and_overwrites_nothing(make_plugin):
    plugin = make_plugin(files={".luarc.json": "mine"})
    before = read_tree(plugin)
    printed = cli("init", plugin).stdout
    assert "kept  .luarc.json" in printed
    assert "vfox-sdk.toml declares vfox, since mise does not load a plugin with these files" in printed
    after = read_tree(plugin)
    assert {name: after[name] for name in before} == before
    tests = {"tests/helper.lua", "tests/plugin_test.lua", "types/vfox.lua"}
    assert after.keys() - before.keys() == {
        ".copier-answers.yml",
        ".github/workflows/test.yml",
        "vfox-sdk.toml",
        *tests,
    }
    assert run_tests(plugin).passed


def test_init_adds_seven_files_and_its_workflow_beside_the_owners(tmp_path):
    written = init_plugin(write_tree(tmp_path, TOOL | {".github/workflows/test.yml": "name: Mine"})).written
    assert len(written) == 7
    assert ".github/workflows/vfox-sdk.yml" in written


@pytest.mark.parametrize("file", ["types/mise-plugin.lua", "Injection.lua", "stubs/hosts.lua"])
def test_a_repository_with_editor_types_of_its_own_gets_none(tmp_path, file):
    written = init_plugin(write_tree(tmp_path, TOOL | {file: "---@meta"})).written
    assert not {"types/vfox.lua", ".luarc.json"} & set(written)


@pytest.mark.parametrize("example", [SAMPLE, ROOT / "examples" / "plugins" / "backend"], ids=["tool", "backend"])
def test_the_first_test_passes_on_an_example(tmp_path, example):
    plugin = shutil.copytree(example, tmp_path / "plugin", ignore=shutil.ignore_patterns("tests", "*.toml"))
    init_plugin(plugin)
    assert run_tests(plugin).passed


@pytest.mark.parametrize(
    ("body", "passes"), [("return {}", True), ('error("set the option file")', True), ("return ctx.options.a.b", False)]
)
def test_the_first_test_of_an_env_plugin_fails_only_on_a_crash(tmp_path, body, passes):
    init_plugin(write_tree(tmp_path, {**METADATA, "hooks/mise_env.lua": f"function PLUGIN:MiseEnv(ctx) {body} end"}))
    assert tomllib.loads((tmp_path / "vfox-sdk.toml").read_text("utf-8")) == {"hosts": ["mise"]}
    assert "smoke" not in (tmp_path / ".github" / "workflows" / "test.yml").read_text("utf-8")
    assert run_tests(tmp_path).passed == passes


@pytest.mark.parametrize(
    ("files", "hosts"),
    [
        ({}, ("vfox",)),
        ({"lib/a.lua": 'local cmd = require "cmd"'}, ("mise",)),
        ({"lib/a.lua": 'return require("lib.b")', "lib/b.lua": ""}, ("mise",)),
        ({"lib/a.lua": 'return require("log")', "lib/log.lua": ""}, ("vfox",)),
        ({"lib/a.lua": '-- require("cmd")\npcall(require, "file")'}, ("vfox",)),
        ({"lib/a.lua": "goto done ::done::", "README.md": "vfox add probe\nmise use probe"}, ("vfox",)),
        ({"lib/a.lua": 'require("cmd")', "README.md": "vfox add probe"}, ("vfox",)),
        ({"README.md": "mise use probe".encode("utf-16")}, ("mise",)),
        ({"readme.md": "vfox add probe, or mise plugin install probe"}, ("vfox", "mise")),
        ({"lib/a.lua": 'require("cmd")', "vfox-sdk.toml": 'hosts = ["vfox"]'}, ("vfox",)),
    ],
)
def test_the_hosts_that_a_source_shows(tmp_path, files, hosts):
    assert survey_plugin(str(write_tree(tmp_path, TOOL | files))).hosts == hosts


def test_init_adds_the_host_to_settings_that_name_none(tmp_path):
    write_tree(tmp_path, TOOL | {"README.md": "mise use probe", "vfox-sdk.toml": b"[options]\r\na = 1\r\n"})
    init_plugin(tmp_path)
    assert (tmp_path / "vfox-sdk.toml").read_bytes() == b'hosts = ["mise"]\r\n[options]\r\na = 1\r\n'


def test_init_needs_a_plugin_but_not_one_that_loads(make_plugin, tmp_path):
    assert "tests/helper.lua" in init_plugin(make_plugin("error('broken' (")).written
    with pytest.raises(InputError, match="is no plugin"):
        init_plugin(tmp_path)


def test_the_next_steps_of_a_backend_start_with_naming_a_tool(tmp_path):
    example = ROOT / "examples" / "plugins" / "backend"
    plugin = shutil.copytree(example, tmp_path / "plugin", ignore=shutil.ignore_patterns("*.toml"))
    steps = cli("init", cwd=plugin).stdout.partition("Next steps:\n")[2]
    assert steps.index("set `tools`") < steps.index("plugin snapshot")
    assert "cd " not in steps

    (plugin / "vfox-sdk.toml").write_text('tools = ["sample"]')
    again = init_plugin(plugin)
    assert "set `tools`" not in "".join(again.next_steps)
    assert again.written == ()
