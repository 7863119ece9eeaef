"""`vfox-sdk.toml`, the choice of a host, and what a plugin on the wrong host is told."""

import pytest
from support import cli, write_tree

from vfox_sdk import InputError, PluginError, load_plugin, shell

METADATA = 'PLUGIN = { name = "demo", version = "1" }'
TOOL = {
    "metadata.lua": METADATA,
    "hooks/available.lua": "function PLUGIN:Available() return {} end",
    "hooks/pre_install.lua": "function PLUGIN:PreInstall(ctx) return { version = ctx.version } end",
    "hooks/env_keys.lua": "function PLUGIN:EnvKeys() return {} end",
}
BACKEND = {"metadata.lua": METADATA, "hooks/backend_install.lua": ""}
ENV = {"metadata.lua": METADATA, "hooks/mise_env.lua": ""}


@pytest.mark.parametrize(
    ("files", "option", "host"),
    [
        pytest.param(TOOL, None, "vfox", id="tool"),
        pytest.param(TOOL | ENV, None, "vfox", id="tool that sets variables too"),
        pytest.param(BACKEND, None, "mise", id="backend"),
        pytest.param(ENV, None, "mise", id="env"),
        pytest.param(TOOL | {"vfox-sdk.toml": 'hosts = ["mise", "vfox"]'}, None, "mise", id="first of the file"),
        pytest.param(TOOL | {"vfox-sdk.toml": 'hosts = ["mise"]'}, "vfox", "vfox", id="option over file"),
        pytest.param(TOOL | {"vfox-sdk.toml": '\ufeffhosts = ["MISE"]\r\n'}, None, "mise", id="as Notepad saves it"),
    ],
)
def test_which_host_runs_a_plugin(tmp_path, files, option, host):
    with load_plugin(write_tree(tmp_path, files), host=option) as plugin:
        assert plugin.host == host


FOR_MISE = "Install it:\n\n    mise plugin install demo https://example.test/demo\n"


def with_metadata(line):
    return {"README.md": FOR_MISE, "metadata.lua": f"{METADATA}\n{line}"}


SIGNS = {
    "mise command": ({"README.md": FOR_MISE}, "mise", "README.md shows `mise plugin install`"),
    "both commands": ({"README.md": FOR_MISE + "`vfox add demo`"}, "vfox", "README.md shows `vfox add`"),
    "translation": ({"README.md": FOR_MISE, "README_CN.md": "运行vfox use demo"}, "vfox", "README_CN.md shows"),
    "UTF-16": ({"Readme.rst": "mise use demo\r\n".encode("utf-16")}, "mise", "Readme.rst shows `mise use`"),
    "in .github": ({".github/README.md": "$ mise install"}, "mise", ".github/README.md shows"),
    "prose about vfox": ({"README.md": "A vfox plugin, as vfox uses.\n" + FOR_MISE}, "mise", "README.md shows"),
    "a command's short name": ({"README.md": "A vfox plugin: mise i demo"}, "mise", "README.md shows `mise i`"),
    "a no-break space": ({"README.md": "mise\xa0use demo"}, "mise", "README.md shows `mise use`"),
    "prose about mise": ({"README.md": "For vfox. No mise plugin yet"}, "vfox", "no README shows a mise command"),
    "prose about mise alone": ({"README.md": "A mise plugin for demo"}, "mise", "the README speaks of"),
    "manifestUrl": (with_metadata('PLUGIN.manifestUrl = "https://a.test"'), "vfox", "the metadata has a manifestUrl"),
    "manifestUrl in a comment": (with_metadata('-- PLUGIN.manifestUrl = "x"'), "mise", "README.md shows"),
    "empty manifestUrl": (with_metadata('PLUGIN.manifestUrl = ""'), "mise", "README.md shows"),
    "a module of mise": ({"lib/a.lua": 'require("cmd")'}, "vfox", "no README shows a mise command"),
}


@pytest.mark.parametrize(("files", "host", "reason"), SIGNS.values(), ids=SIGNS)
def test_the_host_that_the_author_means(tmp_path, capsys, files, host, reason):
    with load_plugin(write_tree(tmp_path, TOOL | files)) as plugin:
        assert plugin.host == host
    assert capsys.readouterr().err.startswith(f"note: running on {host}, since {reason}")


@pytest.mark.parametrize(
    "command",
    [["run", "Available", "--json"], ["test", "--jobs", "2"], ["check", "--offline"], ["smoke"]],
    ids=" ".join,
)
def test_each_command_says_its_choice_once(tmp_path, command):
    tests = {f"tests/{name}_test.lua": "" for name in "ab"}
    done = cli("plugin", *command, cwd=write_tree(tmp_path, TOOL | tests | {"README.md": FOR_MISE}))
    assert done.stderr.count("running on mise") == 1
    assert "running on" not in done.stdout


def test_check_says_nothing_of_a_host_that_it_does_not_use(tmp_path):
    files = TOOL | {"README.md": FOR_MISE, "hooks/available.lua": 'require("cmd")'}
    assert "running on" not in cli("plugin", "check", write_tree(tmp_path, files), "--offline", "--host", "vfox").stderr


def test_a_host_that_was_asked_for_needs_no_note(tmp_path, capsys):
    load_plugin(write_tree(tmp_path, TOOL | {"README.md": FOR_MISE}), host="vfox").close()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('host = ["mise"]', "unknown key 'host'"),
        ('hosts = ["asdf"]', "unknown host 'asdf'"),
        ('hosts = "mise"', "hosts must be a list"),
        ("hosts = []", "hosts is empty"),
        ('platforms = ["linux"]', "'linux' is not a platform"),
        ('platforms = ["macos/arm64"]', "unknown system 'macos'"),
        ('platforms = ["linux/x86_64"]', "unknown architecture 'x86_64'"),
        ("tools = [1]", "tools must be a list of names"),
        ('command = "gum version"', "command must be a list of a program and its arguments"),
        ('command = ["", "version"]', "command must be a list"),
        ('project = ["tests"]', "project must be the path of a folder"),
        ('project = "tests/project"', "there is no folder .*project"),
        ('exclude = "lib/json.lua"', "exclude must be a list"),
        ('exclude = ["../json.lua"]', "exclude has '../json.lua'"),
        ('options = ["a=1"]', "options must be a table"),
        ("options.size = " + "9" * 400, "the option 'size' holds a number of more than 64 bits"),
        ("options.since = [2026-01-01]", "the option 'since' holds a date"),
        ("options" + ".a" * 40 + " = 1", "the option 'a' is nested deeper than the limit"),
        ('[options]\nhosts = ["mise"]', "hosts stands below"),
        ('[options]\nplatforms = ["linux/amd64"]', "platforms stands below"),
        ("hosts = [", "not valid TOML"),
        ("hosts = " + "9" * 5000, "not valid TOML"),
        ("hosts = " + "[" * 5000, "nested too deeply|not valid TOML"),
        ('hosts = ["mise"]'.encode("utf-16"), "UTF-16"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_setting_is_named(tmp_path, text, words):
    with pytest.raises(InputError, match=f"vfox-sdk.toml: .*({words})"):
        load_plugin(write_tree(tmp_path, TOOL | {"vfox-sdk.toml": text}))


@pytest.mark.parametrize(
    "name",
    ["Vfox-SDK.toml", ".vfox-sdk.toml", "vfox_sdk.toml", "vfox-skd.toml", "vfox-sdk.toml.txt", "vfox-sdk.yml"],
)
def test_a_near_miss_of_the_name_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=f"{name}: .* named exactly vfox-sdk.toml"):
        load_plugin(write_tree(tmp_path, TOOL | {name: 'hosts = ["mise"]'}), host="vfox")


def test_a_near_miss_beside_the_file_gets_a_note(tmp_path, capsys):
    load_plugin(write_tree(tmp_path, TOOL | {"vfox-sdk.toml": 'hosts = ["vfox"]', ".vfox-sdk.toml": ""})).close()
    assert capsys.readouterr().err == "note: .vfox-sdk.toml is not read, since the settings are in vfox-sdk.toml\n"


@pytest.mark.parametrize("name", [".vfox.toml", "mise.toml", "vfox-sdk.toml.bak", "vfox-sdk.toml~", "._vfox-sdk.toml"])
def test_a_file_for_another_purpose_is_no_near_miss(tmp_path, name):
    with load_plugin(write_tree(tmp_path, TOOL | {name: 'hosts = ["mise"]'})) as plugin:
        assert plugin.host == "vfox"


def test_an_unknown_host_is_named(tmp_path):
    with pytest.raises(InputError, match="unknown host 'asdf'"):
        load_plugin(write_tree(tmp_path, TOOL), host="asdf")


def with_pre_install(lua):
    return TOOL | {"hooks/pre_install.lua": lua, "lib/util.lua": ""}


def in_hook(body):
    return with_pre_install(f"function PLUGIN:PreInstall(ctx) {body} end")


@pytest.mark.parametrize(
    ("files", "feature"),
    [
        (with_pre_install('require("cmd")'), "the module `cmd`"),
        (with_pre_install('require("lib.util")'), "finds `lib.util`"),
        (with_pre_install("local system = RUNTIME.osType"), "RUNTIME set while"),
        (in_hook('require("http").try_get({})'), "http.try_get"),
        (in_hook("return ctx.options.flavour"), "ctx.options"),
        (BACKEND, "backend plugins"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_for_want_of_mise_says_so(tmp_path, files, feature):
    with pytest.raises(PluginError) as caught, load_plugin(write_tree(tmp_path, files), host="vfox") as plugin:
        plugin.pre_install("1")
    for words in (feature, "--host mise", "vfox-sdk.toml"):
        assert words in str(caught.value)


def test_a_failure_for_want_of_vfox_says_so(tmp_path):
    with pytest.raises(PluginError, match="only vfox has the module `fs`"):
        load_plugin(write_tree(tmp_path, with_pre_install('require("fs")')), host="mise")


def test_a_backend_is_not_sent_to_vfox(tmp_path):
    with pytest.raises(PluginError, match="Use what mise has") as caught:
        load_plugin(write_tree(tmp_path, BACKEND | {"hooks/backend_install.lua": 'require("fs")'}))
    assert "--host" not in str(caught.value)


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ('assert(pcall(require("http").get, { url = "https://a.test" }))', "Call `http.try_get`"),
        ('error("failed: " .. select(2, pcall(require("json").decode, "x")))', "Use `tostring`"),
        ("goto done ::done::", "lua:1: '=' expected near 'done'\n  hint: mise runs Lua 5.1, which has no `goto`"),
        ('require("cmd").exec("ls", { cwd = "no-such-folder" })', "in the folder 'no-such-folder'"),
    ],
    ids=["pcall", "userdata", "goto", "cwd"],
)
def test_a_failure_that_mises_ways_cause_says_what_to_do(tmp_path, body, advice):
    folder = write_tree(tmp_path, in_hook(body))
    with pytest.raises(PluginError, match=advice), load_plugin(folder, host="mise", commands=shell) as plugin:
        plugin.pre_install("1")


@pytest.mark.parametrize("lua", ['require("no_such_module")', "local a = nil; a.b = 1"])
def test_any_other_failure_names_no_host(tmp_path, lua):
    with pytest.raises(PluginError) as caught:
        load_plugin(write_tree(tmp_path, with_pre_install(lua)))
    assert "mise" not in str(caught.value).replace(str(tmp_path), "")


def test_a_hook_of_the_other_host(tmp_path):
    with load_plugin(write_tree(tmp_path, TOOL)) as plugin:
        assert not plugin.has_hook("MiseEnv")
        with pytest.raises(InputError, match=r"vfox never calls MiseEnv.*--host mise"):
            plugin.mise_env()
