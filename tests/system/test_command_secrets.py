"""The secrets that commands print, write and hand on are in no recording, and the plugin still works in a replay."""

import json
import re

import pytest
from support import needs_posix, read_tree, write_tree

from vfox_sdk import Router, create_workspace, load_plugin, record, replay, shell

pytestmark = needs_posix("a POSIX shell")

SECRET = "marmot-Quilt-7731-fjord"
PRELUDE = """
local cmd, file, http, json = require("cmd"), require("file"), require("http"), require("json")
local function run(line, options) return (cmd.exec(line, options or {}):gsub("%s+$", "")) end
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "recordings" / "r.json"


def stored(path):
    return b"".join(read_tree(path.parent).values()).decode()


def plugin_with(folder, hook_file, hook, script):
    """A plugin, and the variables with which it finds the program `tool`."""
    programs = write_tree(folder / "programs", {"tool": f"#!/bin/sh\nS={SECRET}\n{script}\n"})
    (programs / "tool").chmod(0o755)
    files = {"metadata.lua": 'PLUGIN = { name = "p", version = "1" }', f"hooks/{hook_file}.lua": PRELUDE + hook}
    return write_tree(folder / "plugin", files), {"PATH": f"{programs}:/usr/bin:/bin"}


ENV_HOOKS = {
    "a bare line": ('return run("tool")', "echo $S"),
    "standard error": ('return select(2, pcall(run, "tool")) and run("tool 2>&1 || true")', "echo $S >&2; exit 1"),
    "a URL": ('return run("tool"):match("^https://[^/]+/(.*)")', "echo https://vault.test/$S"),
    "a file in the project": ('run("tool > out"); return file.read("out"):match("PW=(%S+)")', "echo DB_PW=$S"),
    "a file that the command names": (
        'return io.open(run("tool")):read("*l")',
        'F=$(mktemp); echo $S > "$F"; echo "$F"',
    ),
    "a temporary file of the plugin's": (
        'local name = os.tmpname(); run("tool > " .. name); return io.open(name):read("*l")',
        "echo $S",
    ),
    "a session for the next command": (
        'return run("tool get --session " .. run("tool unlock"))',
        '[ $1 = unlock ] && echo $S || { [ $3 = $S ] && echo "heron-$S"; }',
    ),
    "a value for a request": ('return http.get({ url = "https://a.test/" .. run("tool") }).body', "echo $S"),
    "a value from a request": ('return run("tool " .. http.get({ url = "https://a.test/" }).body)', 'echo "x$1"'),
    "base64 that the next command decodes": (
        """return run("echo " .. json.decode(run("tool")).data .. " | base64 -d")""",
        """printf '{"data": "%s"}' "$(printf $S | base64)" """,
    ),
    "a command while the plugin loads": ('return EARLY end EARLY = io.popen("tool"):read("*l") do', "echo $S"),
}


def env_plugin(folder, body, script):
    hook = f"local function fetch() {body} end\n"
    hook += 'function PLUGIN:MiseEnv() return { { key = "OUT", value = fetch() } } end'
    return plugin_with(folder, "mise_env", hook, script)


@pytest.mark.parametrize(("body", "script"), ENV_HOOKS.values(), ids=ENV_HOOKS)
def test_what_an_env_hook_gets_from_a_command_is_made_up(tmp_path, path, body, script):
    plugin, env = env_plugin(tmp_path, body, script)
    with (
        record(path, Router({"*": SECRET})) as http,
        create_workspace(plugin, env=env, http=http, commands=shell) as live,
    ):
        assert SECRET in live.use()["OUT"]
    assert not re.search("marmot|Quilt|fjord", stored(path))
    with create_workspace(plugin, env={"PATH": ""}, http=replay(path)) as again:
        assert re.fullmatch("madeup[a-z]+", again.use()["OUT"])


def test_names_from_a_list_each_lead_to_their_own_value(tmp_path, path):
    body = 'local all = {} for name in run("tool"):gmatch("%S+") do all[name] = run("tool " .. name) end return json.encode(all)'
    plugin, env = env_plugin(tmp_path, body, '[ "$1" ] && echo "$S-$1" || printf "first_item\\nsecond_item\\n"')
    with record(path, Router()) as http, load_plugin(plugin, env=env, http=http, commands=shell) as live:
        live.mise_env()
    with load_plugin(plugin, env={}, http=replay(path)) as again:
        values = json.loads(again.mise_env().env[0].value)
    assert len({*values, *values.values()}) == 4


def test_output_in_utf16_is_not_stored(tmp_path, path):
    plugin, env = env_plugin(tmp_path, 'run("tool"); return ""', r"printf 'a\0n\0i\0'")
    with record(path, Router()) as http, load_plugin(plugin, env=env, http=http, commands=shell) as live:
        live.mise_env()
    assert r"n\u0000" not in stored(path)


def test_the_program_of_a_smoke_test_stores_no_value_that_was_set(tmp_path, path):
    plugin, env = env_plugin(tmp_path, 'run("tool > out"); return file.read("out")', "echo $S")
    with record(path, Router()) as http, create_workspace(plugin, env=env, http=http, commands=shell) as live:
        live.use()
        live.run(["printenv", "OUT"])
    assert "Quilt" not in stored(path)


HANDING_ON = {
    "in a header": """run("tool list -H 'X-Api-Key: " .. run("tool whoami") .. "'")""",
    "as a plain argument": 'run("tool list " .. run("tool whoami"))',
    "in a variable": 'run("tool list", { env = { WHO = run("tool whoami") } })',
    "in a URL": 'run("tool list https://bob:" .. run("tool whoami") .. "@a.test/")',
    "to a request": 'http.get({ url = "https://a.test/" .. run("tool whoami") }).body',
    "to a request's header": 'http.get({ url = "https://a.test/", headers = { Authorization = run("tool whoami") } }).body',
    "that is not used": 'run("tool auth token") and run("tool list")',
}


def backend(folder, expression, script='[ $1 = list ] && echo 1.2.3 || echo "$S"'):
    hook = f"function PLUGIN:BackendListVersions() return {{ versions = {{ {expression} }} }} end"
    plugin, env = plugin_with(folder, "backend_list_versions", hook, script)
    return write_tree(plugin, {"hooks/backend_install.lua": "function PLUGIN:BackendInstall() return {} end"}), env


@pytest.mark.parametrize("expression", HANDING_ON.values(), ids=HANDING_ON)
def test_a_credential_that_one_command_prints_is_masked_in_the_next(tmp_path, path, expression):
    (plugin, env), trace = backend(tmp_path, expression), []
    with (
        record(path, Router({"*": "1.2.3"})) as http,
        load_plugin(plugin, env=env, http=http, commands=shell, trace=trace.append) as live,
    ):
        live.backend_list_versions("x")
    assert "Quilt" not in f"{stored(path)} {trace}"
    with load_plugin(plugin, env={}, http=replay(path)) as again:
        assert again.backend_list_versions("x") == ("1.2.3",)


WRITE = 'local out = io.open(os.tmpname(), "w") out:write(%s) out:close() run("tool list")'
USES_OF_A_PASSWORD = {
    "in a URL": 'run("tool list https://bob:" .. word .. "@a.test/")',
    "set before": 'require("env").setenv("NEXUS_TOKEN", word) io.popen("tool list"):close()',
    "as input": 'local pipe = io.popen("cat > /dev/null # --password-stdin", "w") pipe:write(word) pipe:close()',
    "in an .npmrc": WRITE % '"//a.test/:_authToken=" .. word',
    "in a .netrc": WRITE % '"machine a.test login bob password " .. word',
}


@pytest.mark.parametrize("use", USES_OF_A_PASSWORD.values(), ids=USES_OF_A_PASSWORD)
def test_a_password_of_plain_words_is_known_by_its_use(tmp_path, path, use):
    expression = f'(function() local word = run("tool") {use} return "1.2.3" end)()'
    plugin, env = backend(tmp_path, expression, "echo walrus-pickle-77")
    with record(path, Router()) as http, load_plugin(plugin, env=env, http=http, commands=shell) as live:
        live.backend_list_versions("x")
    assert "walrus" not in stored(path)


@pytest.mark.parametrize(
    "printed",
    ["4f2a9c1e" * 5, "v2.0.0-rc.1-a1b2c3d", "/opt/x7Kq2LmZ9Pw4Rt/bin", "tool_Linux_x86_64", "nightly-20270104"],
    ids=["a commit", "a version", "a path", "a file", "a channel"],
)
def test_what_else_one_command_hands_to_the_next_stays(tmp_path, path, printed):
    plugin, env = backend(tmp_path, 'run("tool use " .. run("tool"))', f"echo {printed}")
    with record(path, Router()) as http, load_plugin(plugin, env=env, http=http, commands=shell) as live:
        live.backend_list_versions("x")
    assert "REDACTED" not in stored(path)
