"""An env plugin's secrets reach no file of a snapshot and no report, and its cases still mean something."""

import json
import re
import shutil
import subprocess
from contextlib import nullcontext

import pytest
from snapshot_support import CASES
from support import read_tree, write_tree

from vfox_sdk import CommandResult, PluginError, Router, check_plugin, run_tests, snapshot_plugin

SECRETS = {"DB_PW": "marmot-Quilt-7731-fjord", "API_TOKEN": "heRon9x$Tund!ra@q", "PIN": 48291377}
ANY_PART = "(?i)marm|quilt|heron|tund|48291|c41f09"
VAULT = """local function get(path)
    local response = require("http").get({ url = "https://vault.test/" .. path })
    return response.status_code == 200 and require("json").decode(response.body) or error("cannot read the vault")
end
local secrets = get("items/" .. get("login").id)
return { { key = "DB_PW", value = secrets.DB_PW }, { key = "API_TOKEN", value = secrets.API_TOKEN } }"""


def env_plugin(folder, body, files=None):
    settings = 'platforms = ["linux/amd64"]\n' + ('project = "tests/project"' if files else "")
    own = {
        "metadata.lua": 'PLUGIN = { name = "p", version = "1" }',
        "hooks/mise_env.lua": f"function PLUGIN:MiseEnv(ctx)\n{body}\nend",
        "vfox-sdk.toml": settings,
    }
    return write_tree(folder, own | (files or {}))


def vault(secrets=SECRETS, identifier="c41f09be7a6d4e02b8d35f19"):
    return Router({"*/login": json.dumps({"id": identifier}), f"*/items/{identifier}": json.dumps(secrets)})


def stored(plugin):
    return b"".join(read_tree(plugin / "tests/snapshot").values()).decode()


@pytest.fixture
def taken(tmp_path):
    snapshot_plugin(plugin := env_plugin(tmp_path, VAULT), vault())
    return plugin


def test_no_part_of_a_secret_is_stored(taken):
    assert re.findall(ANY_PART, stored(taken)) == []


def test_other_secrets_change_no_file(taken):
    others = vault({"DB_PW": "x9$Kq!z@22#", "API_TOKEN": "hunter22", "PIN": 77120356}, "7be2d90c55a14f3c9e61ab08")
    assert snapshot_plugin(taken, others).changes == ()


def test_an_outage_of_a_request_with_a_secret_in_it_is_met(taken):
    cases = {case["name"]: case["calls"]["MiseEnv"] for case in json.loads((taken / CASES).read_bytes())["cases"]}
    assert "connection refused" in cases["MiseEnv when request 2 meets a refused connection"][0]["error"]


def test_the_wrong_secret_under_a_credentials_name_changes_the_cases(taken):
    env_plugin(taken, VAULT.replace("secrets.API_TOKEN", "secrets.DB_PW"))
    assert [change.path for change in snapshot_plugin(taken, vault()).changes] == [CASES]


def test_a_secret_option_of_the_settings_is_not_stored(tmp_path):
    plugin = env_plugin(tmp_path, 'return { { key = "WHO", value = ctx.options.auth.token } }')
    write_tree(plugin, {"vfox-sdk.toml": f'options.auth.token = "{SECRETS["DB_PW"]}"'})
    snapshot_plugin(plugin, Router())
    assert re.findall(ANY_PART, stored(plugin)) == []
    assert run_tests(plugin).passed


DOTENV = 'return { { key = "DB_PW", value = require("file").read(ctx.options.file or ".env") } }'


def test_a_case_that_reads_a_file_outside_the_repository_is_left_out(tmp_path):
    file = write_tree(tmp_path, {"mine.env": SECRETS["DB_PW"]}) / "mine.env"
    plugin = env_plugin(tmp_path / "plugin", DOTENV)
    with pytest.raises(PluginError, match=r"mine\.env, which is not in the repository"):
        snapshot_plugin(plugin, Router(), options={"file": str(file)})
    assert not (plugin / "tests/snapshot").exists()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("is_ignored", [True, False], ids=["ignored", "committed"])
def test_a_value_from_the_project_is_stored_unless_git_ignores_its_file(tmp_path, is_ignored):
    files = {"tests/project/.env": SECRETS["DB_PW"], ".gitignore": ".env" if is_ignored else ""}
    plugin = env_plugin(tmp_path, DOTENV, files)
    subprocess.run(["git", "init", "-q", plugin], check=True)
    with pytest.raises(PluginError, match="not in the repository") if is_ignored else nullcontext():
        snapshot_plugin(plugin, Router())
    assert (SECRETS["DB_PW"] in stored(plugin)) is not is_ignored


def test_a_reproduction_shows_no_output_of_a_command(tmp_path):
    body = 'local cmd = require("cmd"); cmd.exec("tool"); cmd.exec("use " .. ctx.config_root); return {}'
    plugin = env_plugin(tmp_path, body)
    (plugin / "vfox-sdk.toml").unlink()
    report = check_plugin(plugin, commands=lambda command: CommandResult(0, "first\ntund42\nheRönö"), http=Router())
    (reproduction,) = (finding.reproduction for finding in report.findings if finding.rule == "unquoted-path")
    assert r"first\010REDACTED\010REDACTED" in reproduction
