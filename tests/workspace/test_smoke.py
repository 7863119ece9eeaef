"""Smoke gives one verdict, whether the SDK or the real host takes the steps. Real hosts meet only loopback servers."""

import json
import os
import re
import sys

import pytest
from support import KINDS, ROOT, cli, environment, needs, needs_posix, program, read_tree, serve_upstream, write_tree

from vfox_sdk import InputError, Router, StepError, build_archive, create_plugin, create_workspace, shell, smoke_test
from vfox_sdk.model.platform import native_platform


def real(host):
    marks = [needs(host), needs_posix("a shell script for a program")]
    return pytest.param({"host": host, "real_host": True}, id=f"real {host}", marks=marks)


REAL_HOSTS = [real("mise"), real("vfox")]
MISES = [pytest.param({"host": "mise"}, id="our mise"), real("mise")]
METADATA = {"metadata.lua": 'PLUGIN = { name = "demo", version = "1" }'}
TOOL = METADATA | {
    "hooks/available.lua": 'function PLUGIN:Available() return { { version = "1.2.0" }, { version = "1.1.0" } } end',
    "hooks/pre_install.lua": "function PLUGIN:PreInstall(ctx) return { version = ctx.version } end",
    "hooks/env_keys.lua": 'function PLUGIN:EnvKeys(ctx) return { { key = "A", value = "1" } } end',
}
ENV_PLUGIN = METADATA | {
    "vfox-sdk.toml": 'project = "project"\n[options]\nfirst = "file"\nsecond = "file"',
    "project/name": "from the project",
    "hooks/mise_env.lua": """function PLUGIN:MiseEnv(ctx)
        io.open("written", "w"):close()
        local text = table.concat({ require("file").read("name"), ctx.options.first, ctx.options.second }, ", ")
        return { { key = "SEEN", value = text } }
    end""",
}
PRINT_SEEN = [sys.executable, "-S", "-c", "import os; print(os.environ['SEEN'], os.path.exists('written'))"]


def backend(install="", variables=""):
    return METADATA | {
        "vfox-sdk.toml": 'tools = ["x"]',
        "hooks/backend_list_versions.lua": 'function PLUGIN:BackendListVersions() return { versions = { "1.0" } } end',
        "hooks/backend_install.lua": f"function PLUGIN:BackendInstall(ctx) {install} return {{}} end",
        "hooks/backend_exec_env.lua": f"function PLUGIN:BackendExecEnv(ctx) return {{ env_vars = {{ {variables} }} }} end",
    }


def smoke(plugin, way, *arguments, env=None, **keywords):
    """Gives the report, and what the command printed."""
    printed = []
    with create_workspace(plugin, env=environment(**env or {}), **way) as workspace:
        report = smoke_test(workspace, *arguments, show=lambda stdout, _: printed.append(stdout), **keywords)
    return report, "".join(printed)


@pytest.mark.parametrize("way", REAL_HOSTS)
@pytest.mark.parametrize("kind", KINDS)
def test_each_template_works_on_a_real_host(tmp_path, server, kind, way):
    plugin = create_plugin(tmp_path / "vfox-demo", template=kind, data=serve_upstream(server, kind)).path
    env = {"VFOX_DEMO_MIRROR": server.url}
    report, printed = smoke(plugin, way, command=["demo", "hi"], env=env)
    assert report.sdk.version == "1.2.0"
    assert printed == "demo 1.2.0 says hi\n"
    server.routes.clear()
    with pytest.raises(StepError, match=r"(?s)^list failed.*HTTP 404"):
        smoke(plugin, way, env=env)


@pytest.mark.parametrize("way", [real("mise")])
def test_the_example_backend_works_on_real_mise(server, way):
    system, arch = native_platform()
    server.routes["/hello/versions.json"] = '["1.10.0", "1.2.0"]'
    server.routes[f"/hello/1.10.0-{system}-{arch}.tar.gz"] = build_archive("a.tgz", program("a/bin/hello", "hi")).data
    plugin, options = ROOT / "examples/plugins/backend", {"registry": server.url}
    assert smoke(plugin, way, "latest", ["hello", "you"], tool="hello", options=options)[1] == "hi you\n"


@pytest.mark.parametrize("way", REAL_HOSTS)
@pytest.mark.parametrize(
    ("file", "hook", "step"),
    [
        ("post_install", "PostInstall", "install"),
        ("env_keys", "EnvKeys", "use"),
        ("pre_uninstall", "PreUninstall", "uninstall"),
    ],
)
def test_a_failing_hook_fails_in_the_hosts_own_words(tmp_path, way, file, hook, step):
    broken = f'function PLUGIN:{hook}() error("no luck with " .. os.getenv("MY_TOKEN")) end'
    with pytest.raises(StepError, match="no luck with REDACTED") as failed:
        smoke(write_tree(tmp_path, TOOL | {f"hooks/{file}.lua": broken}), way, env={"MY_TOKEN": "s3cret-value"})
    assert failed.value.step == step


@pytest.mark.parametrize("way", MISES)
def test_a_failure_shows_no_secret_option(tmp_path, way):
    hook = 'function PLUGIN:MiseEnv(ctx) error("refused " .. ctx.options.auth.token) end'
    plugin = write_tree(tmp_path, METADATA | {"hooks/mise_env.lua": hook})
    with pytest.raises(StepError, match="refused REDACTED"):
        smoke(plugin, way, options={"auth": {"token": "s3cret-value"}})


@pytest.mark.parametrize("way", REAL_HOSTS)
def test_a_real_host_touches_nothing_of_the_users(tmp_path, way):
    writes = """function PLUGIN:PostInstall()
        for _, folder in ipairs({ RUNTIME.pluginDirPath, os.getenv("HOME") }) do io.open(folder .. "/new", "w"):close() end
    end"""
    plugin = write_tree(tmp_path / "plugin", TOOL | {"hooks/post_install.lua": writes})
    home = write_tree(tmp_path / "home", {"config.toml": "not TOML", "mise.toml": "not TOML"})
    folders = ("HOME", "XDG_CACHE_HOME", "VFOX_HOME", "MISE_DATA_DIR", "MISE_CONFIG_DIR", "MISE_INSTALLS_DIR")
    before = sorted(tmp_path.rglob("*"))
    smoke(plugin, way, "1.1.0", env=dict.fromkeys(folders, home) | {"MISE_GLOBAL_CONFIG_FILE": home / "config.toml"})
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("way", REAL_HOSTS)
def test_the_command_names_the_real_host_and_checks_the_path(tmp_path, way):
    env_keys = 'function PLUGIN:EnvKeys(ctx) return { { key = "PATH", value = ctx.path .. "/bin" } } end'
    plugin = write_tree(tmp_path, TOOL | {"hooks/env_keys.lua": env_keys})
    done = cli("plugin", "smoke", plugin, "--real-host", "--host", way["host"])
    assert re.match(rf"==> add: demo to {way['host']} \d+\.\d+\.\d+\n", done.stdout)
    assert "no such folder\nThe version unpacked as" in done.stderr
    assert done.returncode == 1


def test_a_real_host_that_is_not_installed(tmp_path):
    with pytest.raises(InputError, match="there is no mise on the PATH"):
        create_workspace(write_tree(tmp_path, TOOL), host="mise", real_host=True, env={"PATH": ""})


@pytest.mark.parametrize("keywords", [{"http": Router()}, {"os": "freebsd"}], ids=["a stand-in", "another platform"])
def test_what_a_real_host_can_not_do(tmp_path, keywords):
    with pytest.raises(InputError, match="a real host can't"):
        create_workspace(write_tree(tmp_path, TOOL), host="mise", real_host=True, **keywords)


@pytest.mark.parametrize("way", MISES)
def test_an_env_plugin_works_in_a_copy_of_its_project_with_its_options(tmp_path, way):
    report, printed = smoke(
        write_tree(tmp_path, ENV_PLUGIN), way, command=PRINT_SEEN, options={"second": 'it\'s "given"'}
    )
    assert printed == 'from the project, file, it\'s "given" True\n'
    assert report.notes == ("sets SEEN",)
    assert set(read_tree(tmp_path / "project")) == {"name"}


def test_a_given_project_wins_and_is_copied_too(tmp_path):
    plugin, project = write_tree(tmp_path / "plugin", ENV_PLUGIN), write_tree(tmp_path / "other", {"name": "other"})
    assert smoke(plugin, {}, command=PRINT_SEEN, project=project)[1] == "other, file, file True\n"
    assert os.listdir(project) == ["name"]


@pytest.mark.parametrize("way", MISES)
def test_each_folder_of_mise_path_must_exist(tmp_path, way):
    hook = 'function PLUGIN:MisePath(ctx) return { "relative", ctx.config_root .. "/missing" } end'
    plugin = write_tree(tmp_path, ENV_PLUGIN | {"hooks/mise_path.lua": hook, "project/relative/file": ""})
    with pytest.raises(StepError, match=r"check PATH failed for .*missing: no such folder"):
        smoke(plugin, way)


def test_a_backend_may_set_nothing(tmp_path):
    report, _ = smoke(write_tree(tmp_path, backend()), {})
    assert report.sdk.version == "1.0"


@pytest.mark.parametrize("way", MISES)
def test_a_backend_may_set_no_path(tmp_path, way):
    variables = '{ key = "DATA", value = ctx.install_path }'
    report, _ = smoke(write_tree(tmp_path, backend(variables=variables)), way)
    assert report.notes == ("The version puts no folder on the PATH, so no program was looked for.",)


@pytest.mark.parametrize("way", MISES)
def test_the_bin_that_a_backend_names_must_exist(tmp_path, way):
    files = backend(variables='{ key = "PATH", value = ctx.install_path .. "/bin" }')
    with pytest.raises(StepError, match="no such folder"):
        smoke(write_tree(tmp_path, files), way)


@needs_posix("chmod")
def test_a_backend_that_sets_nothing_leaves_its_program_out_of_reach(tmp_path):
    files = backend("""os.execute("cd '" .. ctx.install_path .. "'; echo : >x; chmod +x x")""")
    with pytest.raises(StepError, match="no such folder"):
        smoke(write_tree(tmp_path, files), {"commands": shell})


def with_programs(folder, *programs):
    """A backend that installs these scripts, and puts only `bin` on the PATH."""
    made = "; ".join(f"echo : >{each}; chmod +x {each}" for each in programs)
    install = f"""os.execute("cd '" .. ctx.install_path .. "'; mkdir bin other; {made}")"""
    return write_tree(folder, backend(install, '{ key = "PATH", value = ctx.install_path .. "/bin" }'))


@needs_posix("chmod")
@pytest.mark.parametrize(
    ("programs", "tool"),
    [(["bin/a"], "true"), (["bin/a", "other/true"], "x")],
    ids=["it has the tool's name", "the version has one elsewhere"],
)
def test_a_program_of_the_machine_does_not_pass_for_the_versions(tmp_path, programs, tool):
    with pytest.raises(StepError, match="no executable true on the PATH that the version gives"):
        smoke(with_programs(tmp_path, *programs), {"commands": shell}, command=["true"], tool=tool)


@needs_posix("chmod")
def test_any_other_program_of_the_machine_runs_with_a_note(tmp_path):
    report, _ = smoke(with_programs(tmp_path, "bin/a"), {"commands": shell}, command=["sh", "-c", "a"])
    assert report.notes == ("`sh` is a program of this machine, and not of the version.",)


@pytest.fixture
def with_command(tmp_path):
    command = json.dumps([sys.executable, "-S", "-c", "print('from the file')"])
    return write_tree(tmp_path, backend() | {"vfox-sdk.toml": f'tools = ["x"]\ncommand = {command}'})


def test_the_command_comes_from_the_settings(with_command):
    assert smoke(with_command, {})[1] == "from the file\n"


def test_a_given_command_wins(with_command):
    assert smoke(with_command, {}, command=[sys.executable, "-S", "-c", "print('given')"])[1] == "given\n"


@pytest.mark.parametrize(
    ("way", "tool", "reason"),
    [
        pytest.param({"os": "freebsd"}, None, "the package is for freebsd", id="another platform"),
        pytest.param({}, "y", "it is for x", id="another tool"),
    ],
)
def test_a_command_of_the_settings_that_does_not_fit_is_left_out(with_command, way, tool, reason):
    report, printed = smoke(with_command, way, tool=tool)
    assert printed == ""
    assert f"was not run, since {reason}" in report.notes[0]


@pytest.mark.parametrize("way", MISES)
def test_the_options_of_an_install_stay_and_win_over_the_settings(tmp_path, way):
    files = backend(variables='{ key = "SEEN", value = ctx.options.first .. ctx.options.second }')
    plugin = write_tree(tmp_path, files | {"vfox-sdk.toml": 'tools = ["x"]\n[options]\nfirst = "a"\nsecond = "a"'})
    with create_workspace(plugin, **way) as workspace:
        workspace.install("1.0", options={"second": "b"})
        assert workspace.use()["SEEN"] == "ab"
