"""Workspaces and `plugin smoke` on vfox."""

import errno
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import (
    KINDS,
    cli,
    ends,
    needs_posix,
    needs_symlinks,
    program,
    python_line,
    read_tree,
    serve_upstream,
    write_tree,
)

from vfox_sdk import (
    CommandStub,
    InputError,
    PluginError,
    Router,
    RunError,
    StepError,
    build_archive,
    create_plugin,
    create_workspace,
    shell,
)
from vfox_sdk.model.text import lua_string

TOOL = build_archive("tool.tar.gz", program("top/bin/tool", "hello"))
(TOOL_FILE,) = program("bin/tool", "")
ENV_KEYS = 'function PLUGIN:EnvKeys(ctx) return { { key = "PATH", value = ctx.path .. "/bin" } } end\n'


def installing(fields, more=""):
    return f"function PLUGIN:PreInstall(ctx) return {{ version = ctx.version, {fields} }} end\n{ENV_KEYS}{more}"


def installed_files(workspace):
    return set(read_tree(workspace.root / "sdks"))


@pytest.fixture
def tool_workspace(make_plugin):
    plugin = make_plugin(installing(f'url = "https://a.test/tool.tar.gz", sha256 = "{TOOL.sha256}"'))
    with create_workspace(plugin, http=Router({"*": TOOL})) as workspace:
        yield workspace


def test_an_install_with_additions(make_plugin, server):
    server.routes |= {"/get": (302, "", {"Location": "/tool.tar.gz"}), "/tool.tar.gz": TOOL.data, "/extra": "text"}
    fields = f"""url = "{server.url}/get", sha512 = "{TOOL.digest("sha512")}", headers = {{ ["X-Key"] = "k" }},
        addition = {{ {{ name = "extra", version = "2", url = "{server.url}/extra#/extra.txt" }}, {{ name = "bare" }} }}"""
    hook = 'function PLUGIN:Fingerprint(ctx) io.open(ctx.path .. "/printed", "w"):close() end'
    with create_workspace(make_plugin(installing(fields, hook))) as workspace:
        sdk = workspace.install("latest")
        assert sdk.version == "1.0.0"
        assert Path(sdk.path) == workspace.root / "sdks/probe/v-1.0.0/probe-1.0.0"
        assert sorted(os.listdir(Path(sdk.path).parent)) == ["add-bare", "add-extra-2", "probe-1.0.0"]
        assert set(read_tree(Path(sdk.path))) == {TOOL_FILE, "printed"}
        assert read_tree(Path(sdk.path).with_name("add-extra-2")) == {"extra.txt": b"text"}
        assert [headers.get("X-Key") for _, _, headers in server.seen] == ["k", "k", None]

        assert workspace.install("1.0.0") == workspace.install("latest") == sdk
        assert len(server.seen) == 3
        workspace.uninstall("1.0.0")
        assert installed_files(workspace) == set()
    assert not workspace.root.exists()


def test_commands_have_a_home_and_a_temporary_folder_of_their_own(make_plugin):
    code = "import pathlib, tempfile; (pathlib.Path.home() / 'a').touch(); pathlib.Path(tempfile.gettempdir(), 'b').touch()"
    hook = f"function PLUGIN:PostInstall() assert(os.execute({lua_string(python_line(code))}) == 0) end"
    with create_workspace(make_plugin(hook), commands=shell) as workspace:
        workspace.install("1")
        assert set(read_tree(workspace.root)) == {"home/a", "tmp/b"}


def test_use_gives_the_whole_environment(make_plugin):
    hooks = """
    function PLUGIN:PreUse(ctx)
        return { version = ctx.version == "alias" and ctx.installedSdks["1.0.0"].path:match("v%-([%d.]*)$") or nil }
    end
    function PLUGIN:EnvKeys(ctx)
        local main = { key = "PATH", value = ctx.main.path }
        return { main, { key = "A", value = 1 }, { key = "PATH", value = "second" }, main, { key = "A", value = 2 } }
    end"""
    env = {"PATH": "system", "VFOX_HOME": "/mine", "MY_TOKEN": "s3cret-value"}
    with create_workspace(make_plugin(hooks), env=env) as workspace:
        workspace.install("1.0.0")
        used = workspace.use("alias")
        assert used["PATH"].split(os.pathsep) == [str(workspace.root / "current" / "probe"), "second", "system"]
        assert used["A"] == "2"
        assert used["HOME"] == str(workspace.root / "home")
        assert "VFOX_HOME" not in used
        assert "s3cret" not in repr(used)


def test_a_program_of_the_version_in_use_runs(tool_workspace):
    tool_workspace.install("1")
    tool_workspace.use("1")
    assert tool_workspace.run(["tool", "you"]).stdout == "hello you\n"


def test_a_program_gets_its_folder_and_its_arguments_with_no_shell(tool_workspace):
    code = "import os, sys; print(sys.argv[1], os.path.basename(os.getcwd())); print('warn', file=sys.stderr)"
    output = tool_workspace.run([sys.executable, "-c", code, "$a %b% c"], cwd="home")
    assert output.stdout == "$a %b% c home\n"
    assert output.stderr == "warn\n"


def test_after_the_install_hooks_see_only_the_additions_that_vfox_finds(make_plugin):
    fields = 'addition = { { name = "same", version = "1.0", note = "n" }, { name = "other", version = "2" }, { name = "bare" } }'
    hooks = """
    local function names(ctx)
        local found = {}
        for name in pairs(ctx.sdkInfo) do table.insert(found, name) end
        table.sort(found)
        return table.concat(found, " ")
    end
    function PLUGIN:PostInstall(ctx) assert(names(ctx) == "bare other probe same") end
    function PLUGIN:EnvKeys(ctx) return { { key = "SEEN", value = names(ctx) } } end
    function PLUGIN:PreUninstall(ctx) error("saw " .. names(ctx) .. ".") end"""
    with create_workspace(make_plugin(installing(fields, hooks))) as workspace:
        workspace.install("1.0")
        assert workspace.use("1.0")["SEEN"] == "add-same probe"
        with pytest.raises(StepError, match=r"saw add-same probe\."):
            workspace.uninstall("1.0")


@pytest.mark.parametrize(("headers", "agent"), [("", "Go-http-client/1.1"), ('["user-agent"] = "own"', "own")])
def test_a_download_has_a_user_agent(make_plugin, server, headers, agent):
    server.routes["/tool"] = ""
    with create_workspace(
        make_plugin(installing(f'url = "{server.url}/tool", headers = {{ {headers} }}'))
    ) as workspace:
        workspace.install("1")
    (_, _, sent), *_ = server.seen
    assert sent["User-Agent"] == agent


@pytest.mark.parametrize(("typed", "version"), [("1", "1.10"), ("1.9", "1.9"), ("latest", "11.0")])
def test_use_takes_the_newest_with_a_prefix(tool_workspace, typed, version):
    for each in ("1.9", "1.10", "11.0"):
        write_tree(Path(tool_workspace.install(each).path), {"bin/version": each})
    entry = tool_workspace.use(typed)["PATH"].split(os.pathsep)[0]
    assert Path(entry, "version").read_text() == version
    with pytest.raises(InputError, match=r"1\.1 is not installed"):
        tool_workspace.use("1.1")


@pytest.mark.parametrize(
    ("answer", "step", "cause"),
    [
        ((200, TOOL.data + b"x", {}), "verify", "checksum error"),
        ((404, "", {}), "download", "HTTP 404"),
        ((200, TOOL.data[:20], {"Content-Length": len(TOOL.data)}), "download", "cut off"),
        ("corrupt", "unpack", "cannot unpack"),
        ("command", "PostInstall", "make failed"),
        ("disk", "download", "no space left"),
    ],
)
def test_a_failed_install_leaves_nothing_and_a_second_try_works(make_plugin, server, monkeypatch, answer, step, cause):
    checksum = "" if answer == "corrupt" else TOOL.sha256
    hook = 'function PLUGIN:PostInstall() assert(os.execute("make") == 0, "make failed") end'
    plugin = make_plugin(installing(f'url = "{server.url}/tool.tar.gz", sha256 = "{checksum}"', hook))
    server.routes["/tool.tar.gz"] = (
        answer if isinstance(answer, tuple) else b"junk" if answer == "corrupt" else TOOL.data
    )

    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with create_workspace(plugin, commands=CommandStub().add("make", int(answer == "command"), 0)) as workspace:
        with monkeypatch.context() as patch, pytest.raises(StepError, match=f"^{step} failed.*{cause}") as caught:
            patch.setattr(os, "replace", full_disk if answer == "disk" else os.replace)
            workspace.install("1")
        assert caught.value.step == step
        assert list(workspace.root.glob("sdks/probe/*")) == []
        server.routes["/tool.tar.gz"] = TOOL.data
        workspace.install("1")
        assert installed_files(workspace) == {f"probe/v-1/probe-1/{TOOL_FILE}"}


@pytest.mark.parametrize(
    ("lua", "version", "words"),
    [
        ("", "../../../../x", "can't be the name of a folder"),
        (installing('addition = { { name = "../x" } }'), "1", "can't be the name of a folder"),
        (installing('url = "https://a.test/#/../.."'), "1", "names no file"),
        (installing('url = "missing.zip"'), "1", "copy failed.*no such file"),
        ("function PLUGIN:PreInstall() return {} end", "1", "no version to install"),
        ("function PLUGIN:Available() return {} end", "latest", "lists no version"),
    ],
)
def test_what_can_not_be_installed(make_plugin, lua, version, words):
    with create_workspace(make_plugin(lua), http=Router({"*": ""})) as workspace:
        with pytest.raises(StepError, match=words):
            workspace.install(version)
        assert list(workspace.root.glob("sdks/probe/*")) == []


@pytest.mark.parametrize("name", ["folder", "folder/file.zip"])
def test_a_local_path_is_copied_as_it_is(make_plugin, tmp_path, name):
    write_tree(tmp_path, {"folder/file.zip": "data"})
    with create_workspace(make_plugin(installing(f"url = [[{tmp_path / name}]]"))) as workspace:
        assert read_tree(Path(workspace.install("1").path)) == read_tree(tmp_path / "folder") == {"file.zip": b"data"}


def test_hooks_that_stop_use_and_uninstall(make_plugin):
    with create_workspace(
        make_plugin('function PLUGIN:EnvKeys() end function PLUGIN:PreUninstall() error("keep") end')
    ) as workspace:
        sdk = workspace.install("1")
        with pytest.raises(StepError, match="no environment variable"):
            workspace.use("1")
        with pytest.raises(StepError, match="keep"):
            workspace.uninstall("1")
        assert os.path.isdir(sdk.path)


@pytest.mark.parametrize("host", ["vfox", "mise"])
def test_a_file_that_a_hook_leaves_open_is_removed(tmp_path, host):
    hooks = {
        "available": 'function PLUGIN:Available() return { { version = "2" }, { version = "1" } } end',
        "pre_install": "function PLUGIN:PreInstall(ctx) return { version = ctx.version } end",
        "env_keys": "function PLUGIN:EnvKeys() return {} end",
        "post_install": """function PLUGIN:PostInstall(ctx)
            LEFT = assert(io.open(ctx.sdkInfo.probe.path .. "/open", "w"))
            LEFT:write("text")
            assert(ctx.sdkInfo.probe.path:sub(-1) == "1", "the real cause")
        end""",
    }
    files = {f"hooks/{name}.lua": code for name, code in hooks.items()}
    plugin = write_tree(tmp_path / "probe", {"metadata.lua": 'PLUGIN = { name = "probe", version = "1" }', **files})
    with create_workspace(plugin, host=host) as workspace:
        with pytest.raises(StepError, match="the real cause"):
            workspace.install("2")
        assert list(workspace.root.rglob("open")) == []
        assert Path(workspace.install("1").path, "open").read_text() == "text"
        workspace.uninstall("1")
        assert list(workspace.root.rglob("open")) == []


def test_a_failed_run_says_everything(tool_workspace):
    command = (sys.executable, "-c", "import sys; print('out'); print('warn', file=sys.stderr); sys.exit(3)")
    with pytest.raises(RunError, match=r"exited with status 3\nstdout: out\nstderr: warn") as failed:
        tool_workspace.run(command)
    assert failed.value.command == command
    assert failed.value.status == 3
    assert failed.value.stderr == "warn\n"
    assert isinstance(failed.value.__cause__, subprocess.CalledProcessError)


def test_a_run_that_times_out_leaves_no_child(tool_workspace):
    sleep = "[sys.executable, '-S', '-c', 'import time; time.sleep(100)']"
    code = f"import subprocess, sys; child = subprocess.Popen({sleep}); print(child.pid, flush=True); child.wait()"
    with pytest.raises(RunError, match="timed out") as slow:
        tool_workspace.run([sys.executable, "-S", "-c", code], timeout=3)
    assert isinstance(slow.value.__cause__, subprocess.TimeoutExpired)
    assert ends(slow.value.stdout)


def test_a_program_in_the_current_folder_does_not_stand_in(tool_workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path / "here", program("tool", "stand-in")))
    with pytest.raises(RunError, match="no executable tool"):
        tool_workspace.run(["tool"])
    tool_workspace.install("1")
    tool_workspace.use("1")
    assert tool_workspace.run(["tool", "you"]).stdout == "hello you\n"


def test_a_path_to_a_program_needs_no_ending(tool_workspace):
    sdk = tool_workspace.install("1")
    assert tool_workspace.run(["bin/tool", "you"], cwd=sdk.path).stdout == "hello you\n"


def test_a_program_that_can_not_start(tool_workspace):
    with pytest.raises(RunError, match="no executable nothing"):
        tool_workspace.run(["nothing"])
    with pytest.raises(InputError, match="as a list"):
        tool_workspace.run("tool x")


@needs_posix("modes")
def test_a_program_without_execute_permission_is_named(tool_workspace):
    Path(tool_workspace.install("1").path, TOOL_FILE).chmod(0o644)
    tool_workspace.use("1")
    with pytest.raises(RunError, match="tool is not executable"):
        tool_workspace.run(["tool"])


@needs_symlinks
def test_cleanup_follows_no_link_and_can_be_repeated(tool_workspace, tmp_path):
    outside = write_tree(tmp_path / "outside", {"file": "safe"})
    locked = write_tree(tool_workspace.root / "locked", {"inner/file": ""})
    (locked / "link").symlink_to(outside)
    for folder in (locked / "inner", locked):
        folder.chmod(0o500)
    tool_workspace.cleanup()
    tool_workspace.cleanup()
    assert not tool_workspace.root.exists()
    assert read_tree(outside) == {"file": b"safe"}
    with pytest.raises(InputError, match="cleaned up"):
        tool_workspace.install("1")


def test_a_failed_set_up_cleans_up(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(PluginError):
        create_workspace(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_twenty_workspaces_in_threads(make_plugin):
    hook = 'function PLUGIN:PostInstall(ctx) io.open(os.getenv("HOME") .. "/" .. ctx.sdkInfo.probe.version, "w"):close() end'
    plugin, http = make_plugin(installing('url = "https://a.test/tool.tar.gz"', hook)), Router({"*": TOOL})

    def install(version):
        with create_workspace(plugin, http=http, env={}) as workspace:
            workspace.install(version)
            return set(read_tree(workspace.root))

    versions = list(map(str, range(20)))
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(install, versions)) == [
            {f"home/{v}", f"sdks/probe/v-{v}/probe-{v}/{TOOL_FILE}"} for v in versions
        ]


@pytest.mark.parametrize("kind", KINDS)
def test_smoke_on_each_template_then_replayed(tmp_path, server, kind):
    plugin = create_plugin(tmp_path / "vfox-demo", template=kind, data=serve_upstream(server, kind)).path
    for option in ("--record", "--replay"):
        done = cli(
            "plugin",
            "smoke",
            plugin,
            option,
            tmp_path / "r.json",
            "--",
            "demo",
            "--hi",
            env={"VFOX_DEMO_MIRROR": server.url},
        )
        assert "demo 1.2.0 says --hi\n" in done.stdout, done.stderr
        steps = [
            "Available",
            "PreInstall",
            "download",
            "verify",
            "unpack",
            "PostInstall",
            "EnvKeys",
            "check PATH",
            "run",
            "delete",
        ]
        assert re.findall("==> (.*?):", done.stdout) == steps
        assert done.returncode == 0
        server.routes.clear()


def test_smoke_shows_where_the_executables_are(make_plugin, server, tmp_path):
    server.routes["/a.zip"] = build_archive("a.zip", {"README": "", **program("tool-1/bin/tool", "")}).data
    done = cli(
        "plugin",
        "smoke",
        make_plugin(installing(f'url = "{server.url}/a.zip"')),
        "--version",
        "1",
        "--keep",
        env={"TMPDIR": tmp_path, "TMP": tmp_path},
    )
    assert done.returncode == 1
    assert "no checksum" in done.stderr
    assert (
        "The version unpacked as:\n  README\n  tool-1/\n    bin/\nExecutables are in:\n  <path>/tool-1/bin: tool"
        in done.stderr
    )
    assert Path(done.stdout.rpartition("Kept the workspace: ")[2].strip(), "sdks", "probe", "v-1").is_dir()
