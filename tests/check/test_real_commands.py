"""`check --run-commands`: one life with real commands, which a recording then replays."""

import pytest
from support import needs_posix, read_tree, write_tree

from vfox_sdk import CommandStub, InputError, Router, check_plugin, shell
from vfox_sdk.model.platform import native_platform

needs_sh = needs_posix("a POSIX shell")
METADATA = 'PLUGIN = { name = "demo", version = "1", license = "MIT", homepage = "https://a.test", description = "d" }'
BACKEND = {
    "metadata.lua": METADATA,
    "vfox-sdk.toml": f'tools = ["t"]\nplatforms = ["{native_platform()}", "freebsd/amd64"]',
    "hooks/backend_list_versions.lua": """function PLUGIN:BackendListVersions()
        return { versions = require("strings").split(require("cmd").exec("printf 1.0.0,2.0.0,3.0.0-rc1"), ",") } end""",
    "hooks/backend_install.lua": """function PLUGIN:BackendInstall(ctx)
        require("cmd").exec("mkdir bin && echo " .. ctx.version .. " > bin/t && chmod +x bin/t", { cwd = ctx.install_path })
        assert(require("file").read(ctx.install_path .. "/bin/t") == ctx.version .. "\\n", "not built")
        return {} end""",
    "hooks/backend_exec_env.lua": """function PLUGIN:BackendExecEnv(ctx)
        return { env_vars = { { key = "PATH", value = ctx.install_path .. "/bin" } } } end""",
}


def env_plugin(folder, body):
    hook = f'function PLUGIN:MiseEnv(ctx) local exec = require("cmd").exec {body} end'
    settings = f'project = "project"\nplatforms = ["{native_platform()}"]'
    files = {"metadata.lua": METADATA, "hooks/mise_env.lua": hook, "vfox-sdk.toml": settings, "project/app.toml": ""}
    return write_tree(folder / "plugin", files)


@pytest.fixture
def backend(tmp_path):
    return write_tree(tmp_path / "plugin", BACKEND)


@needs_sh
def test_only_the_newest_release_is_installed_for_real_and_only_once(backend):
    lines = []
    report = check_plugin(backend, http=Router(), commands=lambda command: lines.append(command.line) or shell(command))
    assert lines == ["printf 1.0.0,2.0.0,3.0.0-rc1", "mkdir bin && echo 2.0.0 > bin/t && chmod +x bin/t"]
    assert report.passed


@needs_sh
def test_a_recording_of_commands_makes_a_check_complete(backend, tmp_path):
    assert check_plugin(backend, http=Router()).incomplete
    check_plugin(backend, http=Router(), commands=shell, record=tmp_path / "r.json")
    assert check_plugin(backend, replay=tmp_path / "r.json").passed


@needs_sh
def test_a_changed_command_is_named_with_the_nearest_recorded_one(backend, tmp_path):
    check_plugin(backend, http=Router(), commands=shell, record=tmp_path / "r.json")
    write_tree(backend, {name: text.replace("chmod +x", "chmod 755") for name, text in BACKEND.items()})
    (gap,) = check_plugin(backend, replay=tmp_path / "r.json").incomplete
    assert "no answer to `mkdir bin && echo 2.0.0 > bin/t && chmod 755 bin/t` (the nearest is `mkdir bin" in gap


def test_commands_are_not_run_on_a_platform_that_the_plugin_does_not_serve(backend):
    write_tree(backend, {"vfox-sdk.toml": 'platforms = ["aix/ppc64"]'})
    with pytest.raises(InputError, match="is not among the plugin's `platforms`"):
        check_plugin(backend, commands=CommandStub())


@needs_sh
def test_commands_write_into_copies_of_the_project_and_the_plugin(tmp_path):
    body = """exec("test -f app.toml && touch state '" .. RUNTIME.pluginDirPath .. "/cache'")
        return { { key = "READY", value = tostring(require("file").exists("state")) } }"""
    plugin = env_plugin(tmp_path, body)
    before = read_tree(plugin)
    assert check_plugin(plugin, commands=shell).passed
    assert read_tree(plugin) == before


@needs_sh
def test_an_env_plugins_tool_has_the_users_login(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TOOL_ACCOUNT", "ada")
    write_tree(tmp_path / "home", {".login-ada": "walnut-Orbit-5512"})
    plugin = env_plugin(tmp_path, """return { { key = "PW", value = exec('cat "$HOME/.login-$TOOL_ACCOUNT"') } }""")
    assert check_plugin(plugin, commands=shell, record=tmp_path / "r.json").passed
    assert "walnut" not in (tmp_path / "r.json").read_text()
    assert check_plugin(plugin, replay=tmp_path / "r.json").passed


@needs_sh
def test_a_command_finds_what_lua_has_written_outside_the_workspace(tmp_path):
    body = f"""local file = io.open("{tmp_path}/input", "w") file:write("1") file:close()
        return {{ {{ key = "N", value = exec("cat {tmp_path}/input") }} }}"""
    assert check_plugin(env_plugin(tmp_path, body), commands=shell).passed
