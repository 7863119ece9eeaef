"""A plugin gives the same results in any locale of the user's."""

import json
import shutil
import subprocess
import sys

import pytest
from support import PLAIN_PLUGIN, cli, write_tree

HOOK = r"""
function PLUGIN:Available()
    return {
        { version = (("caf\195\169\160"):gsub("[%w%s]", "")):len() .. " bytes left" },
        { version = string.format("%.1f", tonumber("1.5") + 0.25) },
        { version = tostring("a" < "B") },
        { version = os.date("!%b", 86400 * 70) },
    }
end
"""
PROGRAM = """
import json, locale, sys
from vfox_sdk import load_plugin
locale.setlocale(locale.LC_ALL, sys.argv[1])
with load_plugin(sys.argv[2], host=sys.argv[3]) as plugin:
    print(json.dumps([sorted(release.version for release in plugin.available()), locale.str(1.5)]))
"""


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    """The name of a German locale with one byte for each letter, and the variables that it needs."""
    if sys.platform != "linux":
        return "German_Germany.1252" if sys.platform == "win32" else "de_DE.ISO8859-1", {}
    folder = tmp_path_factory.mktemp("locales")
    command = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"]
    if not shutil.which("localedef") or subprocess.run(command, capture_output=True).returncode != 0:
        pytest.skip("needs localedef and its sources")
    return "de_DE", {"LOCPATH": folder}


@pytest.mark.parametrize("host", ["vfox", "mise"])
def test_lua_keeps_the_c_locale_and_the_program_keeps_its_own(tmp_path, german, host):
    name, variables = german
    hooks = {f"hooks/{hook}.lua": "" for hook in ("pre_install", "env_keys")}
    write_tree(tmp_path, {"metadata.lua": PLAIN_PLUGIN, "hooks/available.lua": HOOK, **hooks})

    done = cli(name, tmp_path, host, command=[sys.executable, "-c", PROGRAM], env=variables)

    versions, number_in_python = json.loads(done.stdout)
    assert versions == ["1.8", "3 bytes left", "Mar", "false"]
    assert number_in_python == "1,5"
