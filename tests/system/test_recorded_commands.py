"""Commands and packages in a recording: each plugin really runs once, and is then replayed with no program."""

import hashlib
import json
import os
import random
import shutil
import subprocess
import tempfile

import pytest
from support import ROOT, cli, needs_posix, read_tree, write_tree

from vfox_sdk import (
    CommandResult,
    CommandStub,
    InputError,
    Router,
    StepError,
    UnmatchedError,
    build_archive,
    create_workspace,
    load_plugin,
    record,
    replay,
    run_tests,
    shell,
    smoke_test,
)
from vfox_sdk.model.platform import native_platform

needs_sh = needs_posix("a POSIX shell")
HOSTS = pytest.mark.parametrize("host", ["vfox", "mise"])
# More than a recording stores, however it is packed.
BULK = random.Random(1).randbytes(70_000)
PRELUDE = """
local function output(line) local pipe = io.popen(line) local text = pipe:read("*a") pipe:close() return text end
local function read(path, how) local file = assert(io.open(path)) local text = file:read(how or "*a") file:close() return text end
local function exists(path) local file = io.open(path) return tostring(file ~= nil and file:close() and true) end
"""


def needs(program):
    return pytest.mark.skipif(os.name != "posix" or not shutil.which(program), reason=f"needs {program} and sh")


class Tool:
    """A tool plugin whose hooks are given as Lua, with `dir` for the version's folder. EnvKeys reports `seen`."""

    def __init__(self, folder):
        self.folder, self.file = folder / "plugin", folder / "recording.json"

    def write(self, install="", seen='"nothing"', package="", available='return { { version = "1.0.0" } }'):
        hooks = {
            "available": f"function PLUGIN:Available() {available} end",
            "pre_install": f"function PLUGIN:PreInstall(ctx) return {{ version = ctx.version, {package} }} end",
            "post_install": f"function PLUGIN:PostInstall(ctx) local dir = ctx.sdkInfo.demo.path\n{install} end",
            "env_keys": f"""function PLUGIN:EnvKeys(ctx)
                local dir = ctx.path:gsub("current.demo$", "sdks/demo/v-1.0.0/demo-1.0.0")
                return {{ {{ key = "PATH", value = dir .. "/bin" }}, {{ key = "SEEN", value = {seen} }} }} end""",
        }
        files = {f"hooks/{name}.lua": PRELUDE + code for name, code in hooks.items()}
        write_tree(self.folder, {"metadata.lua": 'PLUGIN = { name = "demo", version = "1" }', **files})
        return self

    def live(self, http, host="mise", **settings):
        with create_workspace(self.folder, host=host, http=http, **settings) as workspace:
            sdk = workspace.install("latest")
            return workspace.use(sdk.version)["SEEN"].replace(str(workspace.root), "ROOT")

    def record(self, upstream=None, commands=shell, **settings):
        with record(self.file, upstream or Router()) as http:
            return self.live(http, commands=commands, **settings)

    def replay(self, **settings):
        return self.live(replay(self.file), **{"env": {"PATH": ""}, **settings})

    def both(self, upstream=None, **settings):
        """What the plugin saw, which must be the same in the replay."""
        seen = self.record(upstream, **settings)
        assert self.replay(host=settings.get("host", "mise")) == seen
        return seen

    @property
    def document(self):
        return json.loads(self.file.read_bytes())

    @property
    def steps(self):
        return self.document["runs"][0]["commands"]


@pytest.fixture
def tool(tmp_path):
    return Tool(tmp_path)


def sh(line):
    """Lua that runs a line in the version's folder. mise gives EnvKeys another VM, so it all goes through the disk."""
    return f"assert(os.execute('cd \"' .. dir .. '\" && ' .. [[{line}]]) == 0)\n"


def saving(expression):
    return f"local value = {expression} local out = io.open(dir .. '/out', 'w') out:write(value) out:close()\n"


SAVED = 'read(dir .. "/out")'


def package(files, algorithm="sha256", name="demo.tar.gz"):
    """The fields of PreInstall's result, and the upstream that has the archive."""
    archive = build_archive(name, {"demo/bulk": BULK, **{f"demo/{path}": each for path, each in files.items()}})
    fields = f'url = "https://a.test/{name}", {algorithm} = "{hashlib.new(algorithm, archive.data).hexdigest()}"'
    return fields, Router({"*": archive})


# Lines and answers


@needs_sh
@HOSTS
def test_a_command_is_stored_with_placeholders_for_the_folders(tool, host):
    tool.write(saving("""output('echo "' .. dir .. '" "$HOME"')"""), SAVED)
    assert tool.both(host=host).endswith(" ROOT/home\n")
    (step,) = tool.steps
    assert step["line"].startswith('echo "{{root}}/')
    assert step["stdout"][0].endswith(" {{home}}\n")


@needs_sh
def test_text_that_reads_as_a_placeholder_stays_text(tool):
    assert tool.write(saving("output([[printf %s '{{root}} {{\\home}}']])"), SAVED).both() == "{{root}} {{\\home}}"


@needs_sh
def test_one_line_gets_its_answers_in_turn(tool):
    count = """output('echo x >> "$HOME/n"; grep -c x "$HOME/n"')"""
    assert tool.write(saving(f"{count} .. {count} .. {count}"), SAVED).both() == "1\n2\n3\n"


@needs_sh
def test_a_failure_keeps_its_status_and_its_words(tool):
    failure = """tostring(select(2, pcall(require("cmd").exec, "echo locked >&2; exit 3")))"""
    assert "exit status: 3: locked" in tool.write(saving(failure), SAVED).both()


@needs_sh
def test_a_programs_path_is_handed_from_one_command_to_the_next(tool, tmp_path):
    program = write_tree(tmp_path / "bin", {"greet": "#!/bin/sh\necho hello"}) / "greet"
    program.chmod(0o755)
    tool.write('local path = output("command -v greet"):match("%S+")\n' + saving("exists(path) .. output(path)"), SAVED)
    tool.record(env={"PATH": f"{program.parent}:{os.environ['PATH']}"})
    shutil.rmtree(program.parent)
    assert tool.replay() == "truehello\n"
    assert not program.parent.exists()


@needs_sh
@pytest.mark.parametrize("clock", ["os.time()", 'os.date("%Y-%m-%d")'], ids=["seconds", "date"])
def test_a_line_with_the_time_in_it_replays_on_another_day(tool, clock):
    name = f"local name = dir .. '/build-' .. {clock}\n"
    tool.write(name + "os.execute('echo built > ' .. name)\n" + saving("read(name)"), SAVED).record()
    then = tool.steps[0]["line"].rpartition("build-")[2]
    tool.file.write_text(tool.file.read_text().replace(then, "1" + then[1:].replace("1", "2").replace("0", "1")))
    assert tool.replay() == "built\n"


@needs_sh
@HOSTS
def test_a_temporary_file_is_handed_to_a_command_and_read_back(tool, host):
    tool.write("local name = os.tmpname() os.execute('echo hi > ' .. name)\n" + saving("read(name)"), SAVED)
    assert tool.both(host=host) == "hi\n"


def test_a_line_that_spells_out_the_temporary_folder_replays_outside_a_workspace(tool):
    line = f"ls {tempfile.gettempdir()}/cache"
    tool.write(available=f"return {{ {{ version = output([[{line}]]) }} }}")
    with (
        record(tool.file, Router()) as http,
        create_workspace(tool.folder, host="mise", http=http, commands=CommandStub({"*": "1.0.0"})) as workspace,
    ):
        workspace.install("latest")
    with load_plugin(tool.folder, host="mise", http=replay(tool.file)) as plugin:
        assert plugin.available()[0].version == "1.0.0"


def test_a_miss_shows_the_nearest_command(tool):
    tool.write('os.execute("make all") os.execute("strip tool")').record(commands=CommandStub({"*": 0}))
    with pytest.raises(StepError, match="no answer to the command make al\n  the nearest is make all") as failure:
        tool.write('pcall(os.execute, "make al")').replay()
    assert isinstance(failure.value.__cause__, UnmatchedError)


def test_a_stand_in_wins_over_a_replay(tool):
    tool.write(saving('output("who")'), SAVED).record(commands=CommandStub({"who": "recorded"}))
    assert tool.replay(commands=CommandStub({"who": "stub"})) == "stub"


def test_a_replay_poses_as_the_platform_of_its_commands(tool):
    tool.write(saving('output("fetch " .. RUNTIME.osType)'), SAVED)
    other = "darwin" if native_platform().os != "darwin" else "linux"
    tool.record(commands=CommandStub({f"fetch {other}": "fetched"}), os=other)
    assert tool.replay(commands=shell) == "fetched"


def test_a_credential_in_a_line_is_masked_and_any_other_matches(tool):
    tool.write(saving("""output("fetch --header " .. os.getenv("API_TOKEN"))"""), SAVED)
    echo = CommandStub({"*": lambda command: CommandResult(0, command.line)})
    tool.record(commands=echo, env={"API_TOKEN": "k7Qp2vXw9sLm4ZrT"})
    assert "k7Qp2vXw9sLm4ZrT" not in tool.file.read_text()
    assert tool.replay(env={"API_TOKEN": "other"}) == "fetch --header REDACTED"


# What commands leave


@needs_sh
def test_names_kinds_modes_and_links_are_replayed(tool):
    tool.write(
        sh("mkdir -p bin 'a b/empty' && echo x > bin/t && chmod 750 bin/t && ln -s t bin/alias"),
        """require("json").encode({ require("file").stat(dir .. "/bin/t").mode,
            require("file").stat(dir .. "/bin/alias").is_symlink, require("file").exists(dir .. "/a b/empty") })""",
    )
    assert tool.both() == '["750",true,true]'


@needs_sh
@HOSTS
def test_only_what_lua_read_is_stored(tool, host):
    seen = 'read(dir .. "/renamed") .. exists(dir .. "/opened") .. read(dir .. "/long", "*l")'
    made = sh("echo r$((6*7)) > a; echo o$((6*7)) > opened; echo u$((6*7)) > unseen; seq 100000 > long")
    assert tool.write(made + 'os.rename(dir .. "/a", dir .. "/renamed")', seen).both(host=host) == "r42\ntrue1"
    text = tool.file.read_text()
    assert "o42" not in text
    assert "u42" not in text
    assert len(text) < 10_000


@needs_sh
@HOSTS
def test_reading_a_file_that_was_not_read_before_is_a_miss(tool, host):
    tool.write(sh("echo x > f"), 'exists(dir .. "/f")').record(host=host)
    with pytest.raises(StepError, match=r"has only the outline of \{\{root\}\}.*/f; record it again"):
        tool.write(sh("echo x > f"), 'read(dir .. "/f")').replay(host=host)


@needs_sh
def test_a_chmod_keeps_what_lua_wrote_and_a_removal_is_replayed(tool):
    seen = f'{SAVED} .. require("file").stat(dir .. "/out").mode .. exists(dir .. "/d")'
    steps = sh("mkdir d; touch d/f") + sh("chmod 700 out; rm -r d")
    tool.write(saving('"old"') + steps, seen).record()
    assert tool.write(saving('"new"') + steps, seen).replay() == "new700false"


@needs_sh
def test_of_the_home_only_what_lua_looks_at_is_kept(tool):
    made = sh('mkdir "$HOME/cache" && touch "$HOME/cache/log-$$" && echo on > "$HOME/rc"')
    assert tool.write(made, 'read(os.getenv("HOME") .. "/rc")').both() == "on\n"
    assert list(tool.steps[0]["files"]) == ["{{home}}"]
    assert "cache/" not in tool.steps[0]["files"]["{{home}}"]


@needs_sh
def test_lua_writes_into_a_folder_that_a_command_made_in_the_home(tool):
    write = 'local file = assert(io.open(os.getenv("HOME") .. "/a/b/list", "w")) file:write("kept") file:close()'
    assert tool.write(sh('mkdir -p "$HOME/a/b"') + write, 'read(os.getenv("HOME") .. "/a/b/list")').both() == "kept"


@needs_sh
def test_a_folder_that_lua_moves_out_of_the_temporary_one_is_kept_whole(tool):
    move = 'assert(os.rename(os.getenv("TMPDIR") .. "/work", dir .. "/share"))'
    made = sh('mkdir -p "$TMPDIR/work/doc" && echo text > "$TMPDIR/work/doc/page"')
    assert tool.write(made + move, 'read(dir .. "/share/doc/page")').both() == "text\n"


@needs_sh
def test_a_replay_changes_no_file_outside_its_workspace(tool, tmp_path):
    outside = tmp_path / "notes"
    tool.write(sh(f"echo recorded > {outside}"), f'read("{outside}")').record()
    outside.write_text("the user's")
    assert tool.replay() == "recorded\n"
    assert outside.read_text() == "the user's"


@needs_sh
def test_the_same_outcome_gives_the_same_file(tool):
    tool.write(
        sh("mkdir b a && touch b/2 b/1 && echo took $$ ms >&2") + "os.execute('touch ' .. os.tmpname())"
    ).record()
    first = tool.file.read_bytes()
    tool.record()
    assert tool.file.read_bytes() == first
    tool.file.unlink()
    tool.record()
    assert tool.file.read_bytes() == first


def test_recording_again_takes_new_answers_and_keeps_other_runs(tool):
    tool.write(saving('output("a")'), SAVED).record(commands=CommandStub({"a": "old"}))
    tool.write(saving('output("b")'), SAVED).record(commands=CommandStub({"b": "kept"}))
    tool.write(saving('output("a")'), SAVED).record(commands=CommandStub({"a": "new"}))
    assert tool.write(saving('output("a") .. output("b")'), SAVED).replay() == "newkept"
    assert len(tool.document["runs"]) == 2


# Packages


@HOSTS
@pytest.mark.parametrize("algorithm", ["sha256", "md5"])
def test_a_large_package_is_not_stored_and_still_verifies(tool, host, algorithm):
    fields, upstream = package({"VERSION": "1.0.0"}, algorithm)
    assert tool.write(package=fields, seen='read(dir .. "/VERSION")').both(upstream, host=host) == "1.0.0"
    assert sum(len(data) for name, data in read_tree(tool.file.parent).items() if "recording" in name) < 2000
    with pytest.raises(StepError, match="checksum error"):
        tool.write(package=f'url = "https://a.test/demo.tar.gz", {algorithm} = "{"0" * 64}"').replay(host=host)


def test_an_outline_serves_only_the_host_that_unpacked_it(tool):
    fields, upstream = package({})
    tool.write(package=fields).record(upstream)
    with pytest.raises(StepError, match=r"no outline of demo\.tar\.gz for an install on vfox"):
        tool.replay(host="vfox")
    tool.record(upstream, host="vfox")
    assert tool.replay(host="vfox") == tool.replay(host="mise") == "nothing"


def test_a_damaged_package_fails_the_replay_too(tool):
    with pytest.raises(StepError, match="cannot unpack"):
        tool.write(package='url = "https://a.test/demo.zip"').record(Router({"*": BULK}))
    with pytest.raises(StepError, match="cannot unpack"):
        tool.replay()


def test_a_large_download_that_lua_reads_is_stored(tool):
    fetch = 'require("http").download_file({ url = "https://a.test/index" }, dir .. "/index")'
    assert tool.write(fetch, 'read(dir .. "/index"):sub(-3)').both(Router({"*": "x" * 70_000 + "end"})) == "end"


@needs_sh
def test_lua_unpacks_what_a_command_has_fetched(tool):
    pack = sh("mkdir p && echo 7 > p/VERSION && tar czf a.tar.gz p && rm -r p")
    tool.write(pack + 'require("archiver").decompress(dir .. "/a.tar.gz", dir)', 'read(dir .. "/p/VERSION")')
    assert tool.both() == "7\n"


@needs_sh
def test_a_large_outline_is_stored_once_and_made_only_where_lua_looks(tool):
    names = [f"lib/part{number % 3}/module_{number}.py" for number in range(900)]
    fields, upstream = package(dict.fromkeys(names, ""))
    steps = sh("cp -r lib copy && rm copy/part1/module_4.py") + sh("mv lib moved && ln -s moved/part2 link")
    looks = 'exists(dir .. "/last/module_4.py") .. exists(dir .. "/link/module_5.py") .. exists(dir .. "/lib")'
    tool.write(
        steps + 'assert(os.rename(dir .. "/copy/part1", dir .. "/last"))',
        f'{looks} .. #require("file").list(dir .. "/last")',
        fields,
    )
    assert tool.both(upstream) == "falsetruefalse299"
    assert tool.file.read_text().count("module_3.py") == 1
    with create_workspace(tool.folder, host="mise", http=replay(tool.file)) as workspace:
        workspace.install("1.0.0")
        assert len(read_tree(workspace.root)) < 400


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        pytest.param({"../": {}}, "not inside its folder", id="parent"),
        pytest.param({"links": {"a/b": "c"}}, "not inside its folder", id="slash"),
        pytest.param({"999": "a"}, "can't have '999'", id="mode"),
        pytest.param({"a/": "nowhere"}, "is not an outline", id="reference"),
    ],
)
def test_a_damaged_outline_is_refused(tool, files, problem):
    run = {"platform": "linux/amd64", "commands": [{"line": "x", "files": {"{{root}}": files}}]}
    tool.file.write_text(json.dumps({"format": 2, "exchanges": [], "runs": [run]}))
    with pytest.raises(InputError, match=f"is damaged: .*{problem}"):
        replay(tool.file)


# Stored data

BUILD = sh("mkdir bin && cp configure bin/demo && ln -s demo bin/d && rm -r src && echo fast > mode") + saving(
    'output("echo cc 12")'
)
BUILT = f'read(dir .. "/VERSION") .. read(dir .. "/mode") .. {SAVED} .. exists(dir .. "/src")'


def test_a_recording_of_format_2_from_linux_replays_here(tool):
    shutil.copy(ROOT / "tests/golden/recording-2.json", tool.file)
    (sha256,) = tool.document["packages"]
    tool.write(BUILD, BUILT, f'url = "https://a.test/demo.tar.gz", sha256 = "{sha256}"')
    assert tool.replay() == "1.0.0\nfast\ncc 12\nfalse"


# The other ways in


@needs_sh
def test_a_loaded_plugin_replays_in_other_folders(tmp_path):
    hooks = {
        "hooks/backend_list_versions.lua": "function PLUGIN:BackendListVersions() end",
        "hooks/backend_exec_env.lua": "function PLUGIN:BackendExecEnv() end",
        "hooks/backend_install.lua": f"""{PRELUDE} function PLUGIN:BackendInstall(ctx)
            os.execute("echo ok > " .. ctx.install_path .. "/f") assert(read(ctx.install_path .. "/f") == "ok\\n")
            return {{}} end""",
    }
    plugin = write_tree(tmp_path / "plugin", {"metadata.lua": 'PLUGIN = { name = "b", version = "1" }', **hooks})
    with record(tmp_path / "r.json") as http, load_plugin(plugin, http=http, commands=shell) as loaded:
        loaded.backend_install("t", "1", write_tree(tmp_path / "first", {}), tmp_path / "downloads")
    with load_plugin(plugin, http=replay(tmp_path / "r.json"), env={}) as loaded:
        loaded.backend_install("t", "1", write_tree(tmp_path / "second", {}), tmp_path / "downloads")
        assert loaded.activity == [f"$ echo ok > {tmp_path}/second/f -> exit status 0"]


@HOSTS
def test_one_hook_replays_from_the_recording_of_a_whole_life(tool, host):
    tool.write('assert(output("build " .. dir) == "built")').record(commands=CommandStub({"*": "built"}), host=host)
    with load_plugin(tool.folder, host=host, http=replay(tool.file), commands=shell) as plugin:
        plugin.call("PostInstall", plugin.make_context("PostInstall", version="1.0.0"))
        assert len(plugin.commands) == 1


def test_a_lua_test_gets_recorded_commands(tool):
    tool.write('os.execute("make")', available='return { { version = output("newest") } }')
    tool.record(commands=CommandStub({"newest": "4.2", "make": 0}))
    test = 'assert(require("vfox.test").load():Available({})[1].version == "4.2")'
    write_tree(tool.folder, {"tests/list_test.lua": test, "vfox-sdk.toml": 'hosts = ["vfox", "mise"]'})
    assert run_tests(tool.folder, replay=tool.file).passed


# Real programs


@needs("git")
def test_real_git_lists_versions_through_run(tool, tmp_path):
    script = "git init -q && git -c user.name=a -c user.email=a@a.test commit -qm a --allow-empty && git tag v1.4.0"
    origin = write_tree(tmp_path / "origin", {})
    subprocess.run(script, shell=True, cwd=origin, check=True)
    tool.write(available=f'return {{ {{ version = output("git ls-remote --tags {origin}"):match("tags/v(%S+)") }} }}')
    arguments = ("plugin", "run", tool.folder, "Available", "--json", "--host", "vfox")
    recorded = cli(*arguments, "--record", tool.file)
    shutil.rmtree(origin)
    assert json.loads(recorded.stdout)[0]["version"] == "1.4.0"
    assert cli(*arguments, "--replay", tool.file, env={"PATH": ""}).stdout == recorded.stdout


def smoke_twice(tool, command, upstream=None):
    """What the installed program printed in a real smoke test and in its replay, and the replay's notes."""
    shown = []
    with (
        record(tool.file, upstream) as http,
        create_workspace(tool.folder, host="mise", http=http, commands=shell) as real,
    ):
        smoke_test(real, command=command, show=lambda stdout, _: shown.append(stdout))
    with create_workspace(tool.folder, host="mise", http=replay(tool.file), env={"PATH": ""}) as replayed:
        return shown, smoke_test(replayed, command=command, show=lambda stdout, _: shown.append(stdout)).notes


@needs("make")
def test_real_make_builds_a_package(tool):
    makefile = "bin/demo: demo.in\n\tmkdir -p bin && sed s/VERSION/1.0.0/ demo.in > $@ && chmod +x $@\n"
    fields, upstream = package({"Makefile": makefile, "demo.in": "#!/bin/sh\necho demo VERSION\n"})
    shown, notes = smoke_twice(tool.write(sh("make -s"), package=fields), ["demo"], upstream)
    assert shown == ["demo 1.0.0\n"] * 2
    assert notes == ("`demo` was not run: that output is from the recording.",)


@needs("npm")
def test_real_npm_installs_from_a_registry(tool, server):
    manifest = {"name": "demo", "version": "1.0.0", "bin": {"demo": "cli.js"}}
    files = {"package/package.json": json.dumps(manifest), "package/cli.js": "#!/bin/sh\necho from npm\n"}
    versions = {"1.0.0": {**manifest, "dist": {"tarball": f"{server.url}/demo.tgz"}}}
    server.routes["/demo"] = json.dumps({"name": "demo", "dist-tags": {"latest": "1.0.0"}, "versions": versions})
    server.routes["/demo.tgz"] = build_archive("demo.tgz", files).data
    options = f"--registry {server.url} --noproxy 127.0.0.1 --no-audit --no-fund --no-update-notifier"
    shown, _ = smoke_twice(tool.write(sh(f"npm install --global --prefix . {options} demo@1.0.0")), ["demo"])
    assert shown == ["from npm\n"] * 2
    assert "_cacache" not in tool.file.read_text()
