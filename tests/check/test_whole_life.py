"""A check passes only a plugin whose every hook has reached its end."""

import pytest
from faulty import METADATA, hook, path_entry, upstream
from support import write_tree

from vfox_sdk import CommandResult, Router, build_archive, check_plugin, create_plugin

ONE_PLATFORM = {"vfox-sdk.toml": 'platforms = ["linux/amd64"]\nhosts = ["vfox", "mise"]'}
DIGEST = "0f" * 32


@pytest.mark.parametrize("name", ["PostInstall", "EnvKeys", "PreUninstall"])
def test_a_hook_that_always_refuses_is_one_finding(check, name):
    (finding,) = check(hook(name, 'error("no")'), versions=1)
    assert (finding.rule, finding.hook) == ("always-refuses", name)


def test_a_cell_with_a_finding_is_not_ok(check):
    report = check(path_entry('"/opt"') | ONE_PLATFORM, versions=1)
    assert report.grid == {"2.0.0": {"linux/amd64": "fault"}}


def test_the_report_names_the_hosts_and_the_share_of_lines(check):
    report = check(ONE_PLATFORM | hook("PostInstall", 'if ctx.rootPath == "" then\nprint(1)\nend'), versions=1)
    assert report.lines.part == report.lines.whole - 1
    assert "Checked on vfox and mise; 96% of the plugin's lines" in str(report)


def test_the_newest_version_must_get_through_somewhere(check):
    needs_output = (
        'if ctx.sdkInfo.demo.version == "2.0.0" then assert(io.popen("build"):read("*a") == ctx.rootPath) end'
    )
    (reason,) = check(hook("PostInstall", needs_output) | ONE_PLATFORM).incomplete
    assert reason.startswith("PostInstall stops at hooks/post_install.lua:3 for want of the output of `build`")


@pytest.fixture
def check_env(tmp_path):
    def run(body, settings="", files=(), **options):
        source = f"function PLUGIN:MiseEnv(ctx)\n{body}\nreturn {{ {{ key = 'A', value = 'b' }} }}\nend"
        tree = {"metadata.lua": METADATA, "hooks/mise_env.lua": source, "vfox-sdk.toml": settings, **dict(files)}
        return check_plugin(write_tree(tmp_path, tree), http=upstream(), **options)

    return run


@pytest.mark.parametrize(
    ("body", "need"),
    [
        ('if not ctx.options.profile then error("which?") end', "the option `profile`: pass --option profile=VALUE"),
        ("if not ctx.options.profile then return {} end", "the option `profile`: pass --option profile=VALUE"),
        ("local quiet = ctx.options.quiet if not ctx.options.profile then return {} end", "the option `profile`"),
        ("if not next(ctx.options) then return {} end", "the option `NAME`: pass --option NAME=VALUE"),
        ('assert(ctx.options.url and ctx.options.role, "set it up")', "the option `url`"),
        ('local url, role = ctx.options.url, ctx.options.role assert(url and role, "set it up")', "the option `role`"),
        ('assert(ctx.options.mode == "dev", "mode must be dev")', "the option `mode`"),
        ('os.getenv("DEBUG") assert(os.getenv("VAULT"), "log in")', "the variable VAULT: pass --env VAULT"),
        ('assert(io.open(".env"))', "the project's file `.env`: set `project`"),
        (
            'local cmd = require("cmd") assert(cmd.exec("command -v op") ~= "") require("json").decode(cmd.exec("op get"))',
            "the output of `op get`: pass --run-commands",
        ),
    ],
    ids=[
        "an option",
        "an option, in silence",
        "the option that matters",
        "an option of any name",
        "two options, of which it reads the first",
        "two options at once",
        "an option that takes one word",
        "a variable",
        "a file",
        "a command",
    ],
)
def test_a_hook_that_lacks_something_is_not_tried(check_env, body, need):
    report = check_env(body, 'platforms = ["linux/amd64"]')
    assert report.findings == ()
    assert not report.passed
    assert f"for want of {need}" in report.untried["MiseEnv"]


def test_offline_passes_and_lists_what_was_not_tried(check_env):
    report = check_env("assert(ctx.options.profile)", offline=True)
    assert report.passed
    assert "Not tried: MiseEnv stops at hooks/mise_env.lua:2" in str(report)


def test_a_spare_option_does_not_excuse_a_hook_that_always_refuses(check_env):
    report = check_env(
        'print(ctx.options.a and ctx.options.b, ctx.options.c) error("no")', 'platforms = ["linux/amd64"]'
    )
    assert [finding.rule for finding in report] == ["always-refuses"]


def test_offline_lists_a_later_hook_that_refuses_the_made_up_version(check):
    report = check(hook("EnvKeys", 'error("no")') | ONE_PLATFORM, http=None, offline=True)
    assert report.untried["EnvKeys"].startswith("EnvKeys stops at hooks/env_keys.lua:3 for want of an answer to")


def test_an_option_takes_a_hook_to_its_crash(check_env):
    body = "assert(ctx.options.profile) print(ctx.options.profile.name.first)"
    assert [finding.rule for finding in check_env(body, options={"profile": "dev"})] == ["hook-error"]


def test_the_settings_give_options_and_a_project(check_env):
    settings = 'project = "tests/project"\n[options]\nfile = ".env"'
    assert check_env("assert(io.open(ctx.options.file))", settings, {"tests/project/.env": "A=b"}).passed


def test_real_commands_take_a_hook_to_its_end(check_env):
    body = 'require("json").decode(require("cmd").exec("op get"))'
    assert check_env(body, commands=lambda _: CommandResult(0, "{}")).passed


def test_a_hook_is_called_again_with_its_own_variables(check_env):
    (finding,) = check_env('if os.getenv("A") then print(#nil) end')
    assert finding.rule == "hook-error"


@pytest.mark.parametrize(("ending", "is_faulty"), [("", False), ('require("file").make_executable(archive)', True)])
def test_a_backend_install_is_followed_past_its_checksum(tmp_path, ending, is_faulty):
    install = f"""local http, cmd = require("http"), require("cmd")
        function PLUGIN:BackendInstall(ctx)
            local archive = ctx.download_path .. "/a.zip"
            http.download_file({{ url = "https://a.test/a.zip" }}, archive)
            local actual = cmd.exec('sha256sum "' .. archive .. '"'):match("%x*")
            assert(http.get({{ url = "https://a.test/SUMS" }}).body:match("(%x+)  a%.zip") == actual, "wrong checksum")
            {ending}
            return {{}}
        end"""
    files = {
        "metadata.lua": METADATA,
        "vfox-sdk.toml": 'platforms = ["linux/amd64"]\ntools = ["a"]',
        "hooks/backend_list_versions.lua": 'function PLUGIN:BackendListVersions() return { versions = { "1.0" } } end',
        "hooks/backend_install.lua": install,
        "hooks/backend_exec_env.lua": "function PLUGIN:BackendExecEnv() return { env_vars = {} } end",
    }
    http = Router({"*/SUMS": f"{'1' * 64}  b.zip\n{DIGEST}  a.zip\n{'2' * 64}  c.zip\n"})
    report = check_plugin(write_tree(tmp_path, files), http=http, select=["hook-error", "not-installable"])
    assert bool(report.findings) == is_faulty
    assert report.incomplete == ()


def test_a_test_for_a_cached_file_does_not_hide_a_dead_download(check):
    code = """local file = ctx.sdkInfo.demo.path .. "/extra.zip"
        if os.execute('test -f "' .. file .. '"') ~= 0 then
            assert(not require("http").download_file({ url = up.url .. "/gone.zip" }, file))
        end"""
    report = check(hook("PostInstall", code) | {"vfox-sdk.toml": 'platforms = ["linux/amd64"]'}, probe=True, versions=1)
    assert [finding.rule for finding in report] == ["dead-url"]


@pytest.mark.parametrize(("line", "rules"), [("command -v curl", ["dead-url"]), ("git describe", [])])
def test_a_url_after_a_command_is_probed_unless_the_output_may_be_in_it(check, line, rules):
    code = f"""print(io.popen("{line}"):read("*a"))
        assert(os.execute("curl -fO https://a.test/gone.zip") == 0)"""
    settings = {"vfox-sdk.toml": 'platforms = ["linux/amd64"]'}
    report = check(hook("PostInstall", code) | settings, select="dead-url", versions=1)
    assert [finding.rule for finding in report] == rules


@pytest.mark.parametrize(("name", "rules"), [("bin/demo", []), ("demo", ["always-refuses"])])
def test_a_probe_gives_later_hooks_the_real_package(check, name, rules):
    archive = build_archive("demo.tar.gz", {f"demo-2.0.0/{name}": "x"})
    http = Router().get("*.tar.gz", archive).head("*.tar.gz", "").get("*", upstream())
    changes = hook("PostInstall", 'assert(io.open(ctx.sdkInfo.demo.path .. "/bin/demo")):close()') | ONE_PLATFORM
    report = check(changes, http=http, probe=True, versions=1, select=["always-refuses"])
    assert [finding.rule for finding in report] == rules


def test_a_fault_behind_what_a_generated_pre_install_keeps_is_found(tmp_path):
    folder = create_plugin(tmp_path / "vfox-demo").path
    post_install = folder / "hooks" / "post_install.lua"
    post_install.write_text(
        post_install.read_text().replace("if download.last then", "if download.last then print(#nil)")
    )
    report = check_plugin(folder, replay=folder / "tests" / "fixtures" / "recording.json", versions=1)
    assert [(finding.rule, finding.hook) for finding in report] == [("hook-error", "PostInstall")]
