"""One mistake gives one finding, with every rule at work."""

import pytest
from faulty import after_install, available, hook, package, path_entry

ON_BOTH = {"vfox-sdk.toml": 'hosts = ["vfox", "mise"]\nplatforms = ["linux/amd64"]'}
MISTAKES = {
    "a module that is not required": ("undefined-global", package(before="json.decode('1')") | ON_BOTH),
    "a function that is missing": ("undefined-function", available("up.nothing()") | ON_BOTH),
    "a field that crashes a later line": (
        "unknown-field",
        after_install('local path = ctx.path\nprint(path .. "/bin")'),
    ),
    "a field whose test refuses": ("unknown-field", after_install('if not ctx.path then\nerror("no folder") end')),
    "os.exit in every call": ("os-exit", after_install("os.exit(1)")),
    "mise's modules on vfox": (
        "missing-module",
        path_entry("ctx.path", 'require("file")') | hook("PreUninstall", 'require("cmd")'),
    ),
    "a crash in the install hook": ("not-installable", package(before="print(#nil)")),
    "one processor for all": ("wrong-platform", package(url='up.url .. "/demo-" .. OS_TYPE .. "-x86_64.zip"')),
}


@pytest.mark.parametrize(("rule", "changes"), MISTAKES.values(), ids=MISTAKES)
def test_one_mistake_is_one_finding(check, rule, changes):
    assert [finding.rule for finding in check(changes, versions=1)] == [rule]


FOR_UNIX = (
    package(url='up.url .. "/demo-" .. (OS_TYPE == "darwin" and "macos" or "linux") .. ".zip"')
    | after_install("""os.execute("chmod +x '" .. dir .. "/demo'")""")
    | hook("PreUninstall", 'os.execute("rm -f cache")')
)


def test_a_plugin_for_unix_is_told_once_to_declare_its_platforms(check):
    (finding,) = check(FOR_UNIX, versions=1)
    assert finding.message.startswith("it can only work on Unix, and declares no `platforms`")
    assert finding.severity == "error"


def test_the_advice_to_declare_the_platforms_mends_it(check):
    (finding,) = check(FOR_UNIX, versions=1)
    setting = finding.fix.split("`")[1]
    assert check(FOR_UNIX | {"vfox-sdk.toml": setting}, versions=1, strict=True).passed


def test_a_plugin_that_builds_from_source_gets_only_a_warning(check):
    (finding,) = check(after_install('os.execute("./configure && make")'), versions=1)
    assert (finding.rule, finding.severity) == ("unix-command", "warning")
