"""`snapshot --run-commands`."""

import json
import random

import pytest
from snapshot_support import CASES, RECORDING, post_install, replace_in, write_plugin
from support import needs_posix, read_tree, write_tree

from vfox_sdk import (
    CommandStub,
    InputError,
    PluginError,
    Router,
    UnmatchedError,
    build_archive,
    check_plugin,
    run_tests,
    shell,
    snapshot_plugin,
)
from vfox_sdk.model.platform import native_platform

needs_sh = needs_posix("a POSIX shell")
OUTPUT = """local function output(line)
    local pipe = io.popen(line) local text = pipe:read("*a") pipe:close() return (text:gsub("%s+$", "")) end
"""
LIST_TAGS = """function PLUGIN:Available()
    local found = {}
    for version in output("echo tags/v1.0.0"):gmatch("tags/v(%S+)") do table.insert(found, 1, { version = version }) end
    return found
end"""
PACKAGE = build_archive("p.tar.gz", {"p/bulk": random.Random(1).randbytes(70_000), "p/VERSION": "1.0.0"})


def plugin_with(folder, install="", url="nil"):
    pre_install = f"function PLUGIN:PreInstall(ctx) return {{ version = ctx.version, url = {url} }} end"
    hooks = {
        "available": OUTPUT + LIST_TAGS,
        "pre_install": pre_install,
        "post_install": OUTPUT + post_install(install),
    }
    write_plugin(folder, **hooks)
    return write_tree(folder, {"vfox-sdk.toml": f'hosts = ["mise"]\nplatforms = ["{native_platform()}"]'})


@needs_sh
def test_a_snapshot_of_commands_passes_in_another_folder_with_no_program(tmp_path, monkeypatch):
    install = """os.execute('cp "' .. path .. '/VERSION" "' .. path .. '/copy"')
        assert(require("file").read(path .. "/copy") == "1.0.0")"""
    plugin = plugin_with(tmp_path / "first", install, '"https://a.test/p.tar.gz"')
    assert snapshot_plugin(plugin, Router({"*": PACKAGE}), commands=shell).notes == ()
    plugin = plugin.rename(tmp_path / "second")
    monkeypatch.setenv("PATH", "")
    assert run_tests(plugin).passed
    assert check_plugin(plugin, replay=plugin / RECORDING).incomplete == ()
    replace_in(plugin / "hooks/post_install.lua", "cp ", "mv ")
    assert not run_tests(plugin).passed


@needs_sh
@pytest.mark.parametrize(
    "name",
    [
        pytest.param('output("mktemp -d")', id="mktemp"),
        pytest.param('output("d=$(mktemp -d) && echo $d")', id="mktemp in a longer line"),
        pytest.param('path .. "/" .. output("date +%s%N")', id="date"),
        pytest.param('path .. "/" .. os.time() .. "-" .. math.random(1000000)', id="random"),
    ],
)
def test_a_name_that_differs_each_time_changes_no_file(tmp_path, name):
    install = f"""local work = {name}
        os.execute('mkdir -p "' .. work .. '" && echo ok > "' .. work .. '/f"')
        assert(require("file").read(work .. "/f") == "ok\\n")"""
    plugin = plugin_with(tmp_path, install)
    assert snapshot_plugin(plugin, Router(), commands=shell).notes == ()
    assert snapshot_plugin(plugin, Router(), commands=shell).changes == ()


def test_the_outcomes_of_a_life_on_linux_are_the_same_on_any_machine(tmp_path):
    hooks = {
        "hooks/mise_env.lua": """function PLUGIN:MiseEnv(ctx)
            for name, content in pairs({ text = "a\\n", binary = "\\0" }) do
                local file = io.open(name, "w") file:write(content) file:close()
            end
            return { { key = "A", value = "1" } } end""",
        "hooks/mise_path.lua": 'function PLUGIN:MisePath(ctx) return { ctx.config_root .. "/bin" } end',
    }
    files = {"metadata.lua": 'PLUGIN = { name = "e", version = "1" }', "vfox-sdk.toml": 'platforms = ["linux/amd64"]'}
    snapshot_plugin(write_tree(tmp_path, hooks | files), Router())
    calls = json.loads((tmp_path / CASES).read_bytes())["cases"][0]["calls"]
    assert calls["MiseEnv"][0]["files"] == {
        "{{project}}/text": {"content": "a\n"},
        "{{project}}/binary": "a binary file",
    }
    assert calls["MisePath"] == [{"result": ["{{project}}/bin"]}]


def test_a_new_version_from_a_command_changes_the_snapshot(tmp_path):
    plugin = plugin_with(tmp_path)
    snapshot_plugin(plugin, Router(), commands=CommandStub({"*": "tags/v1.0.0"}))
    snapshot_plugin(plugin, Router(), commands=CommandStub({"*": "tags/v1.0.1"}))
    assert "install 1.0.1 for real" in (plugin / CASES).read_text()


def test_a_long_list_from_a_command_is_cut_down(tmp_path):
    tags = "".join(f"{number:040x}\trefs/tags/v1.{number}.0\n" for number in range(5000))
    plugin = plugin_with(tmp_path)
    snapshot_plugin(plugin, Router(), commands=CommandStub({"*": tags}))
    assert sum(map(len, read_tree(plugin / "tests").values())) < 20_000
    assert "install 1.4999.0 for real" in (plugin / CASES).read_text()
    assert run_tests(plugin).passed


def test_a_long_list_that_a_command_leads_to_is_cut_down(tmp_path):
    index = json.dumps([f"tags/v1.{number}.0 " for number in range(5000)])
    plugin = plugin_with(tmp_path)
    fetch = 'require("http").get({ url = output("where-from") }).body'
    replace_in(plugin / "hooks/available.lua", 'output("echo tags/v1.0.0")', fetch)
    snapshot_plugin(plugin, Router({"*": index}), commands=CommandStub({"*": "https://a.test/index"}))
    assert sum(map(len, read_tree(plugin / "tests").values())) < 20_000


def test_real_commands_get_a_real_package_in_place_of_a_recorded_outline(tmp_path):
    plugin, commands = plugin_with(tmp_path, url='"https://a.test/p.tar.gz"'), CommandStub({"*": "tags/v1.0.0"})
    snapshot_plugin(plugin, Router({"*": PACKAGE}), commands=commands)
    assert snapshot_plugin(plugin, Router({"*": PACKAGE}), fetch_missing=True, commands=commands).changes == ()
    with pytest.raises(PluginError, match=r"`download`: .* has no answer to GET https://a\.test/p"):
        snapshot_plugin(plugin, replay=plugin / RECORDING, commands=commands)
    assert snapshot_plugin(plugin, replay=plugin / RECORDING).changes == ()


def test_a_check_of_the_recording_has_the_variables_that_the_snapshot_had(tmp_path):
    plugin = plugin_with(tmp_path, 'os.execute("build " .. assert(os.getenv("FLAVOUR"), "set FLAVOUR"))')
    snapshot_plugin(plugin, Router(), commands=CommandStub({"*": "tags/v1.0.0"}), env={"FLAVOUR": "lite", "OTHER": "x"})
    assert json.loads((plugin / RECORDING).read_bytes())["variables"] == {"FLAVOUR": "lite"}
    assert check_plugin(plugin, replay=plugin / RECORDING).incomplete == ()
    assert snapshot_plugin(plugin, replay=plugin / RECORDING).changes == ()


def test_a_check_is_complete_if_only_the_real_life_can_get_through(tmp_path):
    install = 'assert(require("file").read(path .. "/VERSION") == "1.0.0")'
    plugin = plugin_with(tmp_path, install, '"https://a.test/p.tar.gz"')
    snapshot_plugin(plugin, Router({"*": PACKAGE}), commands=CommandStub({"*": "tags/v1.0.0"}))
    assert check_plugin(plugin, replay=plugin / RECORDING).incomplete == ()


def test_real_commands_are_not_lost_and_a_changed_one_names_the_option(tmp_path):
    plugin = plugin_with(tmp_path, 'os.execute("make")')
    snapshot_plugin(plugin, Router(), commands=CommandStub({"*": "tags/v1.0.0"}))
    with pytest.raises(InputError, match="would be lost"):
        snapshot_plugin(plugin, Router())
    replace_in(plugin / "hooks/post_install.lua", "make", "make all")
    with pytest.raises(UnmatchedError, match="Pass --run-commands"):
        snapshot_plugin(plugin, Router(), fetch_missing=True)


def test_no_snapshot_is_taken_of_an_install_that_fails_for_real(tmp_path):
    plugin = plugin_with(tmp_path, 'assert(os.execute("make") == 0, "make is missing")')
    with pytest.raises(PluginError, match=r"with real commands, the plugin fails: .*make is missing"):
        snapshot_plugin(plugin, Router(), commands=CommandStub({"make": 127, "*": "tags/v1.0.0"}))


def test_an_env_hook_that_hides_the_failure_of_its_tool_is_named(tmp_path):
    hook = 'function PLUGIN:MiseEnv() return os.execute("unlock") == 0 and { { key = "A", value = "1" } } or {} end'
    files = {"metadata.lua": 'PLUGIN = { name = "e", version = "1" }', "hooks/mise_env.lua": hook}
    (note,) = snapshot_plugin(write_tree(tmp_path, files), Router(), commands=CommandStub({"*": 1})).notes
    assert note == "MiseEnv sets no variable with real commands, after `unlock` failed"


def test_a_hook_that_needs_the_real_package_names_the_option_that_gives_it(tmp_path):
    plugin = plugin_with(
        tmp_path, 'assert(require("file").read(path .. "/VERSION") == "1.0.0")', '"https://a.test/p.tar.gz"'
    )
    write_tree(plugin, {"hooks/available.lua": 'function PLUGIN:Available() return { { version = "1.0.0" } } end'})
    (note,) = snapshot_plugin(plugin, Router({"*": PACKAGE})).notes
    assert note.endswith("of the real package: pass --run-commands")
