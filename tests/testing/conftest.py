import shutil

import pytest
from support import ROOT, write_tree

SMALL_PLUGIN = {
    "metadata.lua": 'PLUGIN = { name = "probe", version = "1.2.3" }',
    "hooks/available.lua": 'function PLUGIN:Available() return { { version = "1.0.0" } } end',
    "hooks/pre_install.lua": "function PLUGIN:PreInstall(ctx) return { version = ctx.version } end",
    "hooks/env_keys.lua": 'function PLUGIN:EnvKeys() return { { key = "PATH", value = "/bin" } } end',
}


@pytest.fixture
def make_hooks_plugin(tmp_path):
    """Writes a plugin that both hosts load, with the helper and these files."""

    def make(files):
        own = {"vfox-sdk.toml": 'hosts = ["vfox"]', "tests/helper.lua": ""}
        path = write_tree(tmp_path / "plugin", SMALL_PLUGIN | own | files)
        if "tests/helper.lua" not in files:
            shutil.copy(ROOT / "templates" / "plugin" / "tests" / "helper.lua", path / "tests")
        return path

    return make
