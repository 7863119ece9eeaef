"""The options and the project of `vfox-sdk.toml`, as defaults of `load_plugin` and `plugin run`."""

import json
import os

import pytest
from support import cli, commit_all, git, needs_posix, read_tree, write_tree

from vfox_sdk import CommandStub, load_plugin, shell

METADATA = 'PLUGIN = { name = "demo", version = "1" }'
ENV_PLUGIN = {
    "metadata.lua": METADATA,
    "hooks/mise_env.lua": """function PLUGIN:MiseEnv(ctx)
        assert(io.open("left-behind", "w")):close()
        return {
            { key = "PROFILE", value = ctx.options.profile },
            { key = "REGION", value = ctx.options.region },
            { key = "RELATIVE", value = require("file").read(".env") },
            { key = "FROM_ROOT", value = require("file").read(ctx.config_root .. "/.env") },
        }
    end""",
    "hooks/mise_path.lua": """function PLUGIN:MisePath(ctx)
        require("cmd").exec("ls")
        require("cmd").exec("ls", { cwd = "sub" })
        return { ctx.config_root }
    end""",
    "tests/shop/.env": "own",
    "vfox-sdk.toml": 'project = "tests/shop"\n[options]\nprofile = "dev"\nregion = "north"',
}


@pytest.fixture
def folder(tmp_path):
    return write_tree(tmp_path / "plugin", ENV_PLUGIN)


def exported(folder, **keywords):
    with load_plugin(folder) as plugin:
        return {variable.key: variable.value for variable in plugin.mise_env(**keywords)}


def test_a_hook_gets_the_options_and_the_project(folder):
    assert exported(folder) == {"PROFILE": "dev", "REGION": "north", "RELATIVE": "own", "FROM_ROOT": "own"}


def test_what_a_call_gives_wins_key_by_key(folder, tmp_path):
    other = write_tree(tmp_path / "other", {".env": "other"})
    variables = exported(folder, options={"region": "south"}, config_root=other)
    assert variables == {"PROFILE": "dev", "REGION": "south", "RELATIVE": "other", "FROM_ROOT": "other"}


def test_the_project_itself_stays_as_it_is(folder):
    before = read_tree(folder)
    exported(folder)
    assert read_tree(folder) == before


def test_commands_run_in_a_copy_that_goes_with_the_plugin(folder):
    with load_plugin(folder, commands=CommandStub({"ls": ""})) as plugin:
        (copy,) = plugin.mise_path()
        assert [command.cwd for command in plugin.commands] == [copy, os.path.join(copy, "sub")]
    assert os.path.basename(copy) == "shop"
    assert not os.path.exists(copy)


def run_in_project(folder, line):
    hook = f"function PLUGIN:MiseEnv() require('cmd').exec('{line}') return {{}} end"
    write_tree(folder, {"hooks/mise_env.lua": hook})
    with load_plugin(folder, commands=shell) as plugin:
        plugin.mise_env()


@needs_posix("links, pipes and a POSIX shell")
def test_links_lead_to_copies_too(folder):
    shop, shared = folder / "tests/shop", write_tree(folder / "tests/shared", {"a": "own"})
    links = {"inside": shop / ".env", "absolute": shared / "a", "relative": "../shared/a", "folder": "../shared"}
    for name, target in links.items():
        (shop / name).symlink_to(target)
    os.mkfifo(shop / "pipe")
    run_in_project(folder, "for f in inside absolute relative folder/a; do grep own $f; echo new >> $f; done")
    assert ((shop / ".env").read_text(), (shared / "a").read_text()) == ("own", "own")


@needs_posix("a POSIX shell")
def test_the_copy_of_a_worktree_has_a_repository_of_its_own(folder, tmp_path):
    commit_all(folder)
    git(folder, "worktree", "add", "-q", str(tmp_path / "tree"))
    run_in_project(write_tree(tmp_path / "tree", {"vfox-sdk.toml": 'project = "."'}), "git tag made")
    assert not (folder / ".git/refs/tags/made").exists()


def test_run_takes_the_same_defaults(folder):
    done = cli("plugin", "run", folder, "MiseEnv", "--option", "region=south", "--json")
    assert [variable["value"] for variable in json.loads(done.stdout)["env"]] == ["dev", "south", "own", "own"]


@pytest.mark.parametrize(("host", "note"), [("mise", "{ b = 2.0, a = 1 }"), ("vfox", "")])
def test_a_tool_gets_the_options_on_the_host_that_has_them(tmp_path, host, note):
    files = {
        "metadata.lua": METADATA,
        "hooks/available.lua": "function PLUGIN:Available() return {} end",
        "hooks/env_keys.lua": "function PLUGIN:EnvKeys() return {} end",
        "hooks/pre_install.lua": """function PLUGIN:PreInstall(ctx)
            return { version = ctx.version, note = os.getenv("MISE_TOOL_OPTS__BUILD") } end""",
        "vfox-sdk.toml": "[options]\nbuild = { b = 2.0, a = 1 }",
    }
    with load_plugin(write_tree(tmp_path, files), host=host) as plugin:
        assert plugin.pre_install("1").note == note


def test_a_made_up_context_has_folders_until_the_plugin_is_closed(tmp_path):
    files = {"metadata.lua": METADATA, "hooks/backend_install.lua": "", "vfox-sdk.toml": "options.a = 'b'"}
    with load_plugin(write_tree(tmp_path, files)) as plugin:
        context = plugin.make_context("BackendInstall", version="1.2", fields='{"tool": "black"}')
        assert os.listdir(context["install_path"]) == []
    assert (context["tool"], context["version"], context["options"]) == ("black", "1.2", {"a": "b"})
    assert not os.path.exists(context["install_path"])
