"""An option with a credential's name is masked as a variable with that name is."""

import pytest
from support import cli, write_tree

from vfox_sdk import LuaError, Response, load_plugin, record, replay

SECRET = "Zq7X/k2Lm-9Pw4"
HOOK = """function PLUGIN:BackendListVersions(ctx)
    local value = ctx.options
    while type(value) == "table" do value = select(2, next(value)) end
    local body = require("http").get({ url = "%s/" .. value .. "/list" }).body
    if os.getenv("FAIL") then error("refused " .. value) end
    return { versions = { body:match("%%S+") } }
end"""


def backend(folder, url="https://a.test", settings=""):
    files = {
        "metadata.lua": 'PLUGIN = { name = "p", version = "1" }',
        "hooks/backend_list_versions.lua": HOOK % url,
        "hooks/backend_install.lua": "function PLUGIN:BackendInstall() return {} end",
        "vfox-sdk.toml": settings,
    }
    return write_tree(folder / "plugin", files)


def echo(request):
    return Response(200, f"1.2.3 for {request.url}")


@pytest.mark.parametrize(
    "options",
    [{"token": SECRET}, {"auth": {"token": SECRET}}, {"tokens": {"github": SECRET}}, {"hosts": [{"password": SECRET}]}],
    ids=["at the top", "nested", "in a table with such a name", "in a list"],
)
def test_a_secret_option_is_masked_and_replays(tmp_path, options):
    plugin, path, trace = backend(tmp_path), tmp_path / "r.json", []
    with (
        record(path, echo) as http,
        load_plugin(plugin, env={"FAIL": "1"}, http=http, trace=trace.append) as live,
        pytest.raises(LuaError, match="refused REDACTED") as caught,
    ):
        live.backend_list_versions("tool", options=options)
    assert "k2Lm" not in f"{caught.value} {trace} {live.requests} {path.read_text()}"
    with load_plugin(plugin, env={}, http=replay(path)) as again:
        assert again.backend_list_versions("tool", options=options) == ("1.2.3",)


@pytest.mark.parametrize("text", ["{token=%s}", '{"user": "me", "password": "%s"}'], ids=["without quotes", "JSON"])
def test_a_table_that_stayed_text_is_masked_too(tmp_path, text):
    with load_plugin(backend(tmp_path), env={"FAIL": "1"}, http=echo) as plugin, pytest.raises(LuaError) as caught:
        plugin.backend_list_versions("tool", options={"login": text % SECRET})
    assert f"refused {text % 'REDACTED'}" in str(caught.value)


@pytest.mark.parametrize("secret", ['k2Lm/9P"w4é', "k2Lm+9P w4{}"])
def test_a_secret_of_which_the_host_escapes_some_signs(tmp_path, secret):
    with record(tmp_path / "r.json", echo) as http, load_plugin(backend(tmp_path), env={}, http=http) as plugin:
        plugin.backend_list_versions("tool", options={"token": secret})
    assert b"k2Lm" not in (tmp_path / "r.json").read_bytes()


@pytest.mark.parametrize(
    "options",
    [{"channel": "nightly-builds"}, {"token_file": "nightly-builds"}, {"auth": {"mode": "nightly-builds"}}],
    ids=["a harmless name", "where a credential is", "plain words in a table"],
)
def test_another_option_is_shown(tmp_path, options):
    trace = []
    with load_plugin(backend(tmp_path), env={}, http=echo, trace=trace.append) as plugin:
        plugin.backend_list_versions("tool", options=options)
    assert trace == ["GET https://a.test/nightly-builds/list -> 200"]


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [("", ["--option", f'auth={{token="{SECRET}"}}']), (f'[options]\ntoken = "{SECRET}"', [])],
    ids=["--option", "the settings"],
)
def test_the_command_shows_no_secret_option(tmp_path, server, settings, arguments):
    plugin = backend(tmp_path, server.url, settings)
    done = cli("plugin", "run", plugin, "BackendListVersions", "--tool", "x", "--trace", *arguments, env={"FAIL": 1})
    assert "/REDACTED/list" in done.stderr
    assert "k2Lm" not in done.stdout + done.stderr
