"""With `--probe`, the hooks are judged against the real package of the newest version."""

import hashlib

import pytest
from faulty import after_install, package, path_entry, upstream

from vfox_sdk import Router, build_archive

ARCHIVE = build_archive("demo.tar.gz", {"demo-2.0.0/bin/demo": "#!/bin/sh", "demo-2.0.0/src/build.sh": ""})
SETTINGS = {"vfox-sdk.toml": 'platforms = ["linux/amd64"]\nhosts = ["vfox", "mise"]'}
# For the forms of a line, which are read alike on both hosts.
ON_ONE_HOST = {"vfox-sdk.toml": 'platforms = ["linux/amd64"]'}


def must_run(*lines):
    """Each line has DIR for the version's folder."""
    calls = (f"""assert(os.execute(([[{line}]]):gsub("DIR", '"' .. dir .. '"') .. "") == 0)""" for line in lines)
    return after_install("\n".join(calls))


@pytest.fixture
def probe(check):
    def run(changes, archive=ARCHIVE):
        http = Router().get("*.tar.gz", archive).head("*.tar.gz", "").get("*", upstream())
        return check(SETTINGS | changes, http=http, probe=True, versions=1)

    return run


FAULTY = {
    "cd into the stripped top folder": (must_run("cd DIR/demo-2.0.0 && make"), "hooks/post_install.lua:3"),
    "a folder after cd": (must_run("cd DIR && make -C source"), "hooks/post_install.lua:3"),
    "after a true test for another file": (must_run("test -d DIR/src", "cd DIR/old"), "hooks/post_install.lua:4"),
    "in a subshell, with a pipe": (
        ON_ONE_HOST | must_run("(cd DIR/old && make -j$(nproc) | tee log)"),
        "hooks/post_install.lua:3",
    ),
    "in a second shell": (ON_ONE_HOST | must_run("sh -c 'cd DIR/old && make'"), "hooks/post_install.lua:3"),
    "under set -e": (ON_ONE_HOST | must_run("set -e; cd DIR/old; make"), "hooks/post_install.lua:3"),
    "after a look for programs": (
        ON_ONE_HOST
        | after_install(
            """io.popen("command -v cc"):close() os.execute("make --version")
            assert(os.execute('cd "' .. dir .. '/old"') == 0)"""
        ),
        "hooks/post_install.lua:4",
    ),
    "a script": (must_run("sh DIR/build.sh"), "hooks/post_install.lua:3"),
    "a program": (must_run("DIR/demo --version"), "hooks/post_install.lua:3"),
    "a wildcard after mkdir": (must_run("mkdir -p DIR/out", "mv DIR/demo-*/* DIR/out"), "hooks/post_install.lua:4"),
    "a status that is dropped": (
        after_install("""os.execute('chmod +x "' .. dir .. '/demo"')"""),
        "hooks/post_install.lua:3",
    ),
    "a PATH that does not exist": (path_entry('ctx.path .. "/demo/bin"'), "hooks/env_keys.lua:2"),
    "a PATH above bin": (path_entry("ctx.path"), "hooks/env_keys.lua:2"),
    "a PATH that is made and left empty": (
        must_run("mkdir DIR/out") | path_entry('ctx.path .. "/out"'),
        "hooks/env_keys.lua:2",
    ),
}
SOUND = {
    "paths that exist": must_run("cd DIR/src && sh build.sh", "chmod +x DIR/bin/*"),
    "a folder that is made first": must_run("mkdir -p DIR/out/a", "cd DIR/out && ls"),
    "a file that is moved first": must_run("mv DIR/bin DIR/tools", "chmod +x DIR/tools/demo")
    | path_entry('ctx.path .. "/tools"'),
    "a folder that a build leaves": must_run("make", "cd DIR/out") | path_entry('ctx.path .. "/out"'),
    "a line with a second way": must_run("cd DIR/demo-2.0.0 || cd DIR"),
    "a subshell's folder is left again": ON_ONE_HOST
    | must_run("cd DIR && (cd src && chmod +x build.sh) && chmod +x bin/demo"),
    "a second shell that builds": ON_ONE_HOST | must_run("sh -c make", "cd DIR/out"),
    "a second way under set -e": ON_ONE_HOST | must_run("set -e; cd DIR/old || cd DIR"),
    "a hook with a second way": after_install("""if os.execute('cd "' .. dir .. '/old"') ~= 0 then print("new") end"""),
    "a spare entry of the PATH": path_entry('ctx.path .. "/bin" }, { key = "PATH", value = ctx.path .. "/later"'),
    "a test for a folder that is made first": must_run("mkdir -p DIR/out", "test -d DIR/out"),
    "a test for what the user has installed": after_install(
        'assert(os.execute(\'test -f "\' .. os.getenv("HOME") .. \'/cc"\') == 0 or io.open(dir .. "/cc"), "no cc")'
    ),
    "a path from a made-up output": after_install(
        """os.execute('cd "' .. dir .. "/" .. io.popen("ls"):read("*a"):match("%S*") .. '/x"')"""
    ),
    "a path behind a made-up status": after_install(
        """if os.execute("ls old") == 0 then os.execute('cd "' .. dir .. '/old"') end"""
    ),
    "the right checksum": package(f'sha256 = "{hashlib.sha256(ARCHIVE.data).hexdigest()}"'),
}


@pytest.mark.parametrize(("changes", "location"), FAULTY.values(), ids=FAULTY)
def test_a_path_that_the_package_lacks_is_one_finding(probe, changes, location):
    assert [(finding.rule, finding.location) for finding in probe(changes)] == [("missing-path", location)]


@pytest.mark.parametrize("changes", SOUND.values(), ids=SOUND)
def test_a_sound_plugin_passes(probe, changes):
    report = probe(changes)
    assert report.findings == ()
    assert report.passed


def test_the_finding_says_where_the_programs_are(probe):
    (finding,) = probe(path_entry('ctx.path .. "/tools"'))
    assert finding.message.endswith("the package has its programs in `bin`")


def test_the_checksum_of_another_file_is_found(probe):
    assert [finding.rule for finding in probe(package(f'sha256 = "{"0" * 64}"'))] == ["bad-checksum"]


def test_a_package_that_is_cut_short_does_not_install(probe):
    assert [finding.rule for finding in probe({}, ARCHIVE.data[:40])] == ["not-installable"]


def test_a_later_hook_may_refuse_a_platform_that_is_not_declared(probe):
    assert probe(after_install('assert(OS_TYPE == "linux", "no")') | {"vfox-sdk.toml": ""}).findings == ()
