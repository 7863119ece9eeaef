"""Which hosts, platforms, tools and rules a check takes, and the rules on backend and env plugins."""

import pytest
from faulty import FETCH, METADATA, available, package, upstream
from support import ROOT, SAMPLE, write_tree

from vfox_sdk import InputError, Router, check_plugin

FOR_MISE = available('require("cmd") local _ = ("a"):match("%f[%w]")') | {
    "metadata.lua": 'PLUGIN = { name = "demo", version = "1" }'
}
BACKEND = {
    "metadata.lua": METADATA,
    "lib/up.lua": FETCH,
    "hooks/backend_list_versions.lua": """function PLUGIN:BackendListVersions(ctx)
        local versions, oldest_first = require("up").index().versions, {}
        for i = #versions, 1, -1 do table.insert(oldest_first, versions[i]) end
        return { versions = oldest_first } end""",
    "hooks/backend_install.lua": "function PLUGIN:BackendInstall(ctx) return {} end",
    "hooks/backend_exec_env.lua": """function PLUGIN:BackendExecEnv(ctx)
        return { env_vars = { { key = "PATH", value = ctx.install_path .. "/bin" } } } end""",
}


def rules_of(report):
    return sorted({finding.rule for finding in report})


def test_a_mise_plugin_hears_nothing_of_vfox(check):
    assert rules_of(check(FOR_MISE, hosts=["mise"])) == []
    assert {"missing-module", "publishing", "unsupported-idiom"} <= set(rules_of(check(FOR_MISE, offline=True)))


def test_an_option_wins_over_the_file(check):
    changes = FOR_MISE | {"vfox-sdk.toml": 'hosts = ["mise"]\nignore = ["publishing"]'}
    assert check(changes, offline=True).hosts == ("mise",)
    assert check(changes, offline=True, mise=True).hosts == ("vfox", "mise")
    assert "publishing" not in rules_of(check(changes, offline=True, hosts=["vfox"]))
    assert "publishing" in rules_of(check(changes, offline=True, hosts=["vfox"], ignore=["os-exit"]))
    assert rules_of(check(changes, offline=True, select=["publishing"])) == ["publishing"]


def test_only_declared_platforms_are_judged(check):
    crashes_elsewhere = package(before="assert(#ctx.version < 7) local _ = ({ linux = {} })[RUNTIME.osType].name")
    report = check(crashes_elsewhere | {"vfox-sdk.toml": 'platforms = ["linux/riscv64"]'})
    assert report.passed
    assert report.grid["2.0.0"] == {"linux/riscv64": "ok"}


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"ignore": ["typo"]}, "^unknown rule 'typo'"),
        ({"vfox-sdk.toml": 'ignore = ["typo"]'}, {}, "vfox-sdk.toml: unknown rule 'typo'"),
        ({}, {"hosts": ["asdf"]}, "unknown host 'asdf'"),
        ({}, {"hosts": ["vfox"], "select": ["mise-missing"]}, "needs --host mise"),
        ({}, {"tools": ["jq"]}, "only a backend"),
        (BACKEND, {"select": ["wrong-platform"]}, "does not apply"),
    ],
)
def test_bad_input_is_named(check, changes, options, message):
    with pytest.raises(InputError, match=message):
        check(changes, **options)


def test_a_crash_that_only_mise_has_is_told_once_as_a_difference(check):
    (finding,) = check(available("if up.index().yanked then print(#up.index().yanked) end"), mise=True)
    assert finding.rule == "mise-differs"
    assert finding.hosts == ("mise",)
    assert "--host mise" in finding.reproduction


def test_the_same_crash_on_both_hosts_is_one_finding(check):
    (finding,) = check(available("print(#nil)"), mise=True, select="hook-error")
    assert finding.hosts == ("vfox", "mise")


@pytest.fixture
def check_backend(tmp_path):
    return lambda changes, **options: check_plugin(write_tree(tmp_path, BACKEND | changes), http=upstream(), **options)


def test_a_backend_needs_a_tool_unless_offline(check_backend):
    assert "for want of a tool's name: pass --tool NAME" in check_backend({}).incomplete[0]
    assert check_backend({}, offline=True).passed
    assert list(check_backend({}, tools=["a"], versions=1).grid) == ["a@2.0.0"]
    assert list(check_backend({"vfox-sdk.toml": 'tools = ["b", "c"]'}, versions=1).grid) == ["b@2.0.0", "c@2.0.0"]


def backend_hook(name, file, body):
    return {f"hooks/backend_{file}.lua": f'local up = require("up") function PLUGIN:{name}(ctx) {body} end'}


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ("version-order", backend_hook("BackendListVersions", "list_versions", "return up.index()")),
        (
            "empty-on-fault",
            backend_hook(
                "BackendListVersions",
                "list_versions",
                'return { versions = require("http").try_get({ url = up.url .. "/index" }) and { "1" } or {} }',
            ),
        ),
        (
            "unquoted-path",
            backend_hook("BackendInstall", "install", 'require("cmd").exec("ls " .. ctx.install_path) return {}'),
        ),
        ("not-installable", backend_hook("BackendInstall", "install", "return nil")),
        ("unknown-field", backend_hook("BackendInstall", "install", "print(ctx.installPath) return {}")),
        ("request-in-env-keys", backend_hook("BackendExecEnv", "exec_env", "up.index() return { env_vars = {} }")),
        (
            "path-outside-sdk",
            backend_hook("BackendExecEnv", "exec_env", 'return { env_vars = { { key = "PATH", value = "/opt" } } }'),
        ),
    ],
)
def test_backend_hooks_get_the_rules(check_backend, rule, changes):
    assert rule in rules_of(check_backend(changes, tools=["a"], versions=1))


def test_a_backend_whose_install_needs_a_real_download_is_still_used(check_backend):
    install = backend_hook(
        "BackendInstall", "install", 'os.execute("make") assert(io.open(ctx.install_path .. "/program")) return {}'
    )
    use = backend_hook("BackendExecEnv", "exec_env", "return { env_vars = { ctx.options.a.b } }")
    report = check_backend(install | use, tools=["a"], versions=1)
    assert rules_of(report) == ["hook-error"]
    assert set(report.grid["a@2.0.0"].values()) == {"fault"}


def test_a_backend_install_that_no_stand_in_satisfies_is_unknown_and_fails(check_backend):
    verifies = 'assert(require("cmd").exec("certify a") == ctx.version, "wrong checksum") return {}'
    report = check_backend(backend_hook("BackendInstall", "install", verifies), tools=["a"], versions=1)
    assert not report.passed
    assert set(report.grid["a@2.0.0"].values()) == {"unknown"}
    assert "for want of the output of `certify a`: pass --run-commands" in str(report)


@pytest.mark.parametrize(
    ("body", "rules"),
    [
        ('os.execute("ls " .. ctx.config_root)', ["unquoted-path"]),
        ("print(ctx.options.file:lower())", ["hook-error"]),
        ('print(require("http").try_get({ url = "https://a.test/sum" }).body)', ["crash-on-fault"]),
    ],
)
def test_env_hooks_get_the_rules(tmp_path, body, rules):
    files = {"metadata.lua": METADATA, "hooks/mise_env.lua": f"function PLUGIN:MiseEnv(ctx) {body} end"}
    files["vfox-sdk.toml"] = 'platforms = ["linux/amd64"]'
    report = check_plugin(write_tree(tmp_path, files), http=upstream())
    assert rules_of(report) == rules
    assert report.incomplete == ()


def test_the_sample_has_no_finding():
    http = Router({"https://example.com/releases": SAMPLE / "tests" / "fixtures" / "releases.json"})
    report = check_plugin(SAMPLE, http=http, mise=True, strict=True)
    assert report.passed, report


@pytest.mark.parametrize("folder", sorted((ROOT / "examples" / "plugins").iterdir()), ids=lambda folder: folder.name)
def test_each_example_has_no_finding_offline(folder):
    report = check_plugin(folder, offline=True, strict=True)
    assert report.passed, report
