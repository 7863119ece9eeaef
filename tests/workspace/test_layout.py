"""`plugin smoke` checks that the `PATH` holds a program, for this platform or another."""

import gzip
import struct

import pytest
from support import cli, needs_posix, write_tree

from vfox_sdk import InputError, Router, StepError, build_archive, create_workspace, shell, smoke_test
from vfox_sdk.model.platform import Platform, native_platform


def elf(machine):
    return b"\x7fELF\x02\x01".ljust(18, b"\0") + struct.pack("<H", machine) + bytes(60)


def mach_o(machine):
    return b"\xcf\xfa\xed\xfe" + struct.pack("<I", machine) + bytes(60)


def portable_executable(machine):
    return b"MZ".ljust(0x3C, b"\0") + struct.pack("<I", 0x40) + b"PE\0\0" + struct.pack("<H", machine)


LINUX_AMD64, LINUX_ARM64 = elf(62), elf(183)
DARWIN_AMD64, DARWIN_ARM64 = mach_o(0x1000007), mach_o(0x100000C)
WINDOWS_AMD64, WINDOWS_ARM64 = portable_executable(0x8664), portable_executable(0xAA64)
# Some platform that this machine is not.
OTHER = Platform("darwin", "arm64") if native_platform().os != "darwin" else Platform("linux", "arm64")
SCRIPT = "#!/bin/sh\n"


@pytest.fixture
def smoke(make_plugin):
    """Runs smoke for a platform on a download with this name and content, and gives the commands that were skipped."""

    def run(platform, name, content, entry='ctx.path .. "/bin"', more=""):
        plugin = make_plugin(f"""
            function PLUGIN:PreInstall(ctx) return {{ version = ctx.version, url = "https://a.test/{name}" }} end
            function PLUGIN:EnvKeys(ctx) return {{ {{ key = "PATH", value = {entry} }} }} end {more}""")
        body = build_archive(name, content).data if isinstance(content, dict) else content
        system, arch = str(platform).split("/")
        with create_workspace(plugin, os=system, arch=arch, http=Router({"*": body}), commands=shell) as workspace:
            smoke_test(workspace)
            return [command.line for command in workspace.skipped_commands]

    return run


@pytest.mark.parametrize(
    ("platform", "name", "content"),
    [
        ("linux/arm64", "tool", LINUX_ARM64),
        ("linux/arm64", "tool", SCRIPT),
        ("darwin/arm64", "tool", DARWIN_ARM64),
        ("darwin/arm64", "tool", DARWIN_AMD64),
        ("darwin/amd64", "tool", b"\xca\xfe\xba\xbe" + bytes(60)),
        ("windows/arm64", "tool.exe", WINDOWS_AMD64),
        ("windows/amd64", "TOOL.CMD", "@echo off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "binary",
)
def test_a_program_for_the_platform_passes(smoke, platform, name, content):
    assert smoke(platform, "a.zip", {"top/bin/README": b"\0", f"top/bin/{name}": content}) == []


@pytest.mark.parametrize(
    ("platform", "name", "content", "reason"),
    [
        ("linux/arm64", "tool", LINUX_AMD64, "is built for linux/amd64"),
        ("darwin/arm64", "tool", LINUX_ARM64, "is built for linux/arm64"),
        ("darwin/amd64", "tool", DARWIN_ARM64, "is built for darwin/arm64"),
        ("windows/amd64", "tool.exe", WINDOWS_ARM64, "is built for windows/arm64"),
        ("windows/amd64", "tool", WINDOWS_AMD64, "does not end with .exe"),
        ("linux/arm64", "tool", "<html>Not Found</html>", "is no program"),
        ("windows/amd64", "tool.exe", "<!DOCTYPE html>", "is no program"),
        ("linux/arm64", "LICENSE-MIT", "Permission is granted", "is no program"),
        ("linux/arm64", "tool.cmd", "@echo off", "is no program"),
        ("linux/arm64", "libtool.so.1", LINUX_ARM64, "is a library"),
        ("darwin/arm64", "tool", b"\x7fELF", "is built for linux"),
    ],
    ids=lambda value: value if isinstance(value, str) else "binary",
)
def test_any_other_file_fails(smoke, platform, name, content, reason):
    with pytest.raises(StepError, match=f"no PATH entry holds a program for {platform}\n  {name} {reason}"):
        smoke(platform, "a.zip", {f"top/bin/{name}": content})


def test_a_gzip_file_that_was_never_unpacked_fails(smoke):
    with pytest.raises(StepError, match=r"tool\.gz is still packed"):
        smoke(native_platform(), "tool.gz", gzip.compress(LINUX_AMD64), entry="ctx.path")


@needs_posix("modes")
def test_a_bare_download_needs_execute_permission(smoke):
    with pytest.raises(StepError, match="tool has no execute permission"):
        smoke(OTHER, "tool", SCRIPT, entry="ctx.path")


def test_commands_for_another_platform_are_recorded_and_not_run(smoke, tmp_path):
    hook = f'function PLUGIN:PostInstall() os.execute([[chmod +x tool > "{tmp_path / "ran"}"]]) end'
    (skipped,) = smoke(OTHER, "tool", SCRIPT, entry="ctx.path", more=hook)
    assert skipped.startswith("chmod +x tool")
    assert not (tmp_path / "ran").exists()


def test_a_skipped_command_leaves_the_layout_open(smoke):
    hook = 'function PLUGIN:PostInstall() os.execute("make install") end'
    with pytest.raises(StepError, match=r"(?s)no such folder.*skipped commands might fix that.*make install"):
        smoke(OTHER, "a.zip", {"top/Makefile": ""}, more=hook)


def test_a_hook_that_fails_after_a_skipped_command_leaves_it_open_too(smoke):
    hook = 'function PLUGIN:PostInstall() os.execute("tar xf a") assert(io.open("unpacked")) end'
    with pytest.raises(StepError, match=r"(?s)PostInstall failed.*skipped commands might fix that.*tar xf a"):
        smoke(OTHER, "tool", SCRIPT, more=hook)


@pytest.mark.parametrize("platform", ["macos/arm64", "linux/x64"])
def test_a_platform_that_no_host_names_is_refused(smoke, platform):
    with pytest.raises(InputError, match="Go's names are"):
        smoke(platform, "tool", SCRIPT)


def test_a_plugin_may_tell_windows_by_its_separator_and_variable(smoke):
    entry = """package.config:sub(1, 1) == "\\\\" and os.getenv("OS") == "Windows_NT" and ctx.path or "none" """
    assert smoke("windows/arm64", "a.zip", {"top/tool.exe": WINDOWS_ARM64}, entry) == []


def test_mises_modules_take_backslashes_for_windows(tmp_path):
    hooks = r"""local file = require("file")
        function PLUGIN:BackendListVersions() return { versions = { "1" } } end
        function PLUGIN:BackendExecEnv() return { env_vars = {} } end
        function PLUGIN:BackendInstall(ctx)
            require("http").download_file({ url = "https://a.test" }, ctx.download_path .. "\\new\\tool-x64")
            file.move(file.glob(ctx.download_path .. "\\new\\*")[1], file.join_path(ctx.install_path, "bin", "t.exe"))
            return {}
        end"""
    files = dict.fromkeys((f"hooks/backend_{name}.lua" for name in ("list_versions", "install", "exec_env")), hooks)
    plugin = write_tree(tmp_path, files | {"metadata.lua": 'PLUGIN = { name = "demo", version = "1" }'})
    with create_workspace(plugin, os="windows", arch="arm64", http=Router({"*": WINDOWS_ARM64})) as workspace:
        smoke_test(workspace, tool="t", keep=True)
        assert (workspace.root / "installs/demo-t/1/bin/t.exe").read_bytes() == WINDOWS_ARM64


def test_a_plugin_for_windows_may_write_backslashes(smoke):
    hook = r"""function PLUGIN:PostInstall(ctx)
        local bin = ctx.sdkInfo.probe.path .. "\\bin"
        assert(os.rename(bin .. "\\tool-x64", bin .. "\\tool.exe")) end"""
    assert smoke("windows/amd64", "a.zip", {"top/bin/tool-x64": WINDOWS_AMD64}, r'ctx.path .. "\\bin"', hook) == []


def test_no_program_is_run_for_another_platform(make_plugin):
    with create_workspace(make_plugin(), os=OTHER.os, arch=OTHER.arch) as workspace:
        with pytest.raises(InputError, match="leave out the command"):
            smoke_test(workspace, "1", ["tool"])
        with pytest.raises(InputError, match="can't be run"):
            workspace.run(["tool"])


def test_the_command_line_says_what_it_skipped(make_plugin, server):
    server.routes["/a.zip"] = build_archive("a.zip", {"top/bin/tool": SCRIPT}).data
    plugin = make_plugin(f"""
        function PLUGIN:PreInstall(ctx) return {{ version = ctx.version, url = "{server.url}/a.zip" }} end
        function PLUGIN:PostInstall() os.execute("xattr -c tool") end
        function PLUGIN:EnvKeys(ctx) return {{ {{ key = "PATH", value = ctx.path .. "/bin" }} }} end""")
    done = cli("plugin", "smoke", plugin, "--os", OTHER.os, "--arch", OTHER.arch)
    assert done.stdout.endswith("were not checked:\n  xattr -c tool\nPASS\n"), done.stderr
