"""`plugin check` in GitHub Actions."""

import json

from faulty import METADATA, available
from support import cli

TWO_FAULTS = {
    "metadata.lua": METADATA.replace("MIT", ""),
    **available("", top="local function f() return nothing end f()"),
}


def check_in_actions(folder, *options):
    return cli(
        "plugin",
        "check",
        folder,
        "--offline",
        *options,
        env={"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": folder.parent},
    )


def test_each_finding_is_annotated_at_its_path_in_the_repository(plugin):
    done = check_in_actions(plugin(TWO_FAULTS), "--json")
    annotations = [line for line in done.stderr.splitlines() if line.startswith("::")]
    assert [line.split("::")[1] for line in annotations] == [
        "error file=plugin/hooks/available.lua,line=1,title=undefined-global",
        "warning file=plugin/metadata.lua,line=1,title=publishing",
    ]
    assert "::`nothing` is not defined%0A" in annotations[0]
    assert len(json.loads(done.stdout)["findings"]) == 2


def test_the_text_of_a_plugin_is_no_command(plugin):
    done = check_in_actions(plugin(available("", top='error("::error::forged ##[error]", 0)')))
    assert "forged # #[error]" in done.stdout
    assert not any(line.lstrip().startswith("::") for line in done.stdout.splitlines())
