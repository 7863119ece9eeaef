"""Workspaces and `plugin smoke` on mise. The recorded installs are in tests/hosts/mise."""

import os
from pathlib import Path

import pytest
from support import ROOT, cli, program, write_tree

from vfox_sdk import CommandStub, InputError, Response, Router, StepError, build_archive, create_workspace
from vfox_sdk.model.platform import native_platform

BACKEND = ROOT / "examples/plugins/backend"
TOOL = {
    "metadata.lua": 'PLUGIN = { name = "demo", version = "1" }',
    "vfox-sdk.toml": 'hosts = ["mise"]',
    "hooks/available.lua": """function PLUGIN:Available()
        return { { version = "2.0.0-rc1" }, { version = "1.10.0" }, { version = "1.9.0" } } end""",
    "hooks/pre_install.lua": "function PLUGIN:PreInstall(ctx) return { version = ctx.version } end",
    "hooks/env_keys.lua": 'function PLUGIN:EnvKeys(ctx) return { { key = "HOME_OF", value = ctx.path } } end',
}
ENV_PLUGIN = {
    "metadata.lua": TOOL["metadata.lua"],
    "hooks/mise_env.lua": """function PLUGIN:MiseEnv(ctx)
        return { { key = "GREETING", value = ctx.options.greeting or "none" } } end""",
    "hooks/mise_path.lua": 'function PLUGIN:MisePath(ctx) return { ctx.config_root .. "/scripts" } end',
}


@pytest.fixture
def workspace_of(tmp_path):
    return lambda files, **options: create_workspace(write_tree(tmp_path / "plugin", files), env={}, **options)


def test_use_picks_among_the_installed_and_goes_through_the_link(workspace_of):
    with workspace_of(TOOL) as workspace:
        newest, older = workspace.install("latest"), workspace.install("1.9")
        folder = Path(newest.path).parent
        assert sorted(os.listdir(folder)) == ["1", "1.10", "1.10.0", "1.9", "1.9.0", "latest"]

        environment = workspace.use("1")
        assert environment["HOME_OF"] == newest.path
        assert environment["PATH"] == str(folder / "1" / "bin")

        workspace.uninstall("1.10.0")
        assert workspace.variables == ()
        assert workspace.use("1")["HOME_OF"] == older.path
        with pytest.raises(InputError, match="2 is not installed"):
            workspace.use("2")


def test_a_download_is_retried_without_waiting(workspace_of):
    hook = 'function PLUGIN:PreInstall(ctx) return { version = ctx.version, url = "https://a.test/tool" } end'
    http = Router().get("*", Response(503), Response(502), "#!/bin/sh")
    with workspace_of(TOOL | {"hooks/pre_install.lua": hook}, http=http) as workspace:
        assert os.listdir(workspace.install("1.9.0").path) == ["tool"]


def test_a_failed_post_install_leaves_nothing(workspace_of):
    with workspace_of(TOOL | {"hooks/post_install.lua": "function PLUGIN:PostInstall() error('no') end"}) as workspace:
        with pytest.raises(StepError, match="PostInstall failed"):
            workspace.install("1.9.0")
        assert list(workspace.root.glob("installs/demo/*")) == []


@pytest.mark.parametrize(("version", "error"), [("..", InputError), (".", StepError)])
def test_a_version_can_not_lead_out_of_its_folder(workspace_of, version, error):
    with workspace_of(TOOL) as workspace, pytest.raises(error, match=r"refuses|can't be the name of a folder"):
        workspace.install(version)


def test_words_before_the_number_stay_in_the_links(workspace_of):
    with workspace_of(TOOL) as workspace:
        folder = Path(workspace.install("zulu-21.0.1").path).parent
        assert sorted(os.listdir(folder)) == ["zulu-21", "zulu-21.0", "zulu-21.0.1", "zulu-latest"]


def test_an_option_asks_for_prereleases_and_use_finds_one(workspace_of):
    with workspace_of(TOOL) as workspace:
        sdk = workspace.install("latest", options={"prerelease": True})
        assert sdk.version == "2.0.0-rc1"
        assert workspace.use()["HOME_OF"] == sdk.path


def test_a_git_ref_is_installed_without_the_list(workspace_of):
    with workspace_of(TOOL | {"hooks/available.lua": "function PLUGIN:Available() error('no') end"}) as workspace:
        sdk = workspace.install("ref-main")
        assert sdk.version == "ref:main"
        assert Path(workspace.use("ref:main")["HOME_OF"]).name == "ref-main"


def test_a_failed_env_keys_lets_the_install_stand_and_fails_use(workspace_of, capfd):
    with workspace_of(TOOL | {"hooks/env_keys.lua": "function PLUGIN:EnvKeys() error('no keys') end"}) as workspace:
        assert os.path.isdir(workspace.install("1.9.0").path)
        assert "no keys" in capfd.readouterr().err
        with pytest.raises(StepError, match="no keys"):
            workspace.use("1.9.0")


def test_an_unsatisfied_install_runs_post_install_again(workspace_of):
    hooks = {
        "hooks/post_install.lua": """function PLUGIN:PostInstall(ctx)
            if ctx.options.part ~= "broken" then io.open(ctx.rootPath .. "/" .. ctx.options.part, "w"):close() end end""",
        "hooks/mise_install_satisfied.lua": """function PLUGIN:MiseInstallSatisfied(ctx)
            return require("file").exists(ctx.path .. "/" .. ctx.options.part) or { satisfied = false, reason = "gone" } end""",
    }
    with workspace_of(TOOL | hooks) as workspace:
        sdk = workspace.install("1.9.0", options={"part": "a"})
        workspace.install("1.9.0", options={"part": "b"})
        assert sorted(os.listdir(sdk.path)) == ["a", "b"]
        with pytest.raises(StepError, match=r"still false.*: gone"):
            workspace.install("1.9.0", options={"part": "broken"})


@pytest.mark.parametrize(
    ("files", "host", "tool", "words"),
    [
        pytest.param(TOOL, "mise", "x", "only a backend", id="a tool of a tool plugin"),
        pytest.param(TOOL, "vfox", "x", "for one tool", id="a tool on vfox"),
        pytest.param(TOOL | {"hooks/backend_install.lua": ""}, "mise", None, "pass --tool", id="a backend with none"),
        pytest.param(ENV_PLUGIN, "mise", None, "has no versions", id="an env plugin"),
    ],
)
def test_an_install_that_does_not_fit_the_kind(workspace_of, files, host, tool, words):
    with workspace_of(files, host=host) as workspace, pytest.raises(InputError, match=words):
        workspace.install("1", tool)


def test_an_env_plugin_gives_its_variables(workspace_of):
    with workspace_of(ENV_PLUGIN) as workspace:
        environment = workspace.use(options={"greeting": "hi"})
        assert environment["GREETING"] == "hi"
        assert environment["PATH"] == f"{workspace.root}/scripts"


def test_smoke_of_an_env_plugin_names_its_variables_and_hides_their_values(tmp_path):
    plugin = write_tree(tmp_path, ENV_PLUGIN | {"scripts/tool": ""})
    done = cli("plugin", "smoke", "--project", ".", "--option", "greeting=s3cret", cwd=plugin)
    assert "sets GREETING\n" in done.stdout
    assert "s3cret" not in done.stdout
    assert done.returncode == 0


def test_smoke_runs_an_env_plugin_in_its_project(tmp_path):
    hook = 'function PLUGIN:MiseEnv() return { { key = require("file").read("name"), value = "" } } end'
    write_tree(tmp_path / "plugin", ENV_PLUGIN | {"hooks/mise_env.lua": hook})
    write_tree(tmp_path / "project", {"name": "FROM_FILE", "scripts/tool": ""})
    assert "sets FROM_FILE\n" in cli("plugin", "smoke", "plugin", "--project", "project", cwd=tmp_path).stdout


def test_smoke_of_the_example_backend(server):
    system, arch = native_platform()
    server.routes["/greet/versions.json"] = '["1.0.0", "1.2.0"]'
    server.routes[f"/greet/1.2.0-{system}-{arch}.tar.gz"] = build_archive(
        "a.tar.gz", program("top/bin/greet", "hi")
    ).data
    done = cli(
        "plugin", "smoke", "--tool", "greet", "--option", f"registry={server.url}", "--", "greet", "you", cwd=BACKEND
    )
    assert done.stdout.endswith("==> run: greet you\nhi you\n==> delete: 1.2.0\nPASS\n"), done.stderr


ENDLESS_LISTINGS = {
    "tool": TOOL | {"hooks/available.lua": "function PLUGIN:Available() while true do end end"},
    "backend": {
        "metadata.lua": TOOL["metadata.lua"],
        "vfox-sdk.toml": 'tools = ["x"]',
        "hooks/backend_list_versions.lua": "function PLUGIN:BackendListVersions() while true do end end",
    },
}


@pytest.mark.parametrize("files", ENDLESS_LISTINGS.values(), ids=ENDLESS_LISTINGS)
def test_a_listing_ends_at_the_limit_that_a_user_gave_mise(tmp_path, files):
    env = {"MISE_FETCH_REMOTE_VERSIONS_TIMEOUT": "50ms"}
    with (
        create_workspace(write_tree(tmp_path, files), env=env, timeout=5) as workspace,
        pytest.raises(StepError, match=r"after 0\.05s: mise 2026\.9\.15 ends a listing"),
    ):
        workspace.install("1")


@pytest.mark.parametrize(("hook", "seconds"), [("available", 20), ("pre_install", 60)])
def test_only_a_listing_has_twenty_seconds(tmp_path, hook, seconds):
    file = f"hooks/{hook}.lua"
    plugin = write_tree(tmp_path, TOOL | {file: TOOL[file].replace("return", 'os.execute("wait") return')})
    with create_workspace(plugin, env={}, commands=CommandStub().add("wait", 0), timeout=60) as workspace:
        workspace.install("1")
        assert seconds / 2 < workspace.plugin.commands[0].timeout <= seconds


def test_the_users_mise_folders_are_hidden_and_a_plugins_own_variables_are_not(tmp_path):
    env = {"MISE_DATA_DIR": "/mine", "MISE_GLOBAL_CONFIG_FILE": "/mine.toml", "MISE_DEMO_CACHE_DIR": "/cache"}
    with create_workspace(write_tree(tmp_path, ENV_PLUGIN), env=env) as workspace:
        assert env.keys() & workspace.use().keys() == {"MISE_DEMO_CACHE_DIR"}


def test_a_project_given_to_use_is_the_working_folder_of_that_call_alone(workspace_of, tmp_path):
    hook = 'function PLUGIN:MiseEnv() return { { key = "FOUND", value = tostring(require("file").exists("x")) } } end'
    with workspace_of(ENV_PLUGIN | {"hooks/mise_env.lua": hook}) as workspace:
        assert workspace.use(project=write_tree(tmp_path / "project", {"x": ""}))["FOUND"] == "true"
        assert workspace.use()["FOUND"] == "false"
