"""What follows from vfox being a program: a process for each command, and versions that a user types."""

import pytest

from vfox_sdk import InputError, StepError, create_workspace, smoke_test

NEEDS_FILE = """function PLUGIN:EnvKeys(ctx)
    assert(io.open(ctx.path .. "/file"), "no file"):close()
    return { { key = "A", value = "1" } }
end"""
LOOKS_FOR_FILE = """function PLUGIN:EnvKeys(ctx)
    return { { key = "FOUND", value = tostring(io.open(ctx.path .. "/file") ~= nil) } }
end"""
WRITES_FILE = 'function PLUGIN:PostInstall(ctx) io.open(ctx.sdkInfo.probe.path .. "/file", "w"):close() end\n'
SETS_A_VARIABLE = 'function PLUGIN:EnvKeys() return { { key = "A", value = "1" } } end\n'


@pytest.fixture
def workspace_of(make_plugin):
    return lambda lua, **options: create_workspace(make_plugin(lua), host="vfox", env={}, **options)


def test_env_keys_runs_before_the_link_exists(workspace_of):
    with workspace_of(WRITES_FILE + NEEDS_FILE) as workspace:
        workspace.install("1")
        with pytest.raises(StepError, match=r"no file\n.*before it makes the link"):
            workspace.use("1")


def test_the_link_is_not_blamed_for_another_error(workspace_of):
    with workspace_of(NEEDS_FILE) as workspace:
        workspace.install("1")
        with pytest.raises(StepError, match=r"no file$"):
            workspace.use("1")


@pytest.mark.parametrize(("system", "found"), [("linux", "true"), ("windows", "false")])
def test_only_windows_keeps_the_answer_from_before_the_link(workspace_of, capfd, system, found):
    with workspace_of(WRITES_FILE + LOOKS_FOR_FILE, os=system) as workspace:
        workspace.install("1")
        assert workspace.use("1")["FOUND"] == found
    assert "another answer once the link was made" in capfd.readouterr().err


@pytest.mark.parametrize("version", ["latest", "1.0.0"])
@pytest.mark.parametrize(
    ("write", "read"),
    [
        pytest.param("LAST = name", "LAST", id="a global"),
        pytest.param('os.setenv("LAST", name)', 'os.getenv("LAST")', id="a variable"),
    ],
)
def test_only_post_install_sees_what_an_earlier_hook_left(workspace_of, write, read, version):
    hooks = f"""
    local function hook(name, expected, result)
        PLUGIN[name] = function()
            assert({read} == expected, name .. " saw " .. tostring({read}))
            {write}
            return result
        end
    end
    hook("Available", nil, {{ {{ version = "1.0.0" }} }})
    hook("PreInstall", nil, {{ version = "1.0.0" }})
    hook("PostInstall", "PreInstall")
    hook("PreUse", nil)
    hook("EnvKeys", nil, {{ {{ key = "A", value = "1" }} }})
    hook("PreUninstall", nil)"""
    steps = []
    with workspace_of(hooks) as workspace:
        workspace.on_step = lambda step, _: steps.append(step)
        smoke_test(workspace, version)
    assert steps == ["Available", "PreInstall", "copy", "PostInstall", "PreUse", "EnvKeys", "PreUninstall", "delete"]


def test_a_typed_v_is_dropped(workspace_of):
    with workspace_of(SETS_A_VARIABLE) as workspace:
        assert workspace.install("v1.2.0").version == "1.2.0"
        assert workspace.use("v1.2")["A"] == "1"


@pytest.mark.parametrize("listed", ["v1.2.0", "tool@1.2.0"])
def test_a_version_that_nobody_can_type_fails_smoke(workspace_of, listed):
    available = f'function PLUGIN:Available() return {{ {{ version = "{listed}" }} }} end'
    with workspace_of(SETS_A_VARIABLE + available) as workspace:
        with pytest.raises(StepError, match=f"vfox reads `probe@{listed}` as version"):
            smoke_test(workspace)
        assert workspace.use("latest")["A"] == "1"


def test_a_typed_at_sign_is_refused(workspace_of):
    with workspace_of("") as workspace, pytest.raises(InputError, match="has an `@`"):
        workspace.install("a@1")
